import CassetteCore
import CassetteEngine

/// Decides who answers a request, by the form of its target (RFC 9112, section 3.2). It does no I/O.
struct Router {
    enum Route {
        /// The server answers by itself.
        case answer(Answer)
        /// The engine answers, under the real URL. A request to the base URL needs its answer translated back.
        case engine(HTTPRequest, BaseURL?)
    }

    let server: Server
    let source: Server.Source
    /// The origin that a CONNECT on this connection has named.
    let tunnelOrigin: HTTPURL?

    func route(_ head: RequestHead, body: Bytes) throws(HTTPError) -> Route {
        if head.target[0] == .slash, tunnelOrigin == nil {
            return try routeAsBaseURL(head, path: head.target, host: head.host, body: body)
        }
        if head.method == "OPTIONS", head.target == "*" { return .answer(.reply(Reply(HTTPResponse(status: 204)))) }

        let origin = head.target[0] == .slash ? tunnelOrigin?.origin : nil
        guard
            let url = HTTPURL(
                allowingWebSocket: origin.map { Bytes(joining: [Bytes($0), head.target]) } ?? head.target)
        else {
            throw HTTPError(400, "the request's target must be a path, or a URL that starts with http:// or https://")
        }
        if Server.isOwn(url, listening: server.listener.address) {
            return try routeAsBaseURL(head, path: url.target, host: url.authority, body: body)
        }
        var request = HTTPRequest(method: head.method, url: url, headers: head.headers, body: Body(body))
        if origin == nil {
            try checkProxyAccess(to: url, head: head)
            if head.host != url.authority { request.headers["Host"] = url.authority }
        }
        server.note(request, for: source.engine)
        return .engine(request, nil)
    }

    /// With a token set, a client that lacks it can reach only what the user named or recorded.
    func checkProxyAccess(to url: HTTPURL, head: RequestHead) throws(HTTPError) {
        guard let token = server.options.token, !Token.isPresented(token, in: head.headers["Proxy-Authorization"])
        else { return }
        let known = source.origins[url.host, default: []] + [server.target].compactMap { $0 }
        guard !known.contains(where: { $0.url.host == url.host && $0.url.port == url.port }) else { return }
        throw HTTPError(
            407,
            "this is not an open proxy: for hosts other than the target and the recorded ones, give the token as the proxy's password",
            headers: ["Proxy-Authenticate": "Basic realm=\"cassette\""])
    }

    private func routeAsBaseURL(_ head: RequestHead, path: Bytes, host: String?, body: Bytes) throws(HTTPError) -> Route
    {
        if let control = server.options.control, path.hasPrefix(RemoteControl.prefix), !BaseURL.isTranslated(path) {
            let call = RemoteControl.Call(head: head, path: path, host: host, body: body)
            return .answer(.reply(Reply(control.answer(call, on: server))))
        }
        try checkHost(host)
        var other: OtherOrigin?
        if path.hasPrefix(OtherOrigin.prefix) {
            other = OtherOrigin.realURL(of: path).flatMap(server.destinations.origin)
            guard other != nil else {
                let reason = "it forwards only to origins that a response of this run has named"
                return .answer(server.refuse("\(head.method) to another origin through the base URL", reason))
            }
            source.engine.noteThatClientChoseNoOrigin()
        }
        guard let target = other?.target ?? server.target ?? recordedOrigin(head, path: path, body: body) else {
            let advice = "the base URL stands for no origin; name one with --target, or use this port as a proxy"
            return .answer(server.refuse("\(head.method) to the base URL", advice))
        }
        // A client may connect here and still send the target's own `Host`. A link to that would lead to the live API.
        let ownHost = host == target.authority ? nil : host
        let base = BaseURL(
            host: ownHost ?? server.authority, target: target, aliases: server.target == nil ? source.origins : [:],
            other: other, destinations: server.destinations, rewritesBodies: server.options.rewritesBodies, head: head,
            body: body)
        guard var request = base.request(path: path) else { throw HTTPError(400, "the request's target is not a path") }
        if let other { request.headers = other.forwarding(request.headers, and: headersForReplay(of: request)) }
        server.note(request, for: source.engine)
        return .engine(request, base)
    }

    private func checkHost(_ host: String?) throws(HTTPError) {
        guard server.isForeign(host: host), server.listener.address.isLoopback else { return }
        let refusal = RunEvent.warning(.foreignHost(host ?? ""))
        source.engine.tell(refusal)
        throw HTTPError(403, RunRenderer().message(for: refusal).text)
    }

    /// A request that never leaves this process keeps the headers that its origin's recordings have, so that what was
    /// recorded through the proxy matches.
    private func headersForReplay(of request: HTTPRequest) -> Set<String> {
        let engine = source.engine
        let isOffline = engine.options.mode == .replay || engine.options.mode == .learn
        guard isOffline, !engine.cassettes.mayPassThrough(request) else { return [] }
        return source.headerNames(recordedFor: request.url.origin)
    }

    private func recordedOrigin(_ head: RequestHead, path: Bytes, body: Bytes) -> Target? {
        // The engine must know that the cassette chose the origin and not the client, because that decides where
        // secrets may go.
        source.engine.noteThatClientChoseNoOrigin()
        let targets = source.targets.value
        guard targets.all.count > 1 else { return targets.all.first }

        func request(to target: Target) -> HTTPRequest? {
            guard let url = HTTPURL(Bytes(joining: [target.base, path])) else { return nil }
            return HTTPRequest(method: head.method, url: url, headers: head.headers, body: Body(body))
        }
        let candidates = request(to: targets.all[0]).map(targets.candidates) ?? []
        guard let best = source.engine.bestOrigin(among: candidates.lazy.map { request(to: $0) }) else {
            return targets.all.first
        }
        return candidates[best]
    }
}
