/// Compares the times of a request with the clock values of its recording.
struct ClockComparison {
    /// A recorded clock value, and the time that a request may have in its place.
    struct Pair {
        let recorded: Bytes
        let live: Bytes
        fileprivate let recordedTime: Timestamp
        fileprivate let liveTime: Timestamp
    }

    let recorded: [Bytes: ClockDistance]
    /// It is empty unless the request is a recording too.
    let incoming: [Bytes: ClockDistance]
    let now: Int

    /// The times of a live text that may stand for the clock values of a recorded one.
    func pairs(in recordedText: Bytes, and liveText: Bytes) -> [Pair] {
        guard !recorded.isEmpty else { return [] }
        let recordedTimes = Timestamp.all(in: recordedText)
        let liveTimes = recordedTimes.isEmpty ? [] : Timestamp.all(in: liveText)
        guard recordedTimes.count == liveTimes.count else { return [] }
        return zip(recordedTimes, liveTimes).compactMap { old, new in
            let pair = Pair(
                recorded: recordedText.slice(old.range), live: liveText.slice(new.range), recordedTime: old,
                liveTime: new)
            guard let distance = recorded[pair.recorded], old.formName == new.formName else { return nil }
            if pair.recorded == pair.live { return pair }
            let fits = incoming[pair.live].map(distance.isNear) ?? distance.fits(new, at: now)
            return fits ? pair : nil
        }
    }

    /// The live text with the recorded times in place of those that may stand for them.
    func restoring(_ liveText: Bytes, like recordedText: Bytes) -> Bytes {
        liveText.applying(pairs(in: recordedText, and: liveText).map { Splice($0.liveTime.range, with: $0.recorded) })
    }

    /// The position of a pair whose live time is before one that its recorded time was after.
    static func firstOutOfOrder(among pairs: [Pair]) -> Int? {
        // Two readings of the clock for one request may fall on both sides of a second.
        let sameMoment = 1
        let timed = pairs.indices.filter {
            pairs[$0].recordedTime.hasTimeOfDay && pairs[$0].recordedTime.hasZone == pairs[0].recordedTime.hasZone
        }
        let ordered = timed.sorted { pairs[$0].recordedTime.seconds < pairs[$1].recordedTime.seconds }
        for (earlier, later) in zip(ordered, ordered.dropFirst()) {
            let recordedGap = pairs[later].recordedTime.seconds - pairs[earlier].recordedTime.seconds
            let liveGap = pairs[later].liveTime.seconds - pairs[earlier].liveTime.seconds
            // A duration that the client measured shrinks to nothing on replay, so equal times are in order.
            if recordedGap > sameMoment, liveGap < 0 { return later }
            // A window of whole minutes is the client's constant.
            if recordedGap >= 60, recordedGap.isMultiple(of: 60), abs(liveGap - recordedGap) >= 60 { return later }
        }
        return nil
    }
}

extension [Bytes: ClockDistance] {
    /// The text with a mark for each clock value, so that it is the same in each run.
    func masking(_ text: Bytes) -> Bytes {
        guard !isEmpty else { return text }
        let marks = Timestamp.all(in: text).compactMap { time -> Splice? in
            guard var distance = self[text.slice(time.range)] else { return nil }
            if distance.isNear(.seconds(0)) { distance = .seconds(0) }
            return Splice(time.range, with: "(\(time.formName), \(distance))")
        }
        return text.applying(marks)
    }
}
