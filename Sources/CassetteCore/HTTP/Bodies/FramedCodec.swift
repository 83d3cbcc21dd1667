/// The messages of gRPC, gRPC-web and Connect streams. Each follows a byte of flags and four bytes of length.
///
/// One message has its fields directly below the body, as in `response.body.2`. Several are a list.
package struct FramedCodec: BodyCodec {
    package let name: String = "gRPC messages"

    /// The name of the JSON that ends a Connect stream.
    package static let endName: String = "@end"
    private static let compressedFlag: UInt8 = 0x01
    private static let connectEndFlag: UInt8 = 0x02
    private static let trailersFlag: UInt8 = 0x80

    private static let frame: Spelling = Spelling(isEncoded: true, decode: { $0.slice(from: GRPC.prefixSize) }) {
        value, raw in
        Bytes(joining: [raw.slice(0..<1), Bytes(bigEndian: UInt64(value.count), count: 4), value])
    }

    package static func isNamed(by mediaType: String?) -> Bool {
        mediaType?.hasPrefix("application/grpc") == true || mediaType?.hasPrefix("application/connect+") == true
    }

    /// The number of frames that are messages, and not the end of the call. Whatever is not a frame counts as one.
    package static func messageCount(in bytes: Bytes) -> Int {
        var count = 0
        var at = 0
        while let size = GRPC.frameSize(in: bytes, at: at), at + size <= bytes.count {
            if bytes[at] & (connectEndFlag | trailersFlag) == 0 { count += 1 }
            at += size
        }
        return at < bytes.count ? count + 1 : count
    }

    package func claimsAsBinary(_: Bytes, mediaType: String?) -> Bool { Self.isNamed(by: mediaType) }

    package func tree(of source: BodySource) -> BodyNode? {
        guard Self.isNamed(by: source.mediaType) else { return nil }
        guard source.mediaType?.hasPrefix("application/grpc-web-text") == true else {
            return frames(in: source.bytes, of: source)
        }
        guard let decoded = Self.decodeText(source.bytes) else {
            source.note(problem: "of gRPC-web that is not base64")
            return nil
        }
        let spelling = Spelling(decoded: decoded) { value, _ in value.base64Encoded }
        return frames(in: decoded, of: source).map { .embedded(0..<source.bytes.count, spelling, $0) }
    }

    /// A server may pad the base64 of each frame, so the text is decoded one padded run at a time.
    private static func decodeText(_ text: Bytes) -> Bytes? {
        var pieces: [Bytes?] = []
        var at = 0
        while at < text.count {
            let end = text.skip(from: text.find(.equals, from: at) ?? text.count) { $0 == .equals || $0.isSpace }
            pieces.append(text.slice(at..<end).base64Decoded)
            at = end
        }
        return Bytes(joiningAll: pieces)
    }

    private func frames(in bytes: Bytes, of source: BodySource) -> BodyNode? {
        var children: [BodyContainer.Child] = []
        var trailers: [BodyNode.Member] = []
        var at = 0
        while let size = GRPC.frameSize(in: bytes, at: at), at + size <= bytes.count,
            source.reading.admits(values: BodySource.Reading.weights.element)
        {
            let flags = bytes[at]
            let end = at + size
            let content = content(of: bytes.slice(at + GRPC.prefixSize..<end), flags: flags, in: source)
            let node = BodyNode.embedded(at..<end, Self.frame, content)
            if flags & Self.trailersFlag != 0 {
                trailers.append((nil, node))
            } else {
                let name = flags & Self.connectEndFlag != 0 ? Self.endName : nil
                children.append(BodyContainer.Child(name: name, node: node, range: at..<end))
            }
            at = end
        }
        if at < bytes.count {
            source.note(problem: "that ends inside a gRPC message")
            guard at > 0 else { return nil }
            children.append(
                BodyContainer.Child(
                    name: "@rest", node: .value(at..<bytes.count, .unknownBytes), range: at..<bytes.count))
        }
        let messages = BodyNode.container(BodyContainer(kind: .fields, children: children, syntax: Syntax()))
        return trailers.isEmpty ? messages : .object([(nil, messages)] + trailers)
    }

    private func content(of payload: Bytes, flags: UInt8, in source: BodySource) -> BodyNode {
        if flags & Self.compressedFlag != 0 {
            let coding = source.headers["grpc-encoding"] ?? source.headers["Connect-Content-Encoding"] ?? "gzip"
            guard let spelling = BodyCoding.compression(coding.lowercased(), of: payload, in: source) else {
                source.note(problem: "with messages in \(coding.shortened(to: 40).printable)")
                return .value(0..<payload.count, .unknownBytes)
            }
            let inner = content(of: spelling.decode(payload), flags: flags ^ Self.compressedFlag, in: source)
            return .embedded(0..<payload.count, spelling, inner)
        }
        if flags & Self.trailersFlag != 0 { return .headers(HeaderBlock(in: payload, from: 0).lines) }
        let isJSON = flags & Self.connectEndFlag != 0 || source.mediaType?.hasSuffix("+json") == true
        let inner = source.inner(payload, headers: ["Content-Type": isJSON ? "application/json" : "application/proto"])
        let codec: any BodyCodec = isJSON ? JSONCodec() : ProtobufCodec()
        return codec.tree(of: inner) ?? .value(0..<payload.count, .unknownBytes)
    }

    /// A message can be removed or have its fields set, but no whole message is written.
    private struct Syntax: ContainerSyntax {
        func replacing(_: BodyContainer.Child, with _: JSONValue, in _: Bytes) -> Splice? { nil }
        func adding(_: String, value _: JSONValue, in _: Bytes) -> Splice? { nil }
    }
}
