/// How a value is written in the place where it stands. A codec defines the spellings of its own format.
package final class Spelling: Sendable {
    /// Whether the value is a number, a boolean or null. It then decodes to its JSON text.
    let isLiteral: Bool
    /// Whether the raw bytes may be edited only through this spelling, because they are compressed or state a length.
    let isEncoded: Bool
    /// Whether the value is in an unknown binary format. An edit to a part of it must keep its length.
    let holdsUnknownBytes: Bool
    /// The name of its wire type, if it is a protobuf value or MessagePack bytes.
    let wireType: String?
    /// Whether the raw bytes may hold something that decoding leaves out, as an object that nothing refers to.
    let mayLeaveBytesOut: Bool
    let decode: @Sendable (_ raw: Bytes) -> Bytes
    /// It is given the new value, and the old one as it was spelled.
    let encode: @Sendable (_ value: Bytes, _ raw: Bytes) -> Bytes

    init(
        isLiteral: Bool = false, isEncoded: Bool = false, holdsUnknownBytes: Bool = false, wireType: String? = nil,
        mayLeaveBytesOut: Bool = false,
        decode: @escaping @Sendable (Bytes) -> Bytes,
        encode: @escaping @Sendable (Bytes, Bytes) -> Bytes
    ) {
        self.isLiteral = isLiteral
        self.isEncoded = isEncoded
        self.holdsUnknownBytes = holdsUnknownBytes
        self.wireType = wireType
        self.mayLeaveBytesOut = mayLeaveBytesOut
        self.decode = decode
        self.encode = encode
    }

    /// The spelling of one value that is costly to decode, and so is decoded only once.
    convenience init(decoded: Bytes, encode: @escaping @Sendable (Bytes, Bytes) -> Bytes) {
        self.init(isEncoded: true, decode: { _ in decoded }, encode: encode)
    }

    static let plain: Spelling = Spelling(decode: { $0 }, encode: { value, _ in value })
    static let unknownBytes: Spelling = Spelling(
        isEncoded: true, holdsUnknownBytes: true, decode: plain.decode, encode: plain.encode)
    static let percent: Spelling = Spelling(
        decode: { $0.percentDecoded() }, encode: { value, _ in value.percentEncoded() })
    static let pathSegment: Spelling = Spelling(decode: percent.decode) { value, _ in
        value.percentEncoded { $0.isWord || $0.isOne(of: ".~;=,:@") }
    }
    /// The spelling of a parameter in a query or a form, where a plus is a space.
    static let form: Spelling = Spelling(decode: { $0.percentDecoded(plusIsSpace: true) }, encode: percent.encode)
    static let xml: Spelling = Spelling(decode: XMLText.unescape) { value, _ in XMLText.escape(value) }
    /// The range of a JSON string includes its quotes.
    package static let jsonString: Spelling = Spelling(decode: {
        JSONString.unescape($0.slice(from: 1, to: $0.count - 1))
    }) {
        value, _ in JSONString.quote(value)
    }
    /// If the new value is a number, it is written as one. Anything else is written as a string.
    static let jsonLiteral: Spelling = Spelling(isLiteral: true, decode: plain.decode) { value, _ in
        (try? JSONValue(parsing: value))?.kind == .number ? value : JSONString.quote(value)
    }
}
