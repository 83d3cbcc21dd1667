import CassetteCore

/// Translates one exchange between the server's own address and the target that it stands for. The engine sees only
/// real URLs.
struct BaseURL {
    /// The path by which a client reaches paths of the target's origin that lie outside the target's own path.
    static let originPath: Bytes = "/_cassette/origin"
    private static let smallBody: Int = 4096

    /// The server's host and port, as the client names them.
    let host: String
    let target: Target
    /// Further origins that the server stands for, by their hosts.
    let aliases: [String: [Target]]
    /// The origin that the request is for, if that is not the target's.
    let other: OtherOrigin?
    let destinations: Destinations
    let rewritesBodies: Bool
    /// The request as the client sent it.
    let head: RequestHead
    let body: Bytes

    var own: String { "http://" + host }
    /// A URL of the origin that answers the request.
    var answering: HTTPURL { other?.url ?? target.url }

    /// Whether a path under `/_cassette/` stands for a real URL, and is no call to remote control.
    static func isTranslated(_ path: Bytes) -> Bool {
        path.hasPrefix(OtherOrigin.prefix) || path.startsWith(segments: originPath)
    }

    /// Returns the request as the real origin is to get it. A client may send back any URL that it was given.
    func request(path: Bytes) -> HTTPRequest? {
        guard let url = realURL(of: path) else { return nil }
        destinations.noteCallback(in: path)
        var request = HTTPRequest(method: head.method, url: url, headers: head.headers, body: Body(body))
        let authority = other?.url.authority ?? target.authority
        for index in request.headers.all.indices {
            let header = request.headers.all[index]
            if header.isNamed("Host") {
                if header.value != authority { request.headers.all[index].value = authority }
            } else if header.isNamed("Origin"), header.value == own {
                request.headers.all[index].value = target.origin
            } else if header.value.includes("//"), rewritesBodies || header.isNamed("Referer") {
                request.headers.all[index].edit(with: realSplices)
            }
        }
        if other == nil {
            OtherOrigin.removeCookies(from: &request.headers)
            PrefixedCookies.restore(in: &request.headers)
        }

        guard rewritesBodies, !body.isEmpty, request.headers.mayDescribeText else { return request }
        let splices = realSplices(in: body)
        guard !splices.isEmpty, request.headers.describesText(body) else { return request }
        let content = body.applying(splices)
        request.replaceBody(with: Body(content))
        if request.headers["Content-Length"] != nil { request.headers["Content-Length"] = String(content.count) }
        return request
    }

    /// Rewrites the URLs and cookies in an answer, so that the client's next requests come to this server too.
    func translating(_ answer: Answer) -> Answer {
        guard case .reply(var reply) = answer else {
            return .stream { client throws(RequestFailure) in
                let stream = URLRewritingStream(to: client, base: self)
                defer { stream.finish() }
                try answer.send(to: stream)
            }
        }
        // Most replies name no URL. They are not touched, so that they go out as the engine prepared them.
        if reply.response.headers.contains(where: Self.mayNeedRewriting) { rewriteHeaders(of: &reply.response) }
        if head.method == "HEAD" { removeLengthOfRewrittenBody(from: &reply.response) }
        guard rewritesBodies else { return .reply(reply) }
        let content = reply.response.body.bytes
        // Searching a small body costs less than reading its type.
        guard content.count <= Self.smallBody || reply.response.headers.mayDescribeText else { return .reply(reply) }
        let splices = localSplices(in: content)
        guard !splices.isEmpty, reply.response.headers.mayDescribeText, reply.response.headers.describesText(content)
        else { return .reply(reply) }
        reply.response.replaceBody(with: reply.response.body.applying(splices))
        reply.response.trailers.removeDigestsOfSentBytes()
        return .reply(reply)
    }

    private func realURL(of given: Bytes) -> HTTPURL? {
        var path = given
        if rewritesBodies, let mark = path.find(.questionMark) {
            let query = path.slice(from: mark)
            let splices = realSplices(in: query)
            if !splices.isEmpty { path = Bytes(joining: [path.slice(0..<mark), query.applying(splices)]) }
        }
        if other != nil { return OtherOrigin.realURL(of: path) }
        guard path.startsWith(segments: Self.originPath) else { return HTTPURL(Bytes(joining: [target.base, path])) }
        return HTTPURL(Bytes(joining: [Bytes(target.origin), path.slice(from: Self.originPath.count)]))
    }
}

extension Bytes {
    /// Whether this path, which may have a query, starts with those whole segments.
    func startsWith(segments prefix: Bytes) -> Bool {
        hasPrefix(prefix) && (count == prefix.count || self[prefix.count].isOne(of: "/?#"))
    }
}

extension Header {
    /// Applies the splices that `splices` finds in the value.
    mutating func edit(with splices: (Bytes) -> [Splice]) {
        let text = Bytes(value)
        let found = splices(text)
        if !found.isEmpty { value = text.applying(found).string }
    }
}
