import CassetteCore

/// The recordings that have played again and changed nothing. An equal request gets the same one with no matching, for as
/// long as the cassette's revision stays.
struct RepeatedChoices {
    private struct Choice {
        let method: String
        let headers: Headers
        let index: Int
        let check: RequestCheck
    }

    /// Only a URL that is spelled as it was recorded is kept, so there are no more entries than recordings.
    private var byURL: [Bytes: Choice] = [:]
    private var revision: Int?
    /// Most requests have the headers of the one before, and then share their memory.
    private var lastHeaders: Headers = Headers()

    func choice(for request: HTTPRequest, at current: Int) -> (index: Int, check: RequestCheck)? {
        guard current == revision, let known = byURL[request.url.text], known.method == request.method,
            known.headers == request.headers, request.body.isEmpty
        else { return nil }
        return (known.index, known.check)
    }

    /// - Parameter recorded: The request of the recording at `index`.
    mutating func add(
        _ index: Int, check: RequestCheck, for request: HTTPRequest, like recorded: HTTPRequest, at current: Int
    ) {
        guard request.body.isEmpty, request.url.text == recorded.url.text, !request.opensConversation else { return }
        if current != revision { byURL = [:] }
        revision = current
        if request.headers != lastHeaders { lastHeaders = request.headers }
        byURL[recorded.url.text] = Choice(method: request.method, headers: lastHeaders, index: index, check: check)
    }
}
