extension HTTPMessage {
    /// Returns the message with splices applied to its trailers and its messages, or nil if there are none.
    func rewritingAfterBody(_ splices: (MessagePlace, Bytes) -> [Splice]) -> Self? {
        guard !messages.isEmpty || !trailers.all.isEmpty else { return nil }
        var copy = self
        var didChange = false
        var eventCount = 0
        for (index, message) in messages.enumerated() {
            defer { if message.isData { eventCount += 1 } }
            guard !message.bytes.isEmpty, case let found = splices(.message(eventCount), message.bytes), !found.isEmpty
            else { continue }
            copy.messages[index].bytes = message.bytes.applying(found)
            didChange = true
        }
        for (index, trailer) in trailers.all.enumerated() {
            let text = Bytes(trailer.value)
            guard case let found = splices(.header(trailer), text), !found.isEmpty, var response = copy as? HTTPResponse
            else { continue }
            response.trailers.all[index].value = text.applying(found).string
            copy = response as? Self ?? copy
            didChange = true
        }
        return didChange ? copy : nil
    }

    /// Shows each value of one message to `change`. A client's message has the fields of `request.body`, and the
    /// server's those of `response.events[number]`.
    func splices(inMessage bytes: Bytes, number: Int, withLiterals: Bool, _ change: FieldValue.Change) -> [Splice] {
        let parsed = parsedBody(bytes)
        guard Self.side == .response else { return parsed.splices(withLiterals: withLiterals, change) }
        let root = FieldPath(.response, .events, [.index(number)])
        guard let tree = parsed.tree else { return [] }
        return BodyCursor(tree, in: bytes, at: root).splices(withLiterals: withLiterals, change)
    }

    func containsTextAfterBody(acrossParts: Bool, where test: (Bytes) -> Bool) -> Bool {
        trailers.contains { $0.containsText(where: test) }
            || !messages.isEmpty
                && messages.contains { containsText(inBody: $0.bytes, acrossParts: acrossParts, where: test) }
    }
}
