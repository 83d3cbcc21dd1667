import CassetteCore

/// Plays a recorded conversation to one client. Each message of the server's waits for the client's messages that came
/// before it, and each of the client's must match the recorded one.
final class MessagePlayback {
    private let cassette: OpenCassette
    /// The request as the client sent it, with its secrets.
    private let opening: HTTPRequest
    private let client: any PartStream
    private let options: RunOptions
    private var choice: ConversationChoice
    /// The cassette's rules, and those that this connection has learned.
    private var rules: Rules
    /// The recorded response, as it is to be served now.
    private var response: HTTPResponse?
    private var received: [Message] = []
    private var sentCount: Int = 0
    private var hasSentHead: Bool = false
    private var bindings: LocalBindings = .forConnection
    /// What the client has sent in place of hidden and made-up values, on this connection and before it.
    private var sent: Bindings
    /// The placeholders that the server has handed out on this connection.
    private var issuedPlaceholders: Set<String> = []

    private var recording: Interaction { cassette.matcher.interactions[choice.index] }
    private var matcher: MessageMatcher {
        var matcher = MessageMatcher(recording.request, rules: rules)
        matcher.now = options.clock()
        return matcher
    }

    private var expected: Message? { recording.request.messages.dropFirst(received.count).first }

    /// A client that has not answered the server's close in this time has nothing more to say.
    private static let closingMilliseconds: Int = 500
    /// A recorded heartbeat is waited for this much longer than it took, and then the server goes on without it.
    private static let heartbeatMilliseconds: Int = 1000

    /// - Parameter index: The recording that the request was given.
    init(
        _ index: Int, of cassette: OpenCassette, openedBy opening: HTTPRequest, to client: any PartStream,
        options: RunOptions
    ) {
        self.cassette = cassette
        self.opening = opening
        self.client = client
        self.options = options
        rules = cassette.matcher.rules
        choice = ConversationChoice(index, of: cassette)
        sent = cassette.state.withLock { $0.conversation.bindings.heldOnNewConnection }
        response = cassette.reply(of: choice.index)?.response
    }

    func run() throws(RequestFailure) {
        var hasFailed = true
        defer { choice.finish(hasFailed: hasFailed) }
        try converse()
        hasFailed = false
    }

    private func converse() throws(RequestFailure) {
        if recording.request.isWebSocket {
            if options.isTimed { client.pause(milliseconds: recording.milliseconds ?? 0) }
            sendHead()
        }
        while true {
            guard sendDueMessages() else {
                try readAfterClose()
                break
            }
            if received.count >= recording.request.messages.count {
                sendHead()
                guard recording.isOpen else { break }
            }
            guard let message = try nextMessage() else { return }
            guard try accept(message) else { return answerClose(message) }
        }
        if let error = recording.error { throw .simulated(error) }
        client.send(.end(trailers: response.map { echoing($0.withoutMessages).trailers } ?? Headers()))
    }

    /// A message may cross the server's close. It is a miss unless the recorded client sent it too.
    private func readAfterClose() throws(RequestFailure) {
        guard received.last?.kind != .close else { return }
        while let message = receive(withinMilliseconds: Self.closingMilliseconds), message.kind != .close,
            message.kind != .end
        {
            if KeepAlive.isHeartbeat(message) { continue }
            let rest = recording.request.messages.dropFirst(received.count)
            guard rest.contains(where: { matches(message, $0) }) else { throw miss(account(of: message)) }
        }
    }

    private func receive(withinMilliseconds milliseconds: Int) -> Message? {
        guard var message = client.receive(withinMilliseconds: milliseconds) else { return nil }
        message.bytes = cassette.standIns.restoring(message.asRequest(in: recording.request)).body.bytes
        return message
    }

    /// - Returns: False once the server has closed.
    private func sendDueMessages() -> Bool {
        while let response, sentCount < response.messages.count, response.messages[sentCount].turn <= received.count {
            var message = response.messages[sentCount]
            sentCount += 1
            if options.isTimed { client.pause(milliseconds: message.milliseconds) }
            sendHead()
            guard message.kind != .head else { continue }
            let content = message.asResponse(in: response)
            let step = FlowStep.response(choice.index, afterMessages: message.turn)
            issuedPlaceholders.formUnion(cassette.flow.handedOut(among: content.placeholderNames, at: step))
            message.bytes = echoing(content).body.bytes
            client.send(.message(message))
            if message.kind == .close { return false }
        }
        return true
    }

