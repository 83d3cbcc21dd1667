import CassetteCore

/// Translates the links inside a text, in both directions.
extension BaseURL {
    /// Returns the edits that make a response's links lead to this server.
    func localSplices(in text: Bytes) -> [Splice] {
        TextLink.all(in: text, hostStarts: translatedHostStarts).compactMap(localSplice)
    }

    /// Returns the edits that give a request's links to this server their real URLs.
    func realSplices(in text: Bytes) -> [Splice] {
        let links = TextLink.all(in: text)
        guard !links.isEmpty, let ownURL = HTTPURL(own) else { return [] }
        return links.filter { $0.leads(to: ownURL, isPageSecure: false) }.map(realSplice)
    }

    /// Returns the path of this server that stands for another origin, and lets requests go there from now on.
    func openPath(to url: HTTPURL) -> String {
        let origin = OtherOrigin(url: url, target: target)
        destinations.add(origin)
        return origin.path
    }

    private var translatedHostStarts: [Bytes]? {
        guard aliases.count <= TextLink.mostHostStarts else { return nil }
        return ([target.url.host, answering.host] + aliases.keys).distinct(by: \.self).map(TextLink.start)
    }

    private func localSplice(for link: TextLink) -> Splice? {
        guard !link.namesNamespace else { return nil }
        func leads(to url: HTTPURL) -> Bool { link.leads(to: url, isPageSecure: answering.isSecure) }
        func splice(through end: Int, path: String) -> Splice {
            link.splice(through: end, isSecure: false, authorityAndPath: host + path)
        }
        if leads(to: target.url) {
            if let end = link.end(ofPath: target.path) { return splice(through: end, path: "") }
            return splice(through: link.range.upperBound, path: Self.originPath.string)
        }
        let origin = leads(to: answering) ? answering : aliases[link.host]?.first { leads(to: $0.url) }?.url
        guard let origin else { return nil }
        return splice(through: link.range.upperBound, path: openPath(to: origin))
    }

    private func realSplice(for link: TextLink) -> Splice {
        func splice(through end: Int, to url: HTTPURL, path: Bytes = "") -> Splice {
            link.splice(through: end, isSecure: url.isSecure, authorityAndPath: url.authority + path.string)
        }
        if let end = link.end(ofPath: Self.originPath) { return splice(through: end, to: target.url) }
        for origin in destinations.origins {
            if let end = link.end(ofPath: Bytes(origin.path)) { return splice(through: end, to: origin.url) }
        }
        return splice(through: link.range.upperBound, to: target.url, path: target.path)
    }
}

extension Headers {
    /// The subtypes and suffixes of text formats whose type is not `text`.
    private static let textFormats: Set<Substring> = [
        "json", "jsonl", "jsonlines", "ndjson", "seq", "xml", "javascript", "ecmascript", "yaml", "toml", "graphql",
        "mpegurl", "urlencoded",
    ]
    /// These types put a length before each message, whatever its format.
    private static let framedTypes: [String] = ["application/grpc", "application/connect+"]

    /// Whether the body can be whole text that may be edited. One with no type may be.
    var mayDescribeText: Bool {
        guard self["Content-Encoding"] == nil, self["Content-Range"] == nil else { return false }
        guard let type = mediaType, !type.hasPrefix("text/") else { return true }
        guard !Self.framedTypes.contains(where: type.hasPrefix) else { return false }
        return type.split { "/+-.".contains($0) }.contains(where: Self.textFormats.contains)
            && !type.hasSuffix("zip")
    }

    /// Whether these bytes of a body that may be text are so. A server can give a binary body the wrong type.
    func describesText(_ content: Bytes) -> Bool {
        mediaType == nil ? content.isText : content.find(0) == nil
    }
}
