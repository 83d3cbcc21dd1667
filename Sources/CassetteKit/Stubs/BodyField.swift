import CassetteCore

/// A field of a body, named as in rules (`response.body.items[*].id`) or from the body down (`items[*].id`).
struct BodyField: Sendable, CustomStringConvertible {
    let field: FieldPath

    init(_ name: String, of side: FieldPath.Side) throws {
        let root = "\(side.rawValue).body"
        let joint = name.isEmpty || name.hasPrefix("[") || name.hasPrefix("..") ? "" : "."
        field = try FieldPath(parsing: name.hasPrefix(root) ? name : root + joint + name)
    }

    var description: String { field.description }

    func values(in document: JSONValue) -> [JSONValue] {
        Self.values(at: field.steps[...], in: document)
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

    private static func children(of value: JSONValue) -> [(step: FieldPath.Step, value: JSONValue)] {
        value.members.map { (.key($0.name), $0.value) } + value.elements.enumerated().map { (.index($0), $1) }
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