    private func sendHead() {
        guard !hasSentHead, let response else { return }
        hasSentHead = true
        client.send(.head(echoing(response.head(with: response.headers))))
    }

    private func echoing(_ content: HTTPResponse) -> HTTPResponse {
        let echoed = cassette.state.withLock { state in
            bindings.translate(content, to: .live, url: recording.request.url, run: state.conversation.bindings)
        }
        return echoed ?? content
    }

    /// Waits for the client's next message. It is nil once the client has gone.
    private func nextMessage() throws(RequestFailure) -> Message? {
        let isHeartbeatDue = expected.map(KeepAlive.isHeartbeat) == true && hasMoreToSend
        let patience =
            isHeartbeatDue ? recordedWait + Self.heartbeatMilliseconds : Self.patience(afterRecorded: recordedWait)
        // A client may keep a connection for as long as it likes, if no answer waits for a message from it.
        let isAwaited = expected.map { $0.kind != .close } == true && (!recording.isOpen || hasMoreToSend)
        let deadline = uptimeMilliseconds() + patience
        while !isAwaited || uptimeMilliseconds() < deadline {
            let wasCancelled = client.isCancelled
            if let message = receive(withinMilliseconds: 250) {
                if message.kind != .ping { return message }
            } else if wasCancelled {
                return nil
            }
        }
        if let expected, KeepAlive.isHeartbeat(expected) { return expected }
        var silence = account(of: nil)
        silence.findings.append(.silence(seconds: patience / 1000))
        throw miss(silence)
    }

    /// How long a client may take over a message, given how long it took when it was recorded.
    static func patience(afterRecorded milliseconds: Int) -> Int {
        Limits.clientSilenceSeconds * 1000 + 2 * milliseconds
    }

    private var hasMoreToSend: Bool { sentCount < response?.messages.count ?? 0 }

    /// The recorded time from the client's last message to its next.
    private var recordedWait: Int {
        let between = (response?.messages ?? []).prefix(sentCount).reversed().prefix { $0.turn == received.count }
        return (between + recording.request.messages.dropFirst(received.count).prefix(1)).reduce(0) {
            $0 + $1.milliseconds
        }
    }

    /// Takes a message as the next one, of this recording or of another that has gone the same way so far.
    /// - Returns: False for a close that no recording has here. The end of the run says whether it came too soon.
    private func accept(_ message: Message) throws(RequestFailure) -> Bool {
        let indexBefore = choice.index
        var next = choice
        func advance() -> Bool {
            next.advance(to: received.count + 1, by: restoring(message)) { fits(message, in: $0) }
        }
        guard advance() || learn(from: message) && advance() else {
            guard message.kind != .close else { return false }
            // A client beats by its own timer, so it may send more heartbeats than were recorded, or fewer.
            if KeepAlive.isHeartbeat(message) { return true }
            guard let skipped = expected, KeepAlive.isHeartbeat(skipped) else {
                throw miss(account(of: message, objections: objections(to: message, in: choice.index)))
            }
            received.append(skipped)
            guard sendDueMessages() else { return true }
            return try accept(message)
        }
        choice = next
        received.append(message)
        if choice.index != indexBefore {
            response = cassette.reply(of: choice.index)?.response
            sentCount = response?.messages.count { $0.turn < received.count } ?? 0
            bindings = .forConnection
            sent = sentValues(in: choice.index)
        }
        for value in check(message, at: received.count - 1, in: choice.index).ownValues { sent.hold(value) }
        for position in (choice.index == indexBefore ? received.count - 1 : 0)..<received.count {
            let recorded = recording.request.messages[position]
            cassette.state.withLock { state in
                let echoes = matcher.echoes(of: recorded, in: received[position], run: state.conversation.bindings)
                bindings.bind(echoes, run: &state.conversation.bindings)
            }
        }
        return message.kind != .close || hasMoreToSend || !recording.isOpen
    }

