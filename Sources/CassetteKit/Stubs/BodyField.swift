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
