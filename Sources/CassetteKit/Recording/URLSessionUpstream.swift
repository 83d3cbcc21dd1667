import CassetteCore
import CassetteServer

/// The way to the live API from inside a test. The origin gets the headers that it would get from the app's own
/// URLSession, Foundation's defaults among them.
struct URLSessionUpstream: Upstream {
    /// How long the origin may stay silent.
    @TaskLocal static var silenceMilliseconds: Int = Limits.upstreamSilenceSeconds * 1000

    /// Puts a challenge of the TLS handshake to the delegate of the app that sent the request.
    @TaskLocal static var askApp: UpstreamDelegate.Question?

    /// The PEM file of a private CA. It is read when the first request goes out.
    private let caPath: String?
    private let loaded: Locked<UpstreamSession?> = Locked(nil)

    init(caPath: String? = nil) {
        self.caPath = caPath
    }

    private func session() throws(RequestFailure) -> UpstreamSession {
        do {
            return try loaded.withLock { loaded in
                let session = try loaded ?? UpstreamSession.trusting(caPath.map(PrivateCA.init(path:)))
                loaded = session
                return session
            }
        } catch {
            throw .refused("\(error)")
        }
    }

    func send(_ request: HTTPRequest, to stream: any PartStream) throws(RequestFailure) {
        guard !stream.isCancelled else { return }
        let session = try session()
        Permits.add(request.url)
        if request.isWebSocket {
            let dialer = SystemDialer(session: session, timeoutMilliseconds: Self.silenceMilliseconds)
            return try WebSocketUpstream(
                dialer: dialer, silenceMilliseconds: Self.silenceMilliseconds, maxBody: Limits.body
            ).send(request, to: stream)
        }
        let task = try Self.task(for: request, in: session.urlSession)
        let inbox = session.inboxes.open(for: task, askingApp: Self.askApp)
        defer { session.inboxes.close(for: task) }
        do {
            try session.resume(task)
        } catch {
            task.cancel()
            throw error
        }
        var lastHeard = uptimeMilliseconds()
        while !stream.isCancelled {
            var events: [UpstreamDelegate.Event] = []
            inbox.wait(milliseconds: 50) { waiting in
                swap(&events, &waiting)
                return !events.isEmpty
            }
            for event in events {
                switch event {
                case .head(let response): stream.send(.head(HTTPResponse(live: response)))
                case .data(let data): stream.send(.data(Bytes(data)))
                case .end(let error?): throw RequestFailure(error, host: request.url.authority)
                case .end(nil): return stream.send(.end(trailers: Headers()))
                }
                lastHeard = uptimeMilliseconds()
            }
            if uptimeMilliseconds() - lastHeard >= Self.silenceMilliseconds {
                task.cancel()
                let silence = counted(Self.silenceMilliseconds, "millisecond")
                throw .live(.timeout, "\(request.url.authority) was silent for \(silence)")
            }
        }
        task.cancel()
    }

    private static func task(for request: HTTPRequest, in session: URLSession) throws(RequestFailure) -> URLSessionTask
    {
        guard let url = URL(string: request.url.description) else {
            throw .refused("URLSession does not accept this URL of \(request.url.authority)")
        }
        var live = URLRequest(url: url)
        live.httpMethod = request.method
        var headers = request.headers.endToEnd.removing("Content-Length", "Expect")
        if headers["Host"] == request.url.authority { headers["Host"] = nil }
        live.allHTTPHeaderFields = headers.folded
        let body = request.body.bytes
        // An upload task, unlike `httpBody`, brings no Content-Type of its own.
        return body.isEmpty ? session.dataTask(with: live) : session.uploadTask(with: live, from: body.data)
    }
}

extension HTTPResponse {
    /// Converts a live head, and undoes what URLSession has done to it. URLSession joins repeated headers, loses their
    /// order, and keeps the coding and length of a body that it has decoded.
    init(live response: HTTPURLResponse) {
        let fields = response.allHeaderFields.map { Header("\($0.key.base)", "\($0.value)") }
        var headers = Headers(
            fields.sorted { $0.name < $1.name }.flatMap(\.unfolded)
        ).endToEnd
        let codings = headers.list("Content-Encoding")
        if !codings.isEmpty, codings.allSatisfy(["gzip", "x-gzip", "deflate", "br", "zstd", "identity"].contains) {
            headers = headers.removing("Content-Encoding", "Content-Length")
        }
        self.init(status: response.statusCode, headers: headers)
    }
}

extension RequestFailure {
    fileprivate init(_ error: any Error, host: String) {
        let reason = error.localizedDescription.printable
        let code = (error as? URLError)?.code ?? .unknown
        // On Linux most of libcurl's errors are `unknown`, and only their text tells them apart.
        let isTLS =
            (URLError.clientCertificateRequired.rawValue...URLError.secureConnectionFailed.rawValue).contains(
                code.rawValue)
            || code == .unknown && ["SSL", "TLS", "certificate", "tls"].contains(where: reason.includes)
            // Foundation keeps this code if another of the host's addresses refused the connection first.
            || code == .cannotConnectToHost && reason.includes("SSL certificate")
        switch code {
        case _ where isTLS:
            let advice = "If it has a private CA, name its PEM file with cacert: or \(PrivateCA.variable)"
            self = .live(.tls, "TLS with \(host) failed: \(reason). \(advice)")
        case .timedOut: self = .live(.timeout, "\(host) timed out")
        case .cannotConnectToHost, .cannotFindHost, .dnsLookupFailed, .notConnectedToInternet:
            self = .live(.offline, "cannot reach \(host): \(reason)")
        case .networkConnectionLost, .badServerResponse, .unknown:
            self = .live(.connectionLost, "the connection to \(host) was lost: \(reason)")
        default: self = .refused("the request to \(host) failed: \(reason)")
        }
    }
}
