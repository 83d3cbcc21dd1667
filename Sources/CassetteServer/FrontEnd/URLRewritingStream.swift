import CassetteCore

/// Rewrites the target's URLs in a response that arrives over time.
final class URLRewritingStream: ForwardingStream {
    let client: any PartStream
    private let base: BaseURL
    private var rewritesBody: Bool = false
    /// No URL spans two lines, so text is held only until its line ends.
    private var unfinishedLine: [UInt8] = []

    init(to client: any PartStream, base: BaseURL) {
        self.base = base
        self.client = client
    }

    func send(_ part: MessagePart) {
        switch part {
        case .head(var head):
            base.rewrite(&head.headers)
            rewritesBody = base.rewritesBody(under: head.headers)
            if rewritesBody { head.headers["Content-Length"] = nil }
            client.send(.head(head))
        case .data(let bytes) where rewritesBody:
            let end = bytes.lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0
            unfinishedLine.append(bytes.slice(from: 0, to: end))
            if end > 0 { flush() }
            unfinishedLine.append(bytes.slice(from: end))
        default:
            flush()
            client.send(part)
        }
    }

    func flush() {
        if !unfinishedLine.isEmpty { client.send(.data(base.rewritingText(Bytes(unfinishedLine)))) }
        unfinishedLine = []
    }
}
