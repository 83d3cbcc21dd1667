import CassetteCore

/// One of the app's types, with the decoder that the app uses for it.
package struct Model: Sendable {
    /// Whether the code that runs is decoding for cassette's own checks, which is not the app reading a response.
    package static let isOwnDecoding: TaskLocal<Bool> = TaskLocal(wrappedValue: false)

    /// It tells the model from the others of its test.
    package var name: String
    package nonisolated(unsafe) let type: any Decodable.Type
    package let decoder: JSONDecoder

    package init(_ type: any Decodable.Type, decoder: JSONDecoder) {
        name = String(describing: type)
        if name.hasPrefix("Array<") { name = "[\(name.dropFirst("Array<".count).dropLast())]" }
        self.type = type
        self.decoder = decoder
    }

    /// Returns nil if the body decodes.
    package func failure(of body: Bytes) -> DecodeFailure? {
        do {
            let type: any Decodable.Type = type
            try Self.isOwnDecoding.withValue(true) { try decode(body, as: type) }
            return nil
        } catch {
            return DecodeFailure(error)
        }
    }

    private func decode<Value: Decodable>(_ body: Bytes, as type: Value.Type) throws {
        _ = try decoder.decode(type, from: body.data)
    }

    /// Decodes the document that holds `value`, after these edits.
    func failure(of value: JSONValue, after splices: [Splice]) -> DecodeFailure? {
        failure(of: value.document.text.applying(splices))
    }
}

/// Why a body does not decode.
package struct DecodeFailure: Equatable, Sendable {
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

extension JSONDecoder {
    /// It is equal for decoders that have the same kinds of strategy for keys and dates.
    package var strategies: Int {
        let keys: Int =
            switch keyDecodingStrategy {
            case .useDefaultKeys: 0
            case .convertFromSnakeCase: 1
            default: 2
            }
        let dates: Int =
            switch dateDecodingStrategy {
            case .deferredToDate: 0
            case .secondsSince1970, .millisecondsSince1970: 1
            case .iso8601: 2
            default: 3
            }
        return keys << 2 | dates
    }
}
