extension HTTPResponse {
    /// An error says what it is at its start, so no more of a text is searched.
    private static let searchedLength: Int = 4096

    /// The close codes of a WebSocket that mean the same. Those from 4400 on mirror HTTP's statuses, as in GraphQL.
    private static let refusingCloseCodes: [ClosedRange<Int>] = [
        1008...1008, 1011...1014, 3000...3000, 3003...3003, 3008...3008, 4401...4401, 4403...4403, 4408...4408,
        4429...4429, 4500...4504,
    ]

    /// Describes this live response if it means an outage, a rate limit or bad credentials, and `recorded` does not.
    ///
    /// Besides the statuses made for that, APIs say so with a redirect to their login, a 400, GraphQL errors, or the
    /// code with which they close a WebSocket.
    package func refusal(replacing recorded: HTTPResponse, to request: HTTPRequest) -> String? {
        func mentions(_ words: WordList, in text: Bytes) -> Bool {
            words.occurs(in: text.slice(from: 0, to: min(text.count, Self.searchedLength)).string)
        }
        func isLogin(_ url: HTTPURL) -> Bool {
            mentions(DriftWords.logins, in: url.text) || mentions(DriftWords.shortLogins, in: url.text)
        }
        if isRefusal { return status == recorded.status ? nil : String(status) }
        if let error = grpcError, error.isRefusal, error.description != recorded.grpcError?.description {
            return error.description
        }
        if let close = ownClose(after: request), let code = close.closeCode,
            Self.refusingCloseCodes.contains(where: { $0.contains(code) }),
            !recorded.messages.contains(where: { $0.closeCode == code })
        {
            return close.noun
        }
        guard recorded.status < 300 else { return nil }
        if status == 400, mentions(DriftWords.badCredentials, in: body.bytes) {
            return "400 about its credentials"
        }
        if let next = request.redirected(by: self), isLogin(next.url),
            !isLogin(request.url)
        {
            return "\(status) to a login"
        }
        guard request.method == "POST", GraphQLOperation(request) != nil, let errors = errorsWithoutData,
            recorded.errorsWithoutData == nil, mentions(DriftWords.transientErrors, in: errors)
        else { return nil }
        return "\(status) with errors and no data"
    }

    private var errorsWithoutData: Bytes? {
        JSONValue(container: body.bytes).flatMap { $0["data"]?.kind ?? .null == .null ? $0["errors"]?.raw : nil }
    }
}
