/// One body format. A codec recognises its bodies and shows them as a tree. Edits need no further code, because each
/// value in the tree carries its place and its spelling.
protocol BodyCodec: Sendable {
    /// The word for the format in a report.
    var name: String { get }
    /// Whether a client reads fields out of such a body, so that a change to another format breaks the client.
    var hasFields: Bool { get }
    /// Returns nil if the bytes are not in this format. The bytes are never empty.
    func tree(of bytes: Bytes, headers: Headers) -> BodyNode?
}

extension BodyCodec {
    var hasFields: Bool { true }
}

/// A part of a body's tree. Ranges are in the bytes that the codec was given.
indirect enum BodyNode {
    /// A member with no name is the object's own value, such as the text of an XML element that has attributes.
    typealias Member = (name: String?, node: BodyNode)

    case value(Range<Int>, Spelling)
    /// A name may repeat.
    case object([Member])
    case array([BodyNode])
    /// A series of events, each with the name of its type if the format gives it one.
    case events([Member])
    /// JSON that starts at an offset. It keeps its own tree, which is much cheaper to build.
    case json(JSONValue, offset: Int)
    /// A value that itself holds a body. The ranges of the inner tree refer to the decoded value.
    case embedded(Range<Int>, Spelling, BodyNode)

    /// Returns a JSON node if the range holds an object or an array, and otherwise one plain value.
    static func jsonOrText(in bytes: Bytes, at range: Range<Int>) -> BodyNode {
        JSONValue(container: bytes.slice(range)).map { .json($0, offset: range.lowerBound) } ?? .value(range, .plain)
    }
}

/// Text or bytes with no structure, which are one value.
struct OpaqueCodec: BodyCodec {
    let name: String
    let hasFields: Bool = false
    let recognises: @Sendable (Bytes, Headers) -> Bool

    func tree(of bytes: Bytes, headers: Headers) -> BodyNode? {
        recognises(bytes, headers) ? .value(0..<bytes.count, .plain) : nil
    }
}

struct JSONCodec: BodyCodec {
    let name: String = "JSON"

    func tree(of bytes: Bytes, headers: Headers) -> BodyNode? {
        let json =
            JSONValue(container: bytes)
            ?? (headers.mediaType?.hasSuffix("json") == true ? try? JSONValue(parsing: bytes) : nil)
        return json.map { .json($0, offset: 0) }
    }
}
