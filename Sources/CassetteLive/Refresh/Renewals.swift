import CassetteCore

/// The new values that a refresh sends in place of recorded ones.
///
/// They go into a request last, and come out of its response first. So all else sees only the recorded values.
struct Renewals {
    private var newByOld: PatternSet<Bytes> = PatternSet()
    private var oldByNew: PatternSet<Bytes> = PatternSet()

    /// Times are kept apart, because they have signs that each place escapes in its own way.
    private var newTimes: [Bytes: Bytes] = [:]
    private var oldTimes: [Bytes: Bytes] = [:]

    /// Gives the times that a recorded client read from its clock the same distance from the present. A time that an
    /// earlier request has sent stays the same.
    mutating func moveClockValues(_ clock: RecordedTimes, to now: Int) {
        // A later read must look for the time to which the write went.
        for time in clock.selecting where newTimes[time] == nil { newTimes[time] = time }
        // One offset for all keeps the times of a request in their order, and as far apart.
        var sharedOffset: Int?
        for (old, distance) in clock.distances.sorted(by: { $0.key.string < $1.key.string }) {
            guard newTimes[old] == nil, let time = Timestamp.whole(old) else { continue }
            var offset = distance.offset(moving: time, to: now)
            if case .seconds = distance {
                if let sharedOffset, abs(sharedOffset - offset) <= ClockDistance.tolerance { offset = sharedOffset }
                sharedOffset = offset
            }
            let new = old.applying(time.splices(addingSeconds: offset, in: old))
            newTimes[old] = new
            oldTimes[new] = old
        }
    }

    mutating func add(_ new: Bytes, inPlaceOf old: Bytes) {
        newByOld[old] = new
        oldByNew[new] = old
        // Swift spells a UUID in capitals, and most APIs give it back in small letters.
        let smallOld = Mention.comparable(old)
        guard smallOld != old else { return }
        newByOld[smallOld] = Mention.comparable(new)
        oldByNew[Mention.comparable(new)] = smallOld
    }

    /// A time that selects what a write hits stays as recorded, even if an earlier request has moved it.
    func applying(to request: HTTPRequest, isWrite: Bool) -> HTTPRequest {
        let kept = isWrite ? RecordedTimes.selectingParts(ofWrite: request) : []
        return Self.replacing(times: newTimes, in: Self.replacing(newByOld, in: request), except: kept)
    }

    func undoing<Message: HTTPMessage>(in message: Message) -> Message {
        Self.replacing(times: oldTimes, in: Self.replacing(oldByNew, in: message))
    }

    func undoing(_ live: Interaction) -> Interaction {
        guard !oldByNew.isEmpty || !oldTimes.isEmpty else { return live }
        var result = live
        result.request = undoing(in: live.request)
        result.response = live.response.map { undoing(in: $0) }
        return result
    }

    private static func replacing<Message: HTTPMessage>(
        times: [Bytes: Bytes], in message: Message, except kept: [FieldPath.Part] = []
    ) -> Message {
        guard !times.isEmpty else { return message }
        let changed = message.rewritingFieldValues { leaf in
            guard !leaf.holdsDocument, !kept.contains(leaf.field.part) else { return nil }
            let text = leaf.value
            let splices = Timestamp.all(in: text).compactMap { time in
                times[text.slice(time.range)].map { Splice(time.range, with: $0) }
            }
            return splices.isEmpty ? nil : leaf.splice(text.applying(splices))
        }
        return changed ?? message
    }

    private static func replacing<Message: HTTPMessage>(_ values: PatternSet<Bytes>, in message: Message) -> Message {
        guard !values.isEmpty else { return message }
        let changed = message.rewritingText { text, _ in
            values.wholeMatches(in: text).map { Splice($0.range, with: $0.value) }
        }
        return changed ?? message
    }
}
