import CassetteCore

/// An origin other than the target's, which a client reaches under a path of the base URL.
///
/// The client takes it for the target, and so sends it the target's credentials and cookies. They are removed here.
struct OtherOrigin: Sendable {
    static let prefix: Bytes = "/_cassette/other/"

    /// Any header may be a credential, so only these standard ones are forwarded.
    private static let forwardedHeaders: Set<String> = [
        "accept", "accept-charset", "accept-encoding", "accept-language", "access-control-request-headers",
        "access-control-request-method", "cache-control", "connection", "content-digest", "content-disposition",
        "content-encoding", "content-language", "content-length", "content-md5", "content-range", "content-type",
        "expect", "host", "if-match", "if-modified-since", "if-none-match", "if-range", "if-unmodified-since",
        "last-event-id", "origin", "pragma", "range", "sec-websocket-key", "sec-websocket-version", "te",
        "transfer-encoding", "upgrade", "user-agent",
    ]
    /// The client has one cookie jar for all origins. So the name of each cookie of another origin starts with this.
    private static let cookieMark: String = "cassette-origin."

    let url: HTTPURL
    /// The target of the request whose response named this origin.
    let target: Target

    /// The path of the base URL that stands for the origin, as in `/_cassette/other/https/files.example.com`.
    var path: String {
        let authority = Bytes(url.authority).percentEncoded { $0.isWord || $0.isOne(of: ".:") }
        return "\(Self.prefix)\(url.scheme)/\(authority)"
    }

    /// What precedes the names of this origin's cookies at the client.
    var cookiePrefix: String { "\(Self.cookieMark)\(Bytes(url.origin).fingerprint)." }

    /// Reads the real URL out of a path that starts with `prefix`.
    static func realURL(of path: Bytes) -> HTTPURL? {
        guard let schemeEnd = path.find(.slash, from: prefix.count) else { return nil }
        let end = path.skip(from: schemeEnd + 1) { $0 != .slash && $0 != .questionMark }
        let authority = path.slice(schemeEnd + 1..<end).percentDecoded()
        let scheme = path.slice(prefix.count..<schemeEnd)
        guard scheme == "http" || scheme == "https", HTTPURL.hostAndPort(authority) != nil else { return nil }
        return HTTPURL(Bytes(joining: [scheme, "://", authority, path.slice(from: end)]))
    }

    /// Returns the headers that this origin may see, with its own cookies and no others.
    /// - Parameter further: The names of more headers to keep, in lower case.
    func forwarding(_ headers: Headers, and further: Set<String>) -> Headers {
        let prefix = cookiePrefix
        var kept = headers
        kept.all.removeAll { header in
            let name = header.name.lowercased()
            return name != "cookie" && !Self.forwardedHeaders.contains(name) && !further.contains(name)
        }
        let own = Self.cookies(in: headers).filter { $0.hasPrefix(prefix) }
        Self.setCookies(own.map { String($0.dropFirst(prefix.count)) }, in: &kept)
        return kept
    }

    /// Removes the cookies of every other origin from a request to the target.
    static func removeCookies(from headers: inout Headers) {
        guard headers.contains(where: { $0.isNamed("Cookie") && $0.value.includes(cookieMark) }) else { return }
        setCookies(cookies(in: headers).filter { !$0.hasPrefix(cookieMark) }, in: &headers)
    }

    static func cookies(in headers: Headers) -> [String] {
        headers.values("Cookie").flatMap { $0.split(separator: ";") }.map { String($0).trimmed }
    }

    static func setCookies(_ cookies: [String], in headers: inout Headers) {
        headers["Cookie"] = cookies.isEmpty ? nil : cookies.joined(separator: "; ")
    }
}
