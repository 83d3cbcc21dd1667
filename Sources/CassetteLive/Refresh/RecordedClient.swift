import CassetteCore
import CassetteDrift

/// Stands in for the client of a conversation in a refresh. It sends each recorded message once the live server has
/// said what the recorded one had said by then. If a message gets no answer at all, it leaves, as a client would.
final class RecordedClient: PartStream {
    private struct State {
        var sentCount: Int = 0
        var turnStart: Int = uptimeMilliseconds()
        var hasHead: Bool = false
        /// What the live server has sent, by type.
        var heard: [String: [Message]] = [:]
        /// How many messages of each type had come when the turn began.
        var heardBefore: [String: Int] = [:]
        /// The recorded values that the live server has replaced, such as the id of a session.
        var bindings: Bindings = Bindings()
    }

    private let request: HTTPRequest
    private let recorded: Interaction
    private let byTurn: [Int: [Message]]
    private let byType: [String: [Message]]
    /// It is nil if the client goes on without answers.
    private let answers: ServerAnswers?
    private let state: Locked<State> = Locked(State())

    /// How much longer than three times its recorded time a turn may take, before the client goes on anyway.
    private static let patienceMilliseconds: Int = 5000

    /// - Parameter request: The recorded request, with live values and secrets in its messages.
    init(sending request: HTTPRequest, as recorded: Interaction, rules: Rules) {
        self.request = request
        self.recorded = recorded
        let messages = (recorded.response?.messages ?? []).filter { $0.kind != .ping }.flatMap(\.records)
        byTurn = Dictionary(grouping: messages, by: \.turn)
        byType = Dictionary(grouping: messages, by: \.type)
        let answers = ServerAnswers(of: recorded)
        let areOptional = ServerAnswers.areOptional(under: FieldSet(rules[.optional], for: recorded.request))
        self.answers = answers.isUpload || areOptional ? nil : answers
    }

    func send(_ part: MessagePart) {
        state.signal { state in
            switch part {
            case .head:
                state.hasHead = true
                if request.isWebSocket { state.turnStart = uptimeMilliseconds() }
            case .message(let message): for record in message.records { hear(record, in: &state) }
            case .data(let bytes): hear(Message(.binary, bytes), in: &state)
            case .end: break
            }
        }
    }

    func receive(withinMilliseconds milliseconds: Int) -> Message? {
        guard recorded.isConversation else { return Message(.end) }
        var next: Message?
        state.wait(milliseconds: milliseconds) { state in
            guard state.sentCount < request.messages.count, hasHeardTurn(state) || isOverdue(state), !hasGivenUp(state)
            else {
                return false
            }
            var message = request.messages[state.sentCount]
            if let linked = state.bindings.translate(message.asRequest(in: request), to: .live, url: request.url) {
                message.bytes = linked.body.bytes
            }
            next = message
            state.sentCount += 1
            state.turnStart = uptimeMilliseconds()
            state.heardBefore = state.heard.mapValues(\.count)
            return true
        }
        return next
    }

    var isCancelled: Bool {
        recorded.isConversation
            && state.withLock {
                hasGivenUp($0)
                    || $0.sentCount == request.messages.count
                        && (recorded.isOpen && $0.hasHead && hasHeardTurn($0) || isOverdue($0))
            }
    }

    /// Whether the server has stayed silent for a whole turn in which it had answered.
    private func hasGivenUp(_ state: State) -> Bool {
        isOverdue(state) && !hasHeardTurn(state) && state.heard.mapValues(\.count) == state.heardBefore
            && answers?.awaited(in: state.sentCount) != nil
    }

    /// A live server may cut an answer into more or fewer messages, so only those of the turn's last type are counted.
    private func hasHeardTurn(_ state: State) -> Bool {
        guard let turn = byTurn[state.sentCount], let last = turn.last else { return true }
        guard last.kind != .head else { return state.hasHead }
        let type = last.type
        let heardCount = state.heard[type]?.count ?? 0
        return heardCount >= (byType[type] ?? []).count { $0.turn <= state.sentCount }
            || heardCount - state.heardBefore[type, default: 0] >= turn.count { $0.type == type }
    }

    /// The upstream's own timeout holds until a WebSocket's handshake is answered.
    private func isOverdue(_ state: State) -> Bool {
        let recordedTime = (byTurn[state.sentCount] ?? []).reduce(recorded.milliseconds ?? 0) { $0 + $1.milliseconds }
        return (state.hasHead || !request.isWebSocket)
            && uptimeMilliseconds() - state.turnStart > Self.patienceMilliseconds + 3 * recordedTime
    }

    private func hear(_ message: Message, in state: inout State) {
        guard recorded.isConversation, message.kind != .ping, let head = recorded.response else { return }
        let type = message.type
        let position = state.heard[type]?.count ?? 0
        state.heard[type, default: []].append(message)
        guard let old = byType[type]?.dropFirst(position).first else { return }
        let current = LinkableValue.all(in: message.asResponse(in: head), url: request.url)
        for value in LinkableValue.all(in: old.asResponse(in: head), url: request.url) {
            guard LinkCriteria.isIdentifier(value.value, name: value.place.field.name),
                let new = current.first(where: { $0.place == value.place })
            else { continue }
            state.bindings.bind(Binding(issued: value, live: new.value))
        }
    }
}
