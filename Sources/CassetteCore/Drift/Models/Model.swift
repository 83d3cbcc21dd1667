/// One of the app's types, with the decoder that the app uses for it.
package struct Model: Sendable {
    let name: String
    let decode: @Sendable (Bytes) throws -> Any

    package init(name: String, decode: @escaping @Sendable (Bytes) throws -> Any) {
        self.name = name
        self.decode = decode
    }

    /// Returns nil if the body decodes.
    func failure(of body: Bytes) -> DecodeFailure? {
        do {
            _ = try decode(body)
            return nil
        } catch {
            return DecodeFailure(error)
        }
    }

    /// Decodes the document that holds `value`, after these edits.
    func failure(of value: JSONValue, after splices: [Splice]) -> DecodeFailure? {
        failure(of: value.document.text.applying(splices))
    }
}

/// Why a body does not decode.
struct DecodeFailure: Equatable, Sendable {
    /// The decoder's own path. A key strategy may have changed the spelling of its keys.
    private(set) var steps: [FieldPath.Step] = []
    /// The cause in the decoder's words, which may quote a value.
    let reason: String
    /// Whether the value has the wrong JSON type, and is not merely a wrong value of the right type.
    private(set) var isTypeMismatch: Bool = false

    init(_ error: any Error) {
        var keys: [any CodingKey] = []
        switch error as? DecodingError {
        case .keyNotFound(let key, let context)?:
            keys = context.codingPath + [key]
            reason = "it is missing"
        case .valueNotFound(_, let context)?:
            keys = context.codingPath
            reason = "it has no value"
        case .typeMismatch(_, let context)?:
            keys = context.codingPath
            reason = context.debugDescription
            isTypeMismatch = true
        case .dataCorrupted(let context)?:
            keys = context.codingPath
            reason = context.debugDescription
        default:
            reason = "\(error)"
        }
        steps = keys.map { key in
            key.intValue.flatMap { key.stringValue == "Index \($0)" ? .index($0) : nil } ?? .key(key.stringValue)
        }
    }
}
