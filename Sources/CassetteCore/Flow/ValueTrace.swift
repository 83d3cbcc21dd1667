/// A moment in a cassette: a request, the head and body of its response, or a message of its conversation.
package struct FlowStep: Comparable {
    /// The index of the interaction.
    package let index: Int
    /// The client has the even turns and the API the odd ones, so that they sort in the order that they passed.
    private let turn: Int

    static func request(_ index: Int) -> FlowStep { FlowStep(index: index, turn: 0) }

    /// - Parameter messageCount: How many messages the client had sent by then.
    package static func response(_ index: Int, afterMessages messageCount: Int = 0) -> FlowStep {
        FlowStep(index: index, turn: 2 * messageCount + 1)
    }

    static func clientMessage(_ position: Int, of index: Int) -> FlowStep {
        FlowStep(index: index, turn: 2 * position + 2)
    }

    var isClientMessage: Bool { turn > 0 && turn.isMultiple(of: 2) }

    package static func < (left: FlowStep, right: FlowStep) -> Bool {
        (left.index, left.turn) < (right.index, right.turn)
    }
}

/// Where one value stands in a cassette, from its first appearance to its last use.
package struct ValueTrace {
    /// Who had a value first.
    package enum Origin: Equatable {
        case client
        case api(FlowStep)
        /// It is the second in which the API answered. The client may have read the same from its own clock.
        case apiOrClock(FlowStep)
    }

    /// The first and the last time that the client sent the value with one meaning.
    struct Use {
        let idKinds: Set<String>
        let first: FlowStep
        var last: FlowStep
    }

    package private(set) var firstSent: FlowStep?
    private(set) var uses: [Use] = []
    private var lastSent: FlowStep?
    private var isSentInMessage: Bool = false
    private var firstGiven: (step: FlowStep, isPresentSecond: Bool)?

    package var origin: Origin {
        guard let (step, isPresentSecond) = firstGiven, !wasSent(before: step) else { return .client }
        return isPresentSecond ? .apiOrClock(step) : .api(step)
    }

    func wasSent(before step: FlowStep) -> Bool {
        guard let firstSent else { return false }
        return firstSent < step
    }

    /// A conversation stays open, so its messages may follow its own response and those of later requests.
    func isSent(after index: Int) -> Bool {
        guard let lastSent else { return false }
        return isSentInMessage || lastSent.index > index
    }

    /// Steps must be noted in their order.
    /// - Parameter idKinds: Pass nil for a short value whose place does not say that it is an id.
    mutating func noteSent(at step: FlowStep, idKinds: Set<String>?) {
        if firstSent == nil { firstSent = step }
        lastSent = step
        if step.isClientMessage { isSentInMessage = true }
        guard let idKinds else { return }
        if let known = uses.firstIndex(where: { $0.idKinds == idKinds }) {
            uses[known].last = step
        } else {
            uses.append(Use(idKinds: idKinds, first: step, last: step))
        }
    }

    mutating func noteGiven(at step: FlowStep, isPresentSecond: Bool = false) {
        if let firstGiven, firstGiven.step <= step { return }
        firstGiven = (step, isPresentSecond)
    }
}
