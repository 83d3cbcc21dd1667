/// An interaction's own `models`, as format version 2 has them: for each model, the kinds of each field that it reads,
/// one field a line. Such a list stays as it is until a test learns its model again.
extension Shape {
    static func lists(among models: [String: SavedModel]) -> JSONOutput? {
        let lists = models.filter(\.value.isList).sorted { $0.key < $1.key }
        guard !lists.isEmpty else { return nil }
        return .members(lists.map { ($0.key, .members($0.value.root.lines(at: .responseBody))) })
    }

    /// The kinds in words, such as "string or null or absent".
    fileprivate var typeNames: String {
        guard !isUnknown else { return "unknown" }
        let names = JSONValue.Kind.allCases.reversed().filter(kinds.contains).map {
            $0 == .string && isEnum ? "enum" : "\($0)"
        }
        return (names + (mayBeAbsent ? ["absent"] : [])).joined(separator: " or ")
    }

    private func lines(at field: FieldPath) -> [(key: String, value: JSONOutput?)] {
        let withCases = JSONOutput.object([
            "types": .string(typeNames), "tag": tag.map(JSONOutput.string),
            "cases": .members(variants.map { ($0.name, .members($0.shape.lines(at: field))) }),
        ])
        let own: (key: String, value: JSONOutput?) = (
            field.description, variants.isEmpty ? .string(typeNames) : withCases
        )
        return [own] + children.flatMap { $0.shape.lines(at: field.appending($0.step)) }
    }

    /// Returns false if the field's parent is not there, or if the field itself already is.
    fileprivate mutating func insert(_ needs: Shape, at steps: ArraySlice<FieldPath.Step>) -> Bool {
        guard let step = steps.first else { return false }
        if let position = children.lastIndex(where: { $0.step == step }) {
            return children[position].shape.insert(needs, at: steps.dropFirst())
        }
        guard steps.count == 1, step != .anyDepth else { return false }
        children.append(Child(step: step, shape: needs))
        return true
    }
}

extension JSONObjectReader {
    func modelLists(_ object: JSONValue) throws -> [String: SavedModel] {
        guard object.kind == .object else { throw failure("\"models\" must be an object", at: object) }
        var models: [String: SavedModel] = [:]
        for member in object.members {
            models[member.name] = SavedModel(root: try needs(fromLines: member.value, at: .responseBody), isList: true)
        }
        return models
    }

    private func needs(fromLines object: JSONValue, at root: FieldPath) throws -> Shape {
        // A tool may have put the keys in another order, so each field is read after the one that holds it.
        let members = object.members.map {
            (member: $0, depth: (try? FieldPath(parsing: $0.name))?.steps.count ?? .max)
        }
        .sorted { $0.depth < $1.depth }.map(\.member)
        guard let first = members.first, (try? FieldPath(parsing: first.name)) == root else {
            throw failure("what a model reads must be an object that has \(root)", at: object)
        }
        var whole = try needs(fromLine: first.value, at: root)
        for member in members.dropFirst() {
            guard let field = try? FieldPath(parsing: member.name), field.side == root.side, field.part == root.part,
                field.steps.starts(with: root.steps), field.steps.count <= Limits.jsonDepth,
                whole.insert(try needs(fromLine: member.value, at: field), at: field.steps.dropFirst(root.steps.count))
            else {
                throw failure(
                    "a model lists each field of \(root) once, and the field that holds it too", at: member.key)
            }
        }
        return whole
    }

    private func needs(fromLine value: JSONValue, at field: FieldPath) throws -> Shape {
        guard value.kind == .object else { return try needs(fromTypes: value) }
        try checkKeys(of: value, "a field with cases", allowed: ["types", "tag", "cases"])
        var found = try needs(fromTypes: required("types", in: value))
        found.tag = try value["tag"].map { try string($0, "tag").string }
        let variants = try required("cases", in: value)
        guard variants.kind == .object else { throw failure("\"cases\" must be an object", at: variants) }
        found.variants = try variants.members.map {
            Shape.Variant(name: $0.name, shape: try needs(fromLines: $0.value, at: field))
        }
        return found
    }

    private func needs(fromTypes value: JSONValue) throws -> Shape {
        guard value.string != Shape.unknown.typeNames else { return .unknown.orAbsent }
        let words = (value.string ?? "").split(separator: " ").filter { $0 != "or" }.map(String.init)
        let kinds = JSONValue.Kind.allCases.filter {
            words.contains("\($0)") || $0 == .string && words.contains("enum")
        }
        var found = Shape(kinds: Set(kinds))
        found.mayBeAbsent = words.contains("absent")
        found.isEnum = words.contains("enum")
        guard !kinds.isEmpty, words.count == kinds.count + (found.mayBeAbsent ? 1 : 0) else {
            throw failure(
                "a field is unknown, or has the types object, array, string, enum, number, boolean, null or absent, joined by \"or\"",
                at: value)
        }
        return found
    }
}
