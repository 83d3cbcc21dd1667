/// What the gRPC protocol says about messages and statuses.
package enum GRPC {
    package enum Status: Int {
        case cancelled = 1
        case deadlineExceeded = 4
        case permissionDenied = 7
        case resourceExhausted = 8
        case unimplemented = 12
        case internalError = 13
        case unavailable = 14
    }

    /// Each message starts with a byte that says whether it is compressed, and four for its length.
    package static let prefixSize: Int = 5

    /// Clients refuse trailers of more than 8 KiB, and percent-encoding can triple a text.
    private static let longestExplanation: Int = 2000

    /// The size of the message that starts at `offset`, with its prefix. It is nil until the prefix is whole.
    package static func frameSize(in bytes: some RandomAccessCollection<UInt8>, at offset: Int) -> Int? {
        guard bytes.count - offset >= prefixSize else { return nil }
        return prefixSize + bytes.dropFirst(offset + 1).prefix(4).reduce(0) { $0 << 8 | Int($1) }
    }

    /// Puts the prefix before a message that is not compressed.
    package static func frame(_ message: Bytes) -> Bytes {
        Bytes(joining: [Bytes([0]), Bytes(bigEndian: UInt64(message.count), count: 4), message])
    }

    package static func trailers(_ status: Status, _ explanation: String) -> Headers {
        let text = Bytes(Bytes(explanation).prefix(longestExplanation).map(\.self)).string
        let encoded = Bytes(text).percentEncoded { $0 >= .space && $0 < 0x7F && $0 != .percent }
        return ["grpc-status": String(status.rawValue), "grpc-message": encoded.string]
    }

    /// The trailers that tell a client of a failure.
    package static func trailers(for failure: RequestFailure) -> Headers {
        if case .miss(let miss) = failure {
            return Headers(trailers(.unimplemented, miss.description).all + [Header("cassette-miss", "1")])
        }
        var status: Status = failure.transportError == .timeout ? .deadlineExceeded : .unavailable
        if case .refused(_, isPastLimit: true) = failure { status = .resourceExhausted }
        return trailers(status, "cassette: " + failure.message)
    }

    /// The time that a `grpc-timeout` header allows.
    package static func timeoutMilliseconds(in headers: Headers) -> Int? {
        let units: [Character: Double] = ["H": 3.6e6, "M": 6e4, "S": 1000, "m": 1, "u": 1e-3, "n": 1e-6]
        guard let text = headers["grpc-timeout"], let unit = text.last.flatMap({ units[$0] }),
            let count = UInt32(text.dropLast())
        else { return nil }
        return Int(Double(count) * unit)
    }
}

extension Headers {
    /// Whether the body is gRPC's own. gRPC-Web is not, since it travels as any other body does.
    package var isGRPC: Bool {
        mediaType.map { $0 == "application/grpc" || $0.hasPrefix("application/grpc+") } ?? false
    }
}

extension GRPC {
    private static let binaryHeaderSuffix: String = "-bin"

    /// The name of a binary header without its suffix, or nil for any other name.
    static func baseName(ofBinaryHeader name: String) -> String? {
        let suffix = binaryHeaderSuffix
        guard name.utf8.count > suffix.utf8.count, name.utf8.dropLast(3).last == .hyphen,
            name.lowercased().hasSuffix(suffix)
        else { return nil }
        let base = String(name.dropLast(suffix.count))
        return base.lowercased().hasSuffix(suffix) ? nil : base
    }
}
