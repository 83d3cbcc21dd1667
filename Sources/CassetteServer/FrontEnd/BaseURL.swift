import CassetteCore

/// Translates between the server's own address and the target that it stands for. The engine sees only real URLs.
struct BaseURL {
    /// The path prefix by which a client reaches paths of the target's origin that lie outside the target's own path.
    static let originPrefix: Bytes = "/_cassette/origin/"

    private static let headersWithURLs: [String] = ["Location", "Content-Location", "Link", "Set-Cookie"]

    /// The server's host and port, as the client names them.
    let host: String
    let target: Target
    /// Further origins that the server stands for.
    let aliases: [Target]
    let rewritesBodies: Bool

    private var own: String { "http://" + host }

    func request(_ head: RequestHead, path: Bytes, body: Bytes) -> HTTPRequest? {
        guard let url = HTTPURL(realURL(of: path)) else { return nil }
        var headers = head.headers
        for index in headers.all.indices {
            let header = headers.all[index]
            if header.isNamed("Host") {
                if header.value != target.authority { headers.all[index].value = target.authority }
            } else if header.isNamed("Origin"), header.value == own {
                headers.all[index].value = target.origin
            } else if header.isNamed("Referer"), header.value.hasPrefix(own + "/") {
                headers.all[index].value = realURL(of: Bytes(header.value).slice(from: own.utf8.count)).string
            }
        }
        // A client may send back a URL that it found in a rewritten body.
        let content = rewritesBody(under: headers) ? Self.replacing(own, with: target.base.string, in: body) : body
        if content.count != body.count, headers["Content-Length"] != nil {
            headers["Content-Length"] = String(content.count)
        }
        return HTTPRequest(method: head.method, url: url, headers: headers, body: Body(content))
    }

    /// Rewrites the URLs and cookies in an answer, so that the client's next requests come to this server too.
    func translating(_ answer: Answer) -> Answer {
        // Most replies name no URL, and can go out as the engine prepared them.
        if case .reply(let reply) = answer, !rewritesBodies,
            !reply.response.headers.contains(anyOf: Self.headersWithURLs)
        {
            return answer
        }
        guard case .reply(var reply) = answer else {
            return .stream { client throws(RequestFailure) in
                let stream = URLRewritingStream(to: client, base: self)
                defer { stream.flush() }
                try answer.send(to: stream)
            }
        }
        rewrite(&reply.response.headers)
        guard rewritesBody(under: reply.response.headers) else { return .reply(reply) }
        let events = reply.response.body.chunks?.map {
            Body.Chunk(milliseconds: $0.milliseconds, bytes: rewritingText($0.bytes))
        }
        reply.response.replaceBody(
            with: events.map { Body(chunks: $0) } ?? Body(rewritingText(reply.response.body.bytes)))
        return .reply(reply)
    }

    func rewrite(_ headers: inout Headers) {
        for index in headers.all.indices {
            let header = headers.all[index]
            if header.isNamed("Location") || header.isNamed("Content-Location") {
                headers.all[index].value = local(Bytes(header.value)).string
            } else if header.isNamed("Link") {
                headers.all[index].value = localLinks(Bytes(header.value)).string
            } else if header.isNamed("Set-Cookie") {
                headers.all[index].value = localCookie(header.value)
            }
        }
    }

    func rewritesBody(under headers: Headers) -> Bool {
        guard rewritesBodies, let type = headers.mediaType else { return false }
        let isText = type.hasPrefix("text/") || ["json", "xml", "javascript", "mpegurl"].contains(where: type.includes)
        return isText && headers["Content-Encoding"] == nil && headers["Content-Range"] == nil
    }

    func rewritingText(_ text: Bytes) -> Bytes {
        var pairs: [(real: String, local: String)] = [(target.base.string, own)] + aliases.map { ($0.origin, own) }
        if !target.path.isEmpty { pairs.append((target.origin + "/", own + Self.originPrefix.string)) }
        return pairs.reduce(text) { Self.replacing($1.real, with: $1.local, in: $0) }
    }

    private func realURL(of path: Bytes) -> Bytes {
        guard path.hasPrefix(Self.originPrefix) else { return Bytes(joining: [target.base, path]) }
        return Bytes(joining: [Bytes(target.origin), path.slice(from: Self.originPrefix.count - 1)])
    }

    /// Translates a URL reference, so that a client that follows it stays on this server.
    private func local(_ reference: Bytes) -> Bytes {
        let whole = reference.hasPrefix("//") ? Bytes(joining: ["\(target.url.scheme):", reference]) : reference
        if whole.hasPrefix("/") { return localPath(whole) }
        guard let url = HTTPURL(whole), ([target] + aliases).contains(where: { $0.origin == url.origin }) else {
            return reference
        }
        let fragment = whole.find(UInt8(ascii: "#")).map { whole.slice(from: $0) } ?? ""
        return Bytes(joining: [Bytes(own), localPath(url.target), fragment])
    }

    private func localPath(_ path: Bytes) -> Bytes {
        let prefix = target.path
        guard path.hasPrefix(prefix), path.count == prefix.count || path[prefix.count].isOne(of: "/?#") else {
            return Bytes(joining: [Self.originPrefix, path.slice(from: 1)])
        }
        let rest = path.slice(from: prefix.count)
        return rest.hasPrefix("/") ? rest : Bytes(joining: ["/", rest])
    }

    private func localLinks(_ value: Bytes) -> Bytes {
        value.applying(value.angleBracketedRanges.map { Splice($0, with: local(value.slice($0))) })
    }

    /// Removes the attributes that would keep a client from sending the cookie to our plain-HTTP address.
    private func localCookie(_ cookie: String) -> String {
        let parts = cookie.split(separator: ";", omittingEmptySubsequences: false).map(String.init)
        // Clients refuse cookies with these prefixes unless they are `Secure`, and most treat loopback as secure.
        let staysSecure = cookie.hasPrefix("__Secure-") || cookie.hasPrefix("__Host-")
        let attributes = parts.dropFirst().compactMap { part -> String? in
            let (name, value) = part.cut(at: .equals) ?? (part, "")
            switch name.trimmed.lowercased() {
            case "domain": return nil
            case "secure", "partitioned": return staysSecure ? part : nil
            case "samesite" where !staysSecure && value.trimmed.equalsIgnoringCase("none"): return name + "=Lax"
            case "path" where !target.path.isEmpty && value.trimmed.hasPrefix("/"):
                let path = localPath(Bytes(value.trimmed))
                return name + "=" + (path.hasPrefix(Self.originPrefix) ? "/" : path.string)
            default: return part
            }
        }
        return (parts.prefix(1) + attributes).joined(separator: ";")
    }

    /// Replaces the start of URLs, spelled plainly or with JSON's `\/`, but not inside a longer host, port or segment.
    private static func replacing(_ old: String, with new: String, in text: Bytes) -> Bytes {
        var splices: [Splice] = []
        for slash: Bytes in ["/", "\\/"] {
            let wanted = Bytes(old).replacingAll("/", with: slash)
            let replacement = Bytes(new).replacingAll("/", with: slash)
            var end = 0
            while let start = text.find(wanted, from: end) {
                end = start + wanted.count
                let next = end < text.count && text[end].isOne(of: ".:") ? end + 1 : end
                guard old.hasSuffix("/") || next == text.count || !text[next].isWord else { continue }
                splices.append(Splice(start..<end, with: replacement))
            }
        }
        return text.applying(splices)
    }
}
