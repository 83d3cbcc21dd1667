extension Interaction {
    /// The interaction without the headers that `drop` rules name. One that has none of them keeps its text.
    package func droppingHeaders(by rules: Rules) -> Interaction {
        let drop = FieldSet(rules[.drop], for: request)
        func kept<Message: HTTPMessage>(_ message: Message) -> Headers? {
            let rest = message.headers.all.filter { !drop.covers(FieldPath(Message.side, .header, [.key($0.name)])) }
            return rest.count == message.headers.all.count ? nil : Headers(rest)
        }
        guard !drop.isEmpty else { return self }
        var copy = self
        if let headers = kept(request) { copy.request.headers = headers }
        if let headers = response.flatMap(kept) { copy.response?.headers = headers }
        if let trailers = response.flatMap({ kept($0.head(with: $0.trailers)) }) { copy.response?.trailers = trailers }
        return copy
    }
}