    /// - Returns: Whether the run learns, and has found rules under which the message matches.
    private func learn(from message: Message) -> Bool {
        guard options.mode == .learn, let recorded = expected, recorded.kind == message.kind else { return false }
        let ownRules = matcher.rules(for: recorded)
        let incoming = MatchKey(restoring(message).asRequest(in: matcher.opening), rules: ownRules)
        let wanted = Interaction(request: recorded.asRequest(in: matcher.opening), response: recording.response)
        guard let (proposal, count) = cassette.proposal(for: incoming, toMatch: wanted, rules: ownRules), count > 0
        else {
            return false
        }
        rules = rules + Rules(proposal.rules(among: [], namesRequests: false))
        cassette.state.withLock { $0.learnedFromMessages.add(proposal) }
        return true
    }

    private func fits(_ message: Message, in index: Int) -> Bool {
        let candidate = cassette.matcher.interactions[index]
        let recorded = candidate.request.messages
        guard received.count < recorded.count, recorded[received.count].closeCode == message.closeCode,
            matches(message, recorded[received.count]), objections(to: message, in: index).isEmpty
        else { return false }
        return index == choice.index
            || zip(received, recorded).allSatisfy(matches) && candidate.answersAlike(recording, upTo: received.count)
    }

    private func matches(_ message: Message, _ recorded: Message) -> Bool {
        matcher.differences(from: recorded, to: message).isEmpty
            || matcher.differences(from: recorded, to: restoring(message)).isEmpty
    }

    /// The message with recorded values in place of those that earlier requests and messages have linked.
    private func restoring(_ message: Message) -> Message {
        var restored = message
        var linkedValues: [Bytes] = []
        let request = message.asRequest(in: recording.request)
        restored.bytes = (cassette.restoring(request, linkedValues: &linkedValues) ?? request).body.bytes
        return restored
    }

    /// Why the live API would refuse a message that otherwise matches.
    private func objections(to message: Message, in index: Int) -> [Objection] {
        let candidate = cassette.matcher.interactions[index].request
        guard !matcher.endsOtherSubscription(message, after: received[...], in: candidate.messages) else {
            return [Objection(field: FieldPath(.request, .all), kind: .otherSubscription)]
        }
        guard received.count < candidate.messages.count else { return [] }
        var check = check(message, at: received.count, in: index)
        var conversation = cassette.state.withLock { $0.conversation }
        conversation.issuedCredentials.formUnion(issuedPlaceholders)
        conversation.demandIssuedTokens(in: &check) { cassette.recognises($0) == true }
        check.demandConsistency(with: index == choice.index ? sent : sentValues(in: index), isRepeat: false)
        return check.objections
    }

    /// Compares a message with the one at a position of a recording, in all that their match keys leave out.
    private func check(_ message: Message, at position: Int, in index: Int) -> RequestCheck {
        let opening = cassette.matcher.interactions[index].request
        let recorded = opening.messages[position]
        guard recorded.isData, message.isData else { return RequestCheck() }
        let expected = ExpectedRequest(
            recorded.asRequest(in: opening), selecting: [], flow: cassette.flow, rules: matcher.rules(for: recorded))
        return expected.check(message.asRequest(in: opening), restored: nil, now: options.clock())
    }

    /// What the messages so far would have bound in another recording.
    private func sentValues(in index: Int) -> Bindings {
        var values = cassette.state.withLock { $0.conversation.bindings.heldOnNewConnection }
        for (position, message) in received.enumerated() {
            for value in check(message, at: position, in: index).ownValues { values.hold(value) }
        }
        return values
    }

    private func answerClose(_ close: Message) {
        client.send(.message(Message(.close, close.bytes, closeCode: close.closeCode)))
        client.send(.end(trailers: Headers()))
    }

    private func account(of message: Message?, objections: [Objection] = []) -> MissAccount {
        MissAccount(
            of: message.map(restoring), objections: objections, after: received, openedBy: opening, in: recording,
            of: cassette)
    }

    private func miss(_ account: MissAccount) -> RequestFailure {
        .miss(RunRenderer(advice: options.advice).miss(for: account))
    }
}
