import CassetteCore

/// Passes a live response on to the client as it arrives.
///
/// The bytes that complete the response are held until the errand has returned. So the engine has the interaction
/// before the client can act on it, or exit.
final class LiveResponseWriter: ResponseSink {
    private let responder: Responder
    private let base: BaseURL?
    private var writer: ResponseWriter
    private var hasHead: Bool = false
    private var hasBody: Bool = false
    /// What is left of a body whose length is known.
    private var remaining: Int?
    /// In a body whose URLs are rewritten, the line that has not ended yet. No URL spans two lines.
    private var unfinishedLine: [UInt8]?
    /// Apart from the rest, as an upstream may poll on one thread while it delivers on another.
    private let client: Locked<(isGone: Bool, nextCheck: Int, watch: DisconnectDetector)>

    private static let checkMilliseconds: Int = 100

    init(_ responder: Responder, base: BaseURL?) {
        self.responder = responder
        self.base = base
        writer = ResponseWriter(to: responder.stream, answering: responder.request)
        client = Locked((false, uptimeMilliseconds() + Self.checkMilliseconds, responder.watch()))
    }

    func run(_ liveRequest: LiveRequest, onFailure: (UpstreamFailure) -> Void) -> Connection.Outcome {
        var failure: UpstreamFailure?
        do { try liveRequest.run(to: self) } catch { failure = error }
        if let failure { onFailure(failure) }
        if let miss = failure?.miss { return responder.send(HTTPResponse(miss)) }
        if let unfinishedLine, let base { writer.body(base.rewritingText(Bytes(unfinishedLine))) }
        guard hasHead else {
            guard let failure, failure.error != .connectionLost else { return responder.fail(afterMilliseconds: 0) }
            let kind: Headers = ["Cassette-Error": failure.error?.rawValue ?? "refused"]
            return responder.send(
                HTTPError(failure.error == .timeout ? 504 : 502, failure.message, headers: kind).response)
        }
        let isWhole = failure == nil && remaining.map { $0 == 0 } ?? !client.withLock { $0.isGone }
        return isWhole ? responder.end(&writer) : responder.breakOff(&writer)
    }

    func receive(head: HTTPResponse) {
        var headers = head.headers.endToEnd
        base?.rewrite(&headers)
        hasHead = true
        hasBody = head.hasBody(answering: responder.method)
        if hasBody, base?.rewritesBody(under: headers) == true {
            unfinishedLine = []
            headers["Content-Length"] = nil
        }
        remaining = hasBody ? headers["Content-Length"].flatMap { Int($0) } : 0
        writer.head(status: head.status, headers: headers, hasBody: hasBody)
        if remaining == nil { flush() }
    }

    func receive(_ bytes: Bytes) {
        guard hasBody else { return }
        if unfinishedLine != nil, let base {
            let end = bytes.lastIndex(of: .lineFeed).map { $0 + 1 } ?? 0
            if end > 0 {
                unfinishedLine?.append(bytes.slice(from: 0, to: end))
                writer.body(base.rewritingText(Bytes(unfinishedLine ?? [])))
                unfinishedLine = []
            }
            unfinishedLine?.append(bytes.slice(from: end))
        } else if let left = remaining, bytes.count >= left {
            // A large piece is written at once, so the last byte goes by itself.
            writer.body(bytes.slice(from: 0, to: max(0, left - 1)))
            writer.body(bytes.slice(from: max(0, left - 1), to: max(0, left)))
            remaining = 0
            return
        } else {
            writer.body(bytes)
            remaining = remaining.map { $0 - bytes.count }
        }
        flush()
    }

    var isCancelled: Bool {
        client.withLock { client in
            guard !client.isGone, case let now = uptimeMilliseconds(), now >= client.nextCheck else {
                return client.isGone
            }
            client.isGone = client.watch.hangsUp(withinMilliseconds: 0)
            client.nextCheck = now + Self.checkMilliseconds
            return client.isGone
        }
    }

    private func flush() {
        writer.flush()
        if writer.hasFailed { client.withLock { $0.isGone = true } }
    }
}
