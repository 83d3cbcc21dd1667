extension Interaction {
    /// Whether it is played message by message. A handshake that was refused is an ordinary interaction.
    package var isConversation: Bool {
        if let response, response.status == 101 || !response.messages.isEmpty { return true }
        return !request.messages.isEmpty || request.isGRPC && request.body.isEmpty && response?.body.isEmpty != false
    }

    /// The messages of both sides, in the order that they were sent.
    package var allMessages: [(side: FieldPath.Side, message: Message)] {
        var waiting = request.messages[...]
        var all: [(side: FieldPath.Side, message: Message)] = []
        for message in response?.messages ?? [] {
            while waiting.startIndex < message.turn, let next = waiting.popFirst() { all.append((.request, next)) }
            all.append((.response, message))
        }
        return all + waiting.map { (.request, $0) }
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
