import CassetteCore

extension Engine {
    /// A client sends the one message of a unary call, and its end, right after the head.
    private static let promptMilliseconds: Int = 50
    /// How long a client must be silent to be taken for one that waits for the server.
    private static let waitingMilliseconds: Int = 250

    /// Answers a gRPC call whose messages are still to come.
    ///
    /// Nothing in a call's head tells whether its client waits for the server. So the messages are read ahead. If the
    /// client ends, they become the body of an ordinary request. Otherwise the call is a conversation.
    package func answer(call head: HTTPRequest) -> Answer {
        .stream { [self] client throws(RequestFailure) in
            let messages = try readAhead(head, from: client)
            var whole = head
            if messages.last?.kind == .end { whole.body = Body(Bytes(joining: messages.map(\.bytes))) }
            // The same call may have been recorded as a conversation, if the server answered before the client's end.
            guard
                whole.body.isEmpty || hasConversation(head, startingWith: messages) && !hasUnplayedRecording(of: whole)
            else {
                return try answer(whole).send(to: ResumedStream(client, after: [Message(.end)]))
            }
            try answer(head).send(to: ResumedStream(client, after: messages))
        }
    }

    /// Passes on an answer that may end in a miss after it has begun, and takes note of that miss.
    func notingLateMiss(_ answer: Answer) -> Answer {
        .stream { [self] client throws(RequestFailure) in
            do throws(RequestFailure) {
                try answer.send(to: client)
            } catch {
                if case .miss(let miss) = error { note(miss) }
                throw error
            }
        }
    }

    /// Counts it as a miss if a client has left a conversation before its last message.
    func noteUnfinishedConversations() {
        guard !state.withLock({ $0.mayCutConversations }) else { return }
        for cassette in cassettes.all {
            for (index, sentCount) in cassette.settledUnfinishedConversations().sorted(by: { $0.key < $1.key }) {
                let recording = cassette.matcher.interactions[index]
                let earlier = Array(recording.request.messages.prefix(sentCount))
                var account = MissAccount(of: nil, after: earlier, in: recording, of: cassette)
                account.findings.append(.clientLeft)
                note(RunRenderer(advice: options.advice).miss(for: account))
            }
        }
    }

    private func hasConversation(_ head: HTTPRequest, startingWith messages: [Message]) -> Bool {
        cassettes.all.contains { cassette in
            cassette.calls(onRouteOf: head).conversations.contains {
                cassette.matcher.interactions[$0].starts(with: messages, rules: cassette.matcher.rules)
            }
        }
    }

    private func hasUnplayedRecording(of request: HTTPRequest) -> Bool {
        cassettes.all.map { $0.matcher.counts(for: request) }.contains { $0.played < $0.recorded }
    }

    /// Reads until the client ends, leaves, or seems to wait for the server.
    private func readAhead(_ head: HTTPRequest, from client: any PartStream) throws(RequestFailure) -> [Message] {
        let isExcluded = applies(.passThrough, to: head) || applies(.block, to: head)
        let calls = isExcluded ? [] : cassettes.all.map { $0.calls(onRouteOf: head) }
        // A call that streams to the server may be slow, and its recording tells how slow.
        let slowest = calls.compactMap(\.slowestMilliseconds).max()
        let goesLive = isExcluded || stubsMayBlock
        guard goesLive || slowest != nil || calls.allSatisfy(\.conversations.isEmpty) else { return [] }
        let patience =
            slowest.map(MessagePlayback.patience) ?? (goesLive ? Self.promptMilliseconds : Self.waitingMilliseconds)
        var messages: [Message] = []
        var size = 0
        var silence = 0
        let start = uptimeMilliseconds()
        // With nothing to wait for, a client that keeps sending must not hold up its own call.
        while messages.last?.kind != .end, slowest != nil || uptimeMilliseconds() - start < patience {
            let wasCancelled = client.isCancelled
            let wait = min(patience, Self.waitingMilliseconds)
            guard let message = client.receive(withinMilliseconds: wait) else {
                silence += wait
                guard !wasCancelled, silence < patience, !hasConversation(head, startingWith: messages) else { break }
                continue
            }
            messages.append(message)
            silence = 0
            size += Inbox.size(of: message)
            guard size - 2 * Inbox.size(of: Message(.end)) <= options.maxBody else {
                let reason = "a call's messages are larger than the limit of \(byteCount(options.maxBody)) (--max-body)"
                note(refusal: Miss(title: "a call was refused", description: reason))
                throw .refused(reason)
            }
        }
        return messages
    }
}

extension Interaction {
    /// Whether it is a conversation in which the server first spoke after messages like the first of these.
    fileprivate func starts(with messages: [Message], rules: Rules) -> Bool {
        guard messages.count >= response?.messages.first?.turn ?? request.messages.count else {
            return false
        }
        let matcher = MessageMatcher(request, rules: rules)
        return zip(request.messages, messages).allSatisfy { matcher.differences(from: $0, to: $1).isEmpty }
    }
}

/// A client's stream with the messages that were read ahead put back.
private struct ResumedStream: ForwardingStream {
    let client: any PartStream
    private let waiting: Locked<ArraySlice<Message>>

    init(_ client: any PartStream, after messages: [Message]) {
        self.client = client
        waiting = Locked(messages[...])
    }

    func receive(withinMilliseconds milliseconds: Int) -> Message? {
        waiting.withLock { $0.popFirst() } ?? client.receive(withinMilliseconds: milliseconds)
    }
}
