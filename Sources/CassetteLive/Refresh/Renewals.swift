import CassetteCore

/// The new values that a refresh sends in place of recorded ones.
///
/// They go into a request last, and come out of its response first. So all else sees only the recorded values.
struct Renewals {
    private var bindings: Bindings = Bindings()

    /// Gives the times that a recorded client read from its clock the same distance from the present. A time that an
    /// earlier request has sent stays the same.
    mutating func moveClockValues(_ clock: RecordedTimes, to now: Int) {
        // A later read must look for the time to which the write went.
        for time in clock.selecting where !isSettled(time) {
            bindings.bind(Binding(recorded: time, live: time, scope: .time, cause: .clock), onlyTo: .live)
        }
        // One offset for all keeps the times of a request in their order, and as far apart.
        var sharedOffset: Int?
        for (old, distance) in clock.distances.sorted(by: { $0.key.string < $1.key.string }) {
            guard !isSettled(old), let time = Timestamp.whole(old) else { continue }
            var offset = distance.offset(moving: time, to: now)
            if case .seconds = distance {
                if let sharedOffset, abs(sharedOffset - offset) <= ClockDistance.tolerance { offset = sharedOffset }
                sharedOffset = offset
            }
            let new = old.applying(time.splices(addingSeconds: offset, in: old))
            bindings.bind(Binding(recorded: old, live: new, scope: .time, cause: .clock))
        }
    }

    mutating func add(_ new: Bytes, inPlaceOf old: Bytes) {
        let renewal = Binding(recorded: old, live: new, scope: .word, cause: .renewed)
        for binding in renewal.inBothCases { bindings.bind(binding) }
    }

    /// A time that selects what a write hits stays as recorded, even if an earlier request has moved it.
    func applying(to request: HTTPRequest, isWrite: Bool) -> HTTPRequest {
        let kept = isWrite ? RecordedTimes.selectingParts(ofWrite: request) : []
        return bindings.translate(request, to: .live, keepingTimesIn: kept) ?? request
    }

    func undoing<Message: HTTPMessage>(in message: Message) -> Message {
        bindings.translate(message, to: .recorded) ?? message
    }

    func undoing(_ live: Interaction) -> Interaction {
        guard !bindings.translatesNothing else { return live }
        var result = live
        result.request = undoing(in: live.request)
        result.response = live.response.map { undoing(in: $0) }
        return result
    }

    /// Whether an earlier request has decided what is sent for a time.
    private func isSettled(_ recordedTime: Bytes) -> Bool {
        bindings.binding(of: recordedTime, on: .recorded, in: .time) != nil
    }
}
