import CassetteCore

extension URLRequest {
    /// The request that a redirect asks for (RFC 9110, section 15.4), or nil if `head` is not one.
    func redirected(by head: HTTPResponse) -> URLRequest? {
        guard let redirect = Redirect(head, answering: httpMethod, at: url), let url else { return nil }
        var next = self
        next.url = redirect.url
        if redirect.becomesGET {
            next.httpMethod = "GET"
            next.httpBody = nil
            next.httpBodyStream = nil
            next.removeHeaders("Content-Type", "Content-Length", "Content-Encoding", "Content-Language")
        }
        if HTTPURL(redirect.url.absoluteString)?.origin != HTTPURL(url.absoluteString)?.origin {
            next.removeHeaders("Authorization", "Cookie", "Host")
        }
        return next
    }

    func withStoredCookies(of configuration: URLSessionConfiguration) -> URLRequest {
        var copy = self
        if let cookies = storedCookies(in: configuration) { copy.setValue(cookies, forHTTPHeaderField: "Cookie") }
        return copy
    }

    /// Removes the `Cookie` header if it came from the storage. If the storage has no cookies for the URL, the header
    /// must be the app's own, and it stays.
    mutating func removeStoredCookies(of configuration: URLSessionConfiguration) {
        if storedCookies(in: configuration) != nil { removeHeaders("Cookie") }
    }

    /// The `Cookie` header that the session's storage gives this request, in a stable order.
    func storedCookies(in configuration: URLSessionConfiguration) -> String? {
        guard httpShouldHandleCookies, configuration.httpShouldSetCookies, let url,
            let cookies = configuration.httpCookieStorage?.cookies(for: url), !cookies.isEmpty
        else { return nil }
        // Longer paths come first (RFC 6265, section 5.4).
        let sorted = cookies.sorted { ($1.path.count, $0.name, $0.value) < ($0.path.count, $1.name, $1.value) }
        return sorted.map { "\($0.name)=\($0.value)" }.joined(separator: "; ")
    }

    private mutating func removeHeaders(_ names: String...) {
        for name in names { setValue(nil, forHTTPHeaderField: name) }
    }
}

extension URLProtectionSpace {
    /// Fails unless `head` is a 401 that offers Basic authentication (RFC 7617).
    convenience init?(basicChallengeOf head: HTTPResponse, url: URL) {
        guard head.status == 401, let offers = head.headers.joined("WWW-Authenticate"),
            let basic = offers.range(of: #"(^|,)\s*Basic(\s|,|$)"#, options: [.regularExpression, .caseInsensitive]),
            let address = HTTPURL(url.absoluteString)
        else { return nil }
        let parameters = offers[basic.upperBound...]
        let realm = parameters.range(
            of: #"realm\s*=\s*("[^"]*"|[^\s,]*)"#, options: [.regularExpression, .caseInsensitive]
        )
        .flatMap { String(parameters[$0]).cut(at: .equals)?.after.trimmed.filter { $0 != "\"" } }
        self.init(
            host: address.host, port: address.port, protocol: address.scheme, realm: realm,
            authenticationMethod: NSURLAuthenticationMethodHTTPBasic)
    }
}

extension URLCredential {
    var basicAuthorization: String { "Basic " + Bytes("\(user ?? ""):\(password ?? "")").base64Encoded.string }
}

extension URLCredentialStorage {
    func credential(for space: URLProtectionSpace) -> URLCredential? {
        #if canImport(FoundationNetworking)
            // On Linux a protection space equals only itself, so the storage's own key has to be found.
            let space =
                allCredentials.keys.first {
                    ($0.host, $0.port, $0.protocol, $0.realm) == (space.host, space.port, space.protocol, space.realm)
                } ?? space
        #endif
        return defaultCredential(for: space) ?? credentials(for: space)?.min { $0.key < $1.key }?.value
    }
}
