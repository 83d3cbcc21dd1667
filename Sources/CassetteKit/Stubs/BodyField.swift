import CassetteCore

/// A field of a JSON body, named as in rules (`response.body.items[*].id`) or from the body down (`items[*].id`).
struct BodyField: Sendable, CustomStringConvertible {
    private let field: FieldPath

    init(_ name: String, of side: FieldPath.Side) throws {
        let root = "\(side.rawValue).body"
        let joint = name.isEmpty || name.hasPrefix("[") || name.hasPrefix("..") ? "" : "."
        field = try FieldPath(parsing: name.hasPrefix(root) ? name : root + joint + name)
    }

    var description: String { field.description }

    func values(in document: JSONValue) -> [JSONValue] {
        Self.values(at: field.steps[...], in: document)
    }

    /// Returns the edits that give the field this value. The field is added to each object that could hold it but lacks
    /// it.
    func splices(setting value: Bytes, in document: JSONValue) -> [Splice] {
        guard case .key(let name)? = field.steps.last, !field.steps.contains(.anyDepth) else {
            return values(in: document).map { Splice($0.range, with: value) }
        }
        return Self.values(at: field.steps.dropLast(), in: document).filter { $0.kind == .object }.map { object in
            if let old = object[name] { return Splice(old.range, with: value) }
            let last = object.members.last
            let end = last?.value.range.upperBound ?? object.range.lowerBound + 1
            let member = Bytes(joining: [last == nil ? "" : ",", JSONString.quote(Bytes(name)), ":", value])
            return Splice(end..<end, with: member)
        }
    }

    /// Returns the edits that remove the field, each with one of the commas beside it.
    func splicesRemoving(from document: JSONValue) -> [Splice] {
        guard let step = field.steps.last else { return [] }
        return Self.values(at: field.steps.dropLast(), in: document).flatMap { container -> [Splice] in
            let children = Self.children(of: container)
            let lastKept = children.lastIndex { !step.accepts($0.step) }
            return children.indices.filter { step.accepts(children[$0].step) }.map { index in
                let start = children[index].start
                let end = children[index].value.range.upperBound
                if let lastKept, index < lastKept { return Splice(start..<children[index + 1].start, with: "") }
                return Splice((index == 0 ? start : children[index - 1].value.range.upperBound)..<end, with: "")
            }
        }
    }

    private static func values(at steps: ArraySlice<FieldPath.Step>, in value: JSONValue) -> [JSONValue] {
        guard let step = steps.first else { return [value] }
        guard step != .anyDepth else {
            return values(at: steps.dropFirst(), in: value)
                + children(of: value).flatMap { values(at: steps, in: $0.value) }
        }
        return children(of: value).filter { step.accepts($0.step) }.flatMap {
            values(at: steps.dropFirst(), in: $0.value)
        }
    }

    private static func children(of value: JSONValue) -> [(step: FieldPath.Step, start: Int, value: JSONValue)] {
        value.members.map { (.key($0.name), $0.key.range.lowerBound, $0.value) }
            + value.elements.enumerated().map { (.index($0), $1.range.lowerBound, $1) }
    }
}

extension Bytes {
    /// Encodes a value as JSON. Its keys are sorted unless an encoder is given.
    init(encoding value: some Encodable, with encoder: JSONEncoder? = nil) throws {
        let standard = JSONEncoder()
        standard.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        do {
            self.init(try (encoder ?? standard).encode(value))
        } catch {
            throw CassetteError(.badInput, "cannot encode this \(type(of: value)) as JSON: \(error)")
        }
    }
}
