/// The values that one client has sent in place of the recorded ones, where they do not count in matching.
///
/// Each connection counts its JSON-RPC ids and other short ids by itself, so those are kept here. Longer values go
/// into the run's links, where later requests find them too.
struct MessageEchoes {
    private var currentIDs: [Bytes: Bytes] = [:]
    private var recordedIDs: [Bytes: Bytes] = [:]
    /// The short values by their recorded text, and by the text that the client sent.
    private var shortByRecorded: [Bytes: [FieldPath: ChangedValue]] = [:]
    private var shortByCurrent: [Bytes: [FieldPath: ChangedValue]] = [:]

    mutating func link(_ recorded: Message, to current: Message, by matcher: MessageMatcher, in links: inout ValueLinks)
    {
        guard recorded.isData else { return }
        swapIDs(with: &links)
        let short = links.linkEchoes(
            of: Interaction(request: recorded.asRequest(in: matcher.opening), response: nil),
            in: current.asRequest(in: matcher.opening), rules: matcher.rules(for: recorded))
        swapIDs(with: &links)
        for change in short {
            shortByRecorded[change.recorded, default: [:]][change.field] = change
            shortByCurrent[change.current, default: [:]][change.field] = change.reversed
        }
    }

    /// A recorded message with this run's values.
    func echoing<Content: HTTPMessage>(_ message: Content, url: HTTPURL, links: ValueLinks) -> Content {
        var substitution = links.toCurrent
        substitution.jsonRPCIDs = currentIDs
        return Self.applying(substitution, shortByRecorded, to: message, url: url)
    }

    /// A live message with the recorded values.
    func restoring<Content: HTTPMessage>(_ message: Content, url: HTTPURL, links: ValueLinks) -> Content {
        var substitution = links.toRecorded
        substitution.jsonRPCIDs = recordedIDs
        return Self.applying(substitution, shortByCurrent, to: message, url: url)
    }

    private static func applying<Content: HTTPMessage>(
        _ substitution: Substitution, _ short: [Bytes: [FieldPath: ChangedValue]], to message: Content, url: HTTPURL
    ) -> Content {
        let replaced = substitution.isEmpty ? message : substitution.applying(to: message, url: url) ?? message
        guard !short.isEmpty else { return replaced }
        // Only values of the original are looked up, so that 1 becomes 2 and does not go on to become 3.
        var values: Set<Bytes> = []
        message.forEachFieldValue { if short[$0.value] != nil { values.insert($0.value) } }
        return replaced.replacingUnderOwnNames(values.sorted().flatMap { Array((short[$0] ?? [:]).values) })
    }

    private mutating func swapIDs(with links: inout ValueLinks) {
        swap(&currentIDs, &links.toCurrent.jsonRPCIDs)
        swap(&recordedIDs, &links.toRecorded.jsonRPCIDs)
    }
}

extension ValueLinks {
    /// A live conversation with the values of its recording wherever they do not count, so that recording it again
    /// changes no line. If the client said anything else, its messages keep the ids that it made up.
    mutating func translatingMessages(of live: Interaction, into recording: Interaction?, rules: Rules) -> Interaction {
        let matcher = MessageMatcher(live.request, rules: rules)
        let recorded = recording?.request.messages ?? []
        let sent = live.request.messages
        var linked = self
        let isSameClient =
            recorded.count == sent.count
            && !sent.indices.contains { matcher.endsOtherSubscription(sent[$0], after: sent[..<$0], in: recorded) }
        guard isSameClient, let translated = linked.translatingMessages(of: live, following: recorded, by: matcher)
        else { return translatingMessages(of: live, following: [], by: matcher) ?? live }
        self = linked
        return translated
    }

    /// Returns nil if a message of the client's does not match the one that `recorded` has in its place.
    private mutating func translatingMessages(
        of live: Interaction, following recorded: [Message], by matcher: MessageMatcher
    ) -> Interaction? {
        let url = live.request.url
        var echoes = MessageEchoes()
        var client: [Message] = []
        var server: [Message] = []
        for (side, var message) in live.allMessages {
            if side == .response, let head = live.response {
                message.bytes = echoes.restoring(message.asResponse(in: head), url: url, links: self).body.bytes
                server.append(message)
                continue
            }
            let request = message.asRequest(in: matcher.opening)
            let expected = recorded.dropFirst(client.count).first
            if let expected, expected.kind == message.kind {
                echoes.link(expected, to: message, by: matcher, in: &self)
            }
            let original = message
            message.bytes = echoes.restoring(request, url: url, links: self).body.bytes
            if let expected,
                ![message, original].contains(where: { matcher.differences(from: expected, to: $0).isEmpty })
            {
                return nil
            }
            client.append(message)
        }
        var result = live
        result.request.messages = client
        result.response?.messages = server
        return result
    }
}
