/// What a redirect asks a client to do (RFC 9110, section 15.4).
package struct Redirect {
    package let url: URL
    /// Whether the next request is a GET with no body.
    package let becomesGET: Bool

    /// Fails if the response is not a redirect, or has no valid `Location`.
    package init?(_ response: HTTPResponse, answering method: String?, at url: @autoclosure () -> URL?) {
        guard response.status >= 301, [301, 302, 303, 307, 308].contains(response.status),
            let location = response.headers["Location"],
            let resolved = URL(string: location, relativeTo: url())
        else { return nil }
        self.url = resolved.absoluteURL
        becomesGET = response.status == 303 && method != "HEAD" || response.status < 303 && method == "POST"
    }
}

extension HTTPRequest {
    /// Returns the request that a redirect asks for. Headers may hold secrets, so most are not sent to another origin.
    package func redirected(by response: HTTPResponse) -> HTTPRequest? {
        guard let redirect = Redirect(response, answering: method, at: URL(string: self.url.description)),
            let url = HTTPURL(response.headers["Location"] ?? "") ?? HTTPURL(redirect.url.absoluteString)
        else { return nil }
        var next = self
        next.url = url
        if redirect.becomesGET {
            next.method = "GET"
            next.body = Body()
            next.headers["Content-Type"] = nil
        }
        if url.origin != self.url.origin {
            next.headers.all.removeAll { !["Accept", "Content-Type", "User-Agent"].contains(where: $0.isNamed) }
        }
        return next
    }
}
