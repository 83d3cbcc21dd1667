import CassetteCore

extension Bindings {
    /// A live exchange in the terms of its recording: with the recorded values in the fields that do not count, and
    /// wherever the API has echoed them. A cassette that keeps its old request must keep the echoes of that request.
    /// - Parameter recording: It is nil for a request that is new, which may still use the values of earlier ones.
    mutating func restore(
        _ live: Interaction, like recording: Interaction?, rules: Rules,
        madeUpHeaders: (Header, String) -> Bool = { _, _ in false }
    ) -> Interaction {
        var local = LocalBindings.forExchange
        if let recording {
            let echoes = Echoes(of: recording, in: live.request, rules: rules, run: self, madeUpHeaders: madeUpHeaders)
            local.bind(echoes.bindings, run: &self)
        }
        let url = live.request.url
        var result = live
        if let request = local.translate(live.request.opening, to: .recorded, url: url, run: self) {
            result.request = request
        }
        if let head = live.response?.withoutMessages,
            let response = local.translate(head, to: .recorded, url: url, run: self)
        {
            result.response = response
        }
        if live.isConversation {
            let messages = restoreMessages(of: live, like: recording?.request, rules: rules)
            result.request.messages = messages.client
            result.response?.messages = messages.server
        }
        restoreClock(of: &result.request, like: recording?.request)
        return result
    }

    /// A time that has got its recorded text back keeps its distance.
    private func restoreClock(of request: inout HTTPRequest, like recorded: HTTPRequest?) {
        guard !request.clock.isEmpty else { return }
        for (text, distance) in request.clock {
            for (binding, _) in bindings(of: text, on: .live) { request.clock[binding.recorded] = distance }
        }
        request.clock.merge(recorded?.clock ?? [:]) { new, old in old.isNear(new) ? old : new }
        request.setClock(to: request.recordedClockValues)
    }

    private typealias Messages = (client: [Message], server: [Message])

    /// If the client said anything else than the recorded one, its messages keep the ids that it made up.
    private mutating func restoreMessages(of live: Interaction, like recording: HTTPRequest?, rules: Rules) -> Messages
    {
        let recorded = recording?.messages ?? []
        var opening = live.request
        opening.clock = recording?.clock ?? [:]
        let matcher = MessageMatcher(opening, and: live.request, rules: rules)
        let sent = live.request.messages
        let isSameClient =
            recorded.count == sent.count
            && !sent.indices.contains { matcher.endsOtherSubscription(sent[$0], after: sent[..<$0], in: recorded) }
        var attempt = self
        if isSameClient, let messages = attempt.restoreMessages(of: live, following: recorded, by: matcher) {
            self = attempt
            return messages
        }
        return restoreMessages(of: live, following: [], by: matcher) ?? (sent, live.response?.messages ?? [])
    }

    /// Returns nil if a message of the client's does not match the one that `recorded` has in its place.
    private mutating func restoreMessages(
        of live: Interaction, following recorded: [Message], by matcher: MessageMatcher
    )
        -> Messages?
    {
        var local = LocalBindings.forConnection
        var messages: Messages = ([], [])
        func restored(_ message: Message, as content: some HTTPMessage) -> Message {
            guard let translated = local.translate(content, to: .recorded, url: live.request.url, run: self) else {
                return message
            }
            var copy = message
            copy.bytes = translated.body.bytes
            return copy
        }
        for (side, message) in live.allMessages {
            if side == .response, let head = live.response {
                messages.server.append(restored(message, as: message.asResponse(in: head)))
                continue
            }
            let expected = recorded.dropFirst(messages.client.count).first
            if let expected, expected.kind == message.kind {
                local.bind(matcher.echoes(of: expected, in: message, run: self), run: &self)
            }
            let translated = restored(message, as: message.asRequest(in: matcher.opening))
            if let expected {
                let matches = [translated, message].contains { matcher.differences(from: expected, to: $0).isEmpty }
                if !matches { return nil }
            }
            messages.client.append(translated)
        }
        return messages
    }
}

extension Binding {
    /// The binding of a value that the recorded API handed out to the one that the live API gave in its place.
    init(issued recorded: LinkableValue, live: Bytes) {
        self.init(recorded: recorded.value, live: live, scope: .value(idKinds: recorded.idKinds), cause: .issued)
    }
}
