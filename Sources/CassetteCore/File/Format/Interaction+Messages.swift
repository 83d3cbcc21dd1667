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
