import CassetteCore

/// Rewrites the target's URLs in a response that arrives over time.
final class URLRewritingStream: ForwardingStream {
    let client: any PartStream
    private let base: BaseURL
    private var rewritesBody: Bool = false
    /// A URL may be split between two pieces, so text is held until a character comes that no URL holds.
    private var heldText: [UInt8] = []

    init(to client: any PartStream, base: BaseURL) {
        self.base = base
        self.client = client
    }

    func send(_ part: MessagePart) {
        switch part {
        case .head(var head):
            base.rewrite(&head.headers)
            rewritesBody = head.hasBody(answering: requestMethod) && base.rewritesBody(under: head.headers)
            if rewritesBody { head.headers["Content-Length"] = nil }
            client.send(.head(head))
        case .data(let bytes) where rewritesBody:
            let end = bytes.lastIndex { $0.isSpace || $0.isOne(of: "\"<>") }.map { $0 + 1 } ?? 0
            heldText.append(bytes.slice(from: 0, to: end))
            if end > 0 { flush() }
            heldText.append(bytes.slice(from: end))
        default:
            flush()
            client.send(part)
        }
    }

    func flush() {
        if !heldText.isEmpty { client.send(.data(base.rewritingText(Bytes(heldText)))) }
        heldText = []
    }
}
