/// A body as a tree of fields. Matching, redaction and drift see bodies only through this type.
package struct ParsedBody {
    /// The first codec that recognises a body takes it. Most go by the bytes, since content types are often wrong.
    private static let codecs: [any BodyCodec] = [
        JSONSequenceCodec(),
        EventStreamCodec(),
        AWSEventStreamCodec(),
        FramedCodec(),
        JSONCodec(),
        ProtobufCodec(),
        MessagePackCodec(),
        CBORCodec(),
        BinaryPlistCodec(),
        PrefixedJSONCodec(),
        SocketIOCodec(),
        SignalRCodec(),
        JSONLinesCodec(),
        MultipartCodec(),
        HTTPMessageCodec(),
        OpaqueCodec.bytes { $0.reading.problem != nil && $0.bytes.hasControlBytes || $0.bytes.find(0) != nil },
        XMLPlistCodec(),
        XMLCodec(),
        LooseXMLCodec(),
        FormCodec(),
        OpaqueCodec.bytes { $0.mediaType?.hasPrefix("text/") != true && $0.bytes.hasControlBytes || $0.isBinary },
        OpaqueCodec.text,
    ]

    package let bytes: Bytes
    /// The body once its content coding is undone, and its text is in UTF-8. For most bodies it is `bytes`.
    package private(set) var content: Bytes
    /// The codec of the content.
    package private(set) var codec: any BodyCodec = OpaqueCodec.empty
    /// The tree of `bytes`. It is nil for an empty body.
    package private(set) var tree: BodyNode?
    /// The tree of `content`.
    package private(set) var contentTree: BodyNode?
    /// The field that names the whole body. It is `response.events` for a streamed response, and otherwise `body`.
    package private(set) var root: FieldPath
    /// Why the body, or a part of it, is kept as bytes that could not be read.
    private(set) var problem: String?

    package init(_ bytes: Bytes, headers: Headers, side: FieldPath.Side, messageType: ProtoMessageType? = nil) {
        self.init(BodySource(bytes, headers: headers, side: side, messageType: messageType))
    }

    package init<Message: HTTPMessage>(of message: Message) {
        self.init(
            message.body.bytes, headers: message.headers, side: Message.side, messageType: message.body.messageType)
    }

    init(_ source: BodySource) {
        bytes = source.bytes
        content = source.bytes
        root = FieldPath(source.side, .body)
        if source.bytes.isEmpty {
            // A protobuf message in which every field has its default value has no bytes.
            if ProtobufCodec.isNamed(by: source.mediaType) { read(source, with: [ProtobufCodec()]) }
        } else if source.depth > Limits.innerBodyDepth {
            source.note(problem: "with bodies more than \(Limits.innerBodyDepth) deep inside it")
            read(source, with: [OpaqueCodec.bytes])
        } else if let (spelling, headers) = BodyCoding.outermost(of: source) {
            let inner = ParsedBody(source.inner(spelling.decode(bytes), headers: headers))
            content = inner.content
            codec = inner.codec
            contentTree = inner.contentTree
            tree = .embedded(0..<bytes.count, spelling, inner.tree ?? .constant(""))
        } else {
            read(source, with: Self.codecs)
        }
        problem = source.reading.problem
        if case .events? = contentTree, source.side == .response { root.part = .events }
    }

    /// The server's text and binary messages as the events of one stream. Each is read in its own format.
    package init(messagesOf response: HTTPResponse) {
        let messages = response.messages.filter(\.isData)
        var events: [BodyNode.Member] = []
        var start = 0
        for message in messages {
            let inner = response.parsedBody(message.bytes).tree ?? .constant("")
            events.append((message.tag, .embedded(start..<start + message.bytes.count, .plain, inner)))
            start += message.bytes.count
        }
        bytes = Bytes(joining: messages.map(\.bytes))
        content = bytes
        root = FieldPath(.response, .events)
        codec = EventStreamCodec()
        tree = .events(events)
        contentTree = tree
    }

    private mutating func read(_ source: BodySource, with candidates: [any BodyCodec]) {
        for candidate in candidates where tree == nil {
            tree = candidate.tree(of: source)
            codec = candidate
        }
        contentTree = tree
    }

    /// Shows each value to `change`, and returns the splices on `bytes` that it asks for.
    /// - Parameter withLiterals: Whether numbers, booleans and nulls are shown too.
    package func splices(withLiterals: Bool = true, _ change: FieldValue.Change) -> [Splice] {
        cursor?.splices(withLiterals: withLiterals, change) ?? []
    }

    /// Whether a search of the raw bytes could miss text that the body holds, or misjudge where a word ends.
    static func mayEncodeText(_ bytes: Bytes, headers: Headers) -> Bool {
        guard bytes.count > 1 else { return false }
        if BodyCoding.mayApply(to: bytes, headers: headers) { return true }
        guard !bytes.hasPrefix("{\"") else { return false }
        let type = headers.mediaType
        return type?.hasPrefix("multipart/") == true || isInBinaryFormat(bytes, mediaType: type)
    }

    static func isInBinaryFormat(_ bytes: Bytes, mediaType: String?) -> Bool {
        codecs.contains { $0.claimsAsBinary(bytes, mediaType: mediaType) }
    }
}

extension Bytes {
    /// Whether it holds a control character that text does not use.
    var hasControlBytes: Bool {
        withPointer { base, count in
            var at = 0
            while at < count, base[at] >= 0x20 || base[at] >= 0x09 && base[at] <= 0x0D || base[at] == 0x1B { at &+= 1 }
            return at < count
        }
    }
}
