/// One body format. A codec recognises its bodies and shows them as a tree. Edits need no further code, because each
/// value in the tree carries its place and its spelling.
package protocol BodyCodec: Sendable {
    /// The word for the format in a report.
    var name: String { get }
    /// Whether a client reads fields out of such a body, so that a change to another format breaks the client.
    var hasFields: Bool { get }

    /// Whether the body is in this format, and that is binary. Its text can then be searched and shown only by field.
    func claimsAsBinary(_ bytes: Bytes, mediaType: String?) -> Bool
    /// Returns nil if the bytes are not in this format. The bytes are never empty.
    func tree(of source: BodySource) -> BodyNode?
}

extension BodyCodec {
    package var hasFields: Bool { true }

    package func claimsAsBinary(_: Bytes, mediaType _: String?) -> Bool { false }
}

/// The bytes that a codec is given, and what is known about them.
package struct BodySource {
    /// What a body and the bodies inside it share while they are read.
    final class Reading {
        static let tooManyValues: String = "with too many values for its size"
        /// So many values count for a line of JSON, and for a frame, a field of a form or an XML element.
        static let weights: (line: Int, element: Int) = (3, 2)

        /// How many more bytes may come out of decompression.
        var decompressionBudget: Int = Limits.decodedBody
        /// Why a part of the body could not be read, in words that follow "a body".
        var problem: String?
        /// The size of the largest of the bodies, and how many values have been read from them all.
        fileprivate var largestSize: Int = 0
        private var valueCount: Int = 0

        /// Counts values that are about to be read.
        /// - Returns: False if they are more than the size of the body allows.
        func admits(values count: Int) -> Bool {
            valueCount += count
            guard valueCount > Limits.values(inBodyOf: largestSize) else { return true }
            problem = Self.tooManyValues
            return false
        }
    }

    let bytes: Bytes
    let headers: Headers
    let mediaType: String?
    let side: FieldPath.Side
    let messageType: ProtoMessageType?
    /// How many bodies this one is inside of.
    private(set) var depth: Int = 0
    private(set) var reading: Reading = Reading()

    init(_ bytes: Bytes, headers: Headers, side: FieldPath.Side, messageType: ProtoMessageType? = nil) {
        self.bytes = bytes
        self.headers = headers
        self.mediaType = bytes.isEmpty && side == .request ? nil : headers.mediaType
        self.side = side
        self.messageType = messageType
        reading.largestSize = bytes.count
    }

    /// The source for a body inside this one.
    func inner(_ bytes: Bytes, headers: Headers) -> BodySource {
        var inner = BodySource(bytes, headers: headers, side: side, messageType: messageType)
        inner.depth = depth + 1
        inner.reading = reading
        reading.largestSize = max(reading.largestSize, bytes.count)
        return inner
    }

    /// Whether a body with no control characters is binary all the same. A short message may have none.
    var isBinary: Bool {
        guard let mediaType, DriftWords.binaryFormats.ends(mediaType) else { return false }
        return bytes[0] < .space || !bytes.isUTF8
    }

    func note(problem: String) {
        reading.problem = reading.problem ?? problem
    }
}

/// Text or bytes with no structure, which are one value.
struct OpaqueCodec: BodyCodec {
    let name: String
    let hasFields: Bool = false
    let spelling: Spelling
    let recognises: @Sendable (BodySource) -> Bool

    static let empty: OpaqueCodec = OpaqueCodec(name: "no body", spelling: .plain) { _ in false }
    static let text: OpaqueCodec = OpaqueCodec(name: "text", spelling: .plain) { _ in true }
    static let bytes: OpaqueCodec = bytes { _ in true }

    static func bytes(where recognises: @escaping @Sendable (BodySource) -> Bool) -> OpaqueCodec {
        OpaqueCodec(name: "bytes", spelling: .unknownBytes, recognises: recognises)
    }

    func tree(of source: BodySource) -> BodyNode? {
        recognises(source) ? .value(0..<source.bytes.count, spelling) : nil
    }
}
