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
        return parsed.tree?.splices(in: bytes, under: root, withLiterals: withLiterals, change) ?? []
    }

    func containsTextAfterBody(acrossParts: Bool, where test: (Bytes) -> Bool) -> Bool {
        trailers.contains { test(Bytes($0.value)) }
            || !messages.isEmpty
                && messages.contains { containsText(inBody: $0.bytes, acrossParts: acrossParts, where: test) }
    }
}

extension Interaction {
    /// Each message as an interaction of its own, for code that reads only bodies. The opening comes first.
    var splitIntoMessages: [Interaction] {
        guard isConversation else { return [self] }
        let opening = request.opening
        let head = response.map { $0.head(with: $0.headers) }
        return [Interaction(request: opening, response: head)]
            + allMessages.filter(\.message.isData).map { side, message in
                side == .request
                    ? Interaction(request: message.asRequest(in: opening), response: nil)
                    : Interaction(request: opening, response: head.map(message.asResponse))
            }
    }
}

extension [CapturedExchange] {
    /// The exchanges with each message as one of its own.
    var splitIntoMessages: [CapturedExchange] {
        guard contains(where: \.interaction.isConversation) else { return self }
        return flatMap { exchange in
            exchange.interaction.splitIntoMessages.map { part in
                var copy = exchange
                copy.interaction = part
                return copy
            }
        }
    }
}

extension Interaction {
    /// Whether another response still has each value of this one that the client's messages send back.
    func keepsValuesThatMessagesUse(in new: HTTPResponse) -> Bool {
        guard let response, !request.messages.isEmpty else { return true }
        let used = LinkableValue.all(in: request, url: request.url) { $0.place.field.part == .body }
        let usedByValue = Dictionary(grouping: used, by: \.value)
        let kept = Set(LinkableValue.all(in: new, url: request.url).map(\.value))
        return LinkableValue.all(in: response, url: request.url).allSatisfy { issued in
            kept.contains(issued.value) || !LinkCriteria.isIdentifier(issued.value, name: issued.place.field.name)
                || usedByValue[issued.value]?.contains(where: issued.hasSameMeaning) != true
        }
    }
}
