import CassetteCore

/// Translates the headers of a response.
extension BaseURL {
    private static let headersWithURLs: [String] = ["Location", "Content-Location", "Link", "Refresh", "Set-Cookie"]

    static func mayNeedRewriting(_ header: Header) -> Bool {
        header.value.includes("//") || headersWithURLs.contains(where: header.isNamed)
    }

    func rewriteHeaders(of response: inout HTTPResponse) {
        let isRedirect = (300...399).contains(response.status)
        let prefixed = response.headers.all.filter {
            other == nil && $0.isNamed("Set-Cookie") && PrefixedCookies.isPrefixed($0.value)
        }
        response.headers.all += prefixed.map { Header($0.name, PrefixedCookies.copyMark + $0.value) }
        for index in response.headers.all.indices {
            var header = response.headers.all[index]
            if header.isNamed("Location"), isRedirect {
                header.value = localRedirect(Bytes(header.value)).string
            } else if header.isNamed("Location") || header.isNamed("Content-Location") {
                header.value = local(Bytes(header.value)).string
            } else if header.isNamed("Link") {
                header.edit { value in value.angleBracketedRanges.map { Splice($0, with: local(value.slice($0))) } }
            } else if header.isNamed("Refresh") {
                header.edit(with: refreshSplices)
            } else if header.isNamed("Set-Cookie") {
                header.value = localCookie(header.value)
            } else if rewritesBodies {
                header.edit(with: localSplices)
            }
            response.headers.all[index] = header
        }
    }

    /// Removes from the answer to a HEAD what may be untrue of the body that a GET gives, once its links are rewritten.
    ///
    /// Clients ask for the size of a file with a HEAD. So the length stays for plain text, which rarely links to the API,
    /// and where ranges are offered, which are computed from it and are never rewritten.
    func removeLengthOfRewrittenBody(from response: inout HTTPResponse) {
        let isPlain = response.headers.mediaType == nil || response.headers.mediaType == "text/plain"
        let offersRanges = response.headers["Accept-Ranges"]?.equalsIgnoringCase("bytes") == true
        guard rewritesBodies, response.headers.mayDescribeText, !isPlain, !offersRanges else { return }
        response.headers["Content-Length"] = nil
        response.headers.removeDigestsOfSentBytes()
    }

    /// Translates where a redirect leads, whatever its origin, unless the client has asked to be sent there.
    private func localRedirect(_ reference: Bytes) -> Bytes {
        let isSupplied = destinations.noteRedirect(to: withScheme(reference), answering: head, body: body)
        return isSupplied ? reference : local(reference, toAnyOrigin: true)
    }

    /// The header reads `5; url=https://example.com/`, and a browser follows it as it does a redirect.
    private func refreshSplices(in value: Bytes) -> [Splice] {
        guard let equals = value.find(.equals) else { return [] }
        let start = value.skip(from: equals + 1) { $0.isSpace || $0.isOne(of: "\"'") }
        let end = value.skip(from: start) { !$0.isOne(of: "\"'") }
        return [Splice(start..<end, with: localRedirect(value.slice(start..<end)))]
    }

    /// Translates a URL reference, so that a client that follows it stays on this server.
    private func local(_ reference: Bytes, toAnyOrigin: Bool = false) -> Bytes {
        let whole = withScheme(reference)
        if whole.hasPrefix("/") { return localPath(whole) }
        guard let url = HTTPURL(allowingWebSocket: whole), url.origin != own else { return reference }
        let path: Bytes
        if url.origin == target.origin {
            path = targetPath(url.target)
        } else if toAnyOrigin || url.origin == answering.origin
            || aliases[url.host, default: []].contains(where: { $0.origin == url.origin })
        {
            path = Bytes(joining: [Bytes(openPath(to: url)), url.target])
        } else {
            return reference
        }
        let scheme: Bytes = whole.hasPrefix("ws") ? "ws://" : "http://"
        let fragment = whole.find(UInt8(ascii: "#")).map { whole.slice(from: $0) } ?? ""
        return Bytes(joining: [scheme, Bytes(host), path, fragment])
    }

    private func withScheme(_ reference: Bytes) -> Bytes {
        reference.hasPrefix("//") ? Bytes(joining: ["\(answering.scheme):", reference]) : reference
    }

    /// Returns the path of this server that stands for a path of the origin that answers.
    private func localPath(_ path: Bytes) -> Bytes {
        guard let other else { return targetPath(path) }
        return Bytes(joining: [Bytes(other.path), path])
    }

    private func targetPath(_ path: Bytes) -> Bytes {
        guard path.startsWith(segments: target.path) else { return Bytes(joining: [Self.originPath, path]) }
        let rest = path.slice(from: target.path.count)
        return rest.hasPrefix("/") ? rest : Bytes(joining: ["/", rest])
    }

    /// Removes the attributes that would keep a client from sending the cookie to our plain-HTTP address.
    private func localCookie(_ given: String) -> String {
        let cookie = (other?.cookiePrefix ?? "") + given
        let parts = cookie.split(separator: ";", omittingEmptySubsequences: false).map(String.init)
        let staysSecure = PrefixedCookies.isPrefixed(cookie)
        let attributes = parts.dropFirst().compactMap { part -> String? in
            let (name, value) = part.cut(at: .equals) ?? (part, "")
            switch name.trimmed.lowercased() {
            case "domain": return nil
            case "secure", "partitioned": return staysSecure ? part : nil
            case "samesite" where !staysSecure && value.trimmed.equalsIgnoringCase("none"): return name + "=Lax"
            case "path" where value.trimmed.hasPrefix("/"):
                let path = localPath(Bytes(value.trimmed))
                return name + "=" + (path.startsWith(segments: Self.originPath) ? "/" : path.string)
            default: return part
            }
        }
        return (parts.prefix(1) + attributes).joined(separator: ";")
    }
}
