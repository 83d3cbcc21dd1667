extension HTTPRequest {
    /// The request that a redirect asks for. The user's headers go only to the origin that the user named.
    package func redirected(by response: HTTPResponse) -> HTTPRequest? {
        guard [301, 302, 303, 307, 308].contains(response.status), let location = response.headers["Location"],
            let resolved = URL(string: location, relativeTo: URL(string: self.url.description)),
            let url = HTTPURL(location) ?? HTTPURL(resolved.absoluteString)
        else { return nil }
        var next = self
        next.url = url
        if response.status == 303 && method != "HEAD" || response.status < 303 && method == "POST" {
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
