import CassetteCore
import CassetteEngine

/// A request that would reach the network, but that no cassette can hold, because a URLProtocol cannot serve it.
struct UnrecordableRequest {
    private let isWebSocket: Bool
    /// The request as rules see it, with an HTTP scheme.
    let message: HTTPRequest?

    /// The HTTP scheme that stands for each of the other schemes that URLSession loads from the network.
    fileprivate static let schemes: [String: String] = ["ws": "http", "wss": "https", "ftp": "http"]

    /// Fails for plain HTTP, and for a scheme that needs no network.
    init?(_ request: URLRequest, task: URLSessionTask? = nil) {
        guard let scheme = request.url?.scheme?.lowercased() else { return nil }
        // On Apple platforms a WebSocket's handshake arrives as an HTTP request.
        let isHandshake =
            task is URLSessionWebSocketTask
            || request.value(forHTTPHeaderField: "Upgrade")?.equalsIgnoringCase("websocket") == true
        guard Self.schemes[scheme] != nil || isHandshake else { return nil }
        isWebSocket = scheme != "ftp"
        message = HTTPRequest(headOf: request)
    }

    var reason: String {
        let rule = "rules: [.passThrough(\"\(message?.url.host.printable ?? "HOST")\")]"
        guard isWebSocket else { return "FTP cannot be recorded or replayed. To let it connect, add \(rule)" }
        return "a WebSocket task cannot be recorded or replayed inside the test's process. "
            + "Give the client the base URL from replay.serve(target:), or let it connect with \(rule)"
    }
}

extension HTTPRequest {
    /// The method and the URL of a request, as rules see them.
    init?(headOf request: URLRequest) {
        guard let address = request.url, let scheme = address.scheme?.lowercased() else { return nil }
        let httpScheme = UnrecordableRequest.schemes[scheme] ?? scheme
        guard let url = HTTPURL(httpScheme + address.absoluteString.dropFirst(scheme.count)) else { return nil }
        self.init(method: request.httpMethod ?? "GET", url: url)
    }
}

extension ReplaySession {
    /// Whether the request may connect by itself, because it goes to this session's own server or is passed through.
    func letsConnect(_ request: UnrecordableRequest) -> Bool {
        guard let message = request.message, !hasEnded, !blocks(request) else { return false }
        return serves(origin: message.url.origin) || engine.applies(.passThrough, to: message)
    }

    func blocks(_ request: UnrecordableRequest) -> Bool {
        request.message.map { engine.applies(.block, to: $0) } ?? false
    }
}
