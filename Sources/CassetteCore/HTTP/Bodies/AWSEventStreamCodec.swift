/// The event stream of Bedrock, Kinesis and S3 Select. A message has its size, the size of its headers, a checksum of
/// those two, the headers, the payload, and a checksum of it all. Its payload is the event.
struct AWSEventStreamCodec: BodyCodec {
    let name: String = "an AWS event stream"

    private static let mediaType: String = "application/vnd.amazon.eventstream"
    private static let wordSize: Int = 4
    private static let preludeSize: Int = 3 * wordSize
    /// The size of a header's value by its type. Bytes and text state their own.
    private static let valueSizes: [Int?] = [0, 0, 1, 2, 4, 8, nil, nil, 8, 16]
    private static let textType: UInt8 = 7
    private static let signatureHeaders: Set<String> = [":date", ":chunk-signature"]

    /// A message decodes to its headers behind their size, and its payload.
    private static let message: Spelling = Spelling(
        isEncoded: true,
        decode: { raw in
            Bytes(joining: [raw.slice(wordSize..<2 * wordSize), raw.slice(preludeSize..<raw.count - wordSize)])
        },
        encode: { value, _ in
            let sizes = Bytes(joining: [
                Bytes(bigEndian: UInt64(value.count + preludeSize), count: wordSize), value.slice(0..<wordSize),
            ])
            let checked = Bytes(joining: [sizes, Digest.crc32.of(sizes), value.slice(from: wordSize)])
            return Bytes(joining: [checked, Digest.crc32.of(checked)])
        })
    private static let headerBlock: Spelling = sized(by: wordSize)
    private static let headerValue: Spelling = sized(by: 2)
    private static let payload: Spelling = sized(by: 0)
    /// The member of a payload in which Bedrock wraps what its model has said.
    private static let wrapperName: String = "bytes"
    private static let wrapper: Spelling = Spelling(
        isEncoded: true, decode: { Spelling.jsonString.decode($0).base64Decoded ?? "" },
        encode: { value, _ in JSONString.quote(value.base64Encoded) })

    func claimsAsBinary(_: Bytes, mediaType: String?) -> Bool { mediaType == Self.mediaType }

    func tree(of source: BodySource) -> BodyNode? {
        guard source.mediaType == Self.mediaType else { return nil }
        let bytes = source.bytes
        var events: [BodyNode.Member] = []
        var at = 0
        while let size = Self.sizeOfWholeMessage(bytes.slice(from: at)),
            let (name, node) = Self.event(Self.message.decode(bytes.slice(at..<at + size)), of: source)
        {
            events.append((name, .embedded(at..<at + size, Self.message, node)))
            at += size
        }
        guard at < bytes.count else { return .events(events) }
        source.note(problem: "with an event that is damaged or cut short")
        guard !events.isEmpty else { return nil }
        return .events(events + [(BodyNode.unfinishedEvent, .value(at..<bytes.count, .unknownBytes))])
    }

    /// The spelling of bytes that follow their size.
    private static func sized(by width: Int) -> Spelling {
        Spelling(isEncoded: true, decode: { $0.slice(from: width) }) { value, _ in
            Bytes(joining: [Bytes(bigEndian: UInt64(value.count), count: 8).slice(from: 8 - width), value])
        }
    }

    private static func sizeOfWholeMessage(_ bytes: Bytes) -> Int? {
        guard bytes.count >= preludeSize + wordSize else { return nil }
        let size = Int(bytes.slice(0..<wordSize).bigEndianValue)
        let headersSize = Int(bytes.slice(wordSize..<2 * wordSize).bigEndianValue)
        guard size <= bytes.count, preludeSize + headersSize + wordSize <= size else { return nil }
        let isIntact = [preludeSize, size].allSatisfy { end in
            Digest.crc32.of(bytes.slice(0..<end - wordSize)) == bytes.slice(end - wordSize..<end)
        }
        return isIntact ? size : nil
    }

    private static func event(_ decoded: Bytes, of source: BodySource) -> BodyNode.Member? {
        let payloadStart = wordSize + Int(decoded.slice(0..<wordSize).bigEndianValue)
        guard let (headers, nodes) = headers(in: decoded.slice(wordSize..<payloadStart)) else { return nil }
        // A client wraps each of its events in another that signs it.
        let type = headers[":chunk-signature"] == nil ? headers[":content-type"] : mediaType
        let body = ParsedBody(source.inner(decoded.slice(from: payloadStart), headers: ["Content-Type": type ?? ""]))
        let opened = body.tree.flatMap(openingWrapper)
        let members: [BodyNode.Member] = [
            (nil, .embedded(payloadStart..<decoded.count, payload, opened?.node ?? body.tree ?? .constant(""))),
            (nil, .embedded(0..<payloadStart, headerBlock, .object(nodes))),
        ]
        let name = headers[":event-type"] ?? headers[":exception-type"] ?? headers[":error-code"]
        return (opened?.name ?? name, .object(members))
    }

    /// Opens the JSON that a payload holds in base64. Bedrock calls every such event a chunk, so the type that the JSON
    /// states names the event. It returns nil for any other payload.
    private static func openingWrapper(of payload: BodyNode) -> BodyNode.Member? {
        guard case .json(let json, 0) = payload, let wrapped = json[wrapperName], wrapped.kind == .string,
            let inner = JSONValue(container: wrapper.decode(wrapped.raw))
        else { return nil }
        let members = json.members.map { member -> BodyNode.Member in
            guard member.value.range == wrapped.range else { return (member.name, .json(member.value, offset: 0)) }
            return (member.name, .embedded(wrapped.range, wrapper, .json(inner, offset: 0)))
        }
        return (inner["type"]?.string, .object(members))
    }

    /// Reads a message's headers. All count in matching, but for those of its signature.
    private static func headers(in bytes: Bytes) -> (headers: Headers, nodes: [BodyNode.Member])? {
        var headers: [Header] = []
        var nodes: [BodyNode.Member] = []
        var at = 0
        while at < bytes.count {
            let typeOffset = at + 1 + Int(bytes[at])
            guard typeOffset < bytes.count, valueSizes.indices.contains(Int(bytes[typeOffset])) else { return nil }
            let start = typeOffset + 1
            let stated = 2 + Int(bytes.slice(start..<min(start + 2, bytes.count)).bigEndianValue)
            let end = start + (valueSizes[Int(bytes[typeOffset])] ?? stated)
            guard end <= bytes.count else { return nil }
            let isText = bytes[typeOffset] == textType
            let text = isText ? bytes.slice(start + 2..<end) : bytes.slice(typeOffset..<end).base64Encoded
            let header = Header(bytes.slice(at + 1..<typeOffset).string, text.string)
            headers.append(header)
            if isText { nodes.append((nil, .embedded(start..<end, headerValue, .headers([(header, 0..<text.count)])))) }
            at = end
        }
        let counted = headers.filter { !signatureHeaders.contains($0.name) }.sorted { $0.name < $1.name }
        return (Headers(headers), nodes + counted.map { (nil, .constant(Bytes($0.line))) })
    }
}
