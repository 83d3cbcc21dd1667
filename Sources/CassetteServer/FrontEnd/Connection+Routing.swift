import CassetteCore

extension Connection {
    /// Sorts a request by the form of its target (RFC 9112, section 3.2), and answers it.
    func answer(_ head: RequestHead, body: Bytes) -> Outcome {
        let source = server.source.withLock { $0 }
        do throws(HTTPError) {
            if head.method == "CONNECT" { return try openTunnel(head, source: source) }
            if head.target[0] == .slash, tunnelOrigin == nil {
                return try answerAsBaseURL(head, path: head.target, host: head.host, body: body, source: source)
            }
            if head.method == "OPTIONS", head.target == "*" {
                return responder(for: head).send(HTTPResponse(status: 204))
            }

            let origin = head.target[0] == .slash ? tunnelOrigin?.origin : nil
            guard let url = HTTPURL(origin.map { Bytes(joining: [Bytes($0), head.target]) } ?? head.target) else {
                throw HTTPError(
                    400, "the request's target must be a path, or a URL that starts with http:// or https://")
            }
            if Server.isOwn(url, listening: server.listener.address) {
                return try answerAsBaseURL(head, path: url.target, host: url.authority, body: body, source: source)
            }
            var request = HTTPRequest(method: head.method, url: url, headers: head.headers, body: Body(body))
            if origin == nil {
                try checkProxyAccess(to: url, head: head, source: source)
                if head.host != url.authority { request.headers["Host"] = url.authority }
            }
            return try carryOut(request, head: head, engine: source.engine, base: nil)
        } catch {
            return responder(for: head).send(error.response)
        }
    }

    /// With a token set, a client that lacks it can reach only what the user named or recorded.
    func checkProxyAccess(to url: HTTPURL, head: RequestHead, source: Server.Source) throws(HTTPError) {
        guard let token = server.options.token, !Token.isPresented(token, in: head.headers["Proxy-Authorization"])
        else { return }
        let known = source.origins + [server.target].compactMap { $0 }
        guard !known.contains(where: { $0.url.host == url.host && $0.url.port == url.port }) else { return }
        throw HTTPError(
            407,
            "this is not an open proxy: for hosts other than the target and the recorded ones, give the token as the proxy's password",
            headers: ["Proxy-Authenticate": "Basic realm=\"cassette\""])
    }

    private func answerAsBaseURL(
        _ head: RequestHead, path: Bytes, host: String?, body: Bytes, source: Server.Source
    ) throws(HTTPError) -> Outcome {
        if let control = server.options.control, path.hasPrefix(RemoteControl.prefix),
            !path.hasPrefix(BaseURL.originPrefix)
        {
            let call = RemoteControl.Call(head: head, path: path, host: host, body: body)
            return responder(for: head).send(control.answer(call, on: server))
        }
        let target = server.target ?? recordedOrigin(head, path: path, body: body, source: source)
        guard let target else {
            let advice = "the base URL stands for no origin; name one with --target, or use this port as a proxy"
            return responder(for: head).send(HTTPResponse(server.report("\(head.method) to the base URL", advice)))
        }
        let base = BaseURL(
            host: host ?? "\(server.listener.address.localHost):\(server.port)", target: target,
            aliases: server.target == nil ? source.origins : [], rewritesBodies: server.options.rewritesBodies)
        guard let request = base.request(head, path: path, body: body) else {
            throw HTTPError(400, "the request's target is not a path")
        }
        return try carryOut(request, head: head, engine: source.engine, base: base)
    }

    private func recordedOrigin(_ head: RequestHead, path: Bytes, body: Bytes, source: Server.Source) -> Target? {
        // Asked even if there is one origin: the engine must know that the cassette chose it, and not the client.
        let best = source.engine.origin { origin in
            HTTPURL(Bytes(joining: [Bytes(origin), path])).map {
                HTTPRequest(method: head.method, url: $0, headers: head.headers, body: Body(body))
            }
        }
        return source.origins.first { $0.origin == best }
    }

    private func carryOut(
        _ request: HTTPRequest, head: RequestHead, engine: Engine, base: BaseURL?
    ) throws(HTTPError) -> Outcome {
        guard !head.asksForWebSocket else { return try upgrade(request, head: head, engine: engine) }
        let responder = responder(for: head)
        switch engine.decide(request) {
        case .reply(var reply):
            if let base, base.mayRewrite(reply.response.headers) { base.rewrite(&reply.response) }
            return responder.play(reply)
        case .fail(_, let delay, _):
            return responder.fail(afterMilliseconds: delay)
        case .upstream(let liveRequest):
            return LiveResponseWriter(responder, base: base).run(liveRequest) { failure in
                if engine.passesThrough(request) {
                    server.options.onPassThroughFailure?(failure.message)
                } else if failure.error != nil {
                    server.options.onTransportError?(failure.message)
                }
            }
        case .miss(let miss):
            return responder.send(HTTPResponse(miss))
        }
    }
}
