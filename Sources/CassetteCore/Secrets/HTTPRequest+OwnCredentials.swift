extension HTTPRequest {
    /// The request with placeholders where its body repeats a credential from its head or a named secret, or nil if it
    /// repeats none.
    ///
    /// A placeholder in a key or in binary bytes is no field's value, so only the same placeholder matches it.
    /// - Parameter recorded: The request whose head says what each credential's placeholder is called.
    package func hidingOwnCredentialsInBody(like recorded: HTTPRequest, named: NamedSecrets) -> HTTPRequest? {
        func head(of request: HTTPRequest) -> Interaction {
            let head = HTTPRequest(method: request.method, url: request.url, headers: request.headers)
            return Interaction(request: head, response: nil)
        }
        let builder = SecretSetBuilder(rules: Rules())
        builder.learn(head(of: self))
        builder.adopt(from: head(of: recorded), for: head(of: self))
        for (name, value) in named.values.sorted(by: { $0.key < $1.key }) { builder.adopt(name, for: value) }
        forEachFieldValue { if $0.spelling.holdsUnknownBytes { builder.unknownBytes.append($0.value) } }
        var copy = self
        copy.body = builder.build().redact(self).body
        return copy.body == body ? nil : copy
    }
}
