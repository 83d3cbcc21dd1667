import CassetteCore

/// Puts the recorded times in place of those that a run's own writes made, such as `created_at` and `finished_at`.
///
/// A time keeps one spelling in the whole cassette, since a client compares the times of two answers.
struct MadeTimes {
    /// The clocks of a client and of an API may be this many seconds apart.
    private static let clockTolerance: Int = 60
    /// An expiry and the `Date` of its response may be read this many seconds apart.
    private static let expiryTolerance: Int = 2

    /// The seconds from the run's first write to its last request. It is nil if the run wrote nothing.
    private let period: ClosedRange<Int>?
    private let firstWrite: Int
    /// For each live time that has been met, the one that the cassette holds for it.
    private var spellings: Bindings = Bindings()

    /// - Parameter seconds: When each request was sent.
    init(_ captured: [Interaction], sentAt seconds: [Int]) {
        firstWrite = captured.firstIndex { !$0.isRead } ?? captured.count
        let times = seconds[firstWrite...]
        if let start = times.min(), let end = times.max() { period = start...end } else { period = nil }
    }

    /// Returns the response with its recorded times, and their bindings for the requests that send one back.
    /// - Parameter recorded: It is nil if new times are to stay as they are.
    mutating func restore(_ response: HTTPResponse, at index: Int, like recorded: HTTPResponse?)
        -> (response: HTTPResponse, bindings: [Binding])
    {
        guard index >= firstWrite else { return (response, []) }
        var oldValues = recorded.map { FieldValueQueues($0) { Timestamp.whole($0.value) != nil } }
        let dates = [recorded, response].compactMap { $0?.headers["Date"].flatMap(HTTPDate.parse) }
        var bindings: [Binding] = []
        let restored = response.rewritingFieldValues { leaf in
            let new = leaf.value
            guard leaf.field.part == .body || leaf.field.part == .events, let time = Timestamp.whole(new) else {
                return nil
            }
            let old = oldValues?.next(for: leaf.field)?.value
            let oldTime = old.flatMap(Timestamp.whole)
            let hasSameForm = oldTime?.formName == time.formName && oldTime?.hasZone == time.hasZone
            if let known = spellings.binding(of: new, on: .live, in: .time)?.recorded {
                // Two times that fall into one second in this run may have been two seconds in the recorded one.
                guard known != new, let old, hasSameForm, leaf.field.indices.isEmpty else { return leaf.splice(known) }
                return leaf.splice(old)
            }
            guard let old, let oldTime, hasSameForm, isMade(time, inPlaceOf: oldTime, dates: dates) else {
                spellings.bind(Binding(recorded: new, live: new, scope: .time, cause: .issued))
                return nil
            }
            spellings.bind(Binding(recorded: old, live: new, scope: .time, cause: .issued))
            bindings.append(Binding(recorded: old, live: new, scope: .anywhere, cause: .issued))
            return leaf.splice(old)
        }
        return (restored ?? response, bindings)
    }

    /// Whether a time falls into the run, or lies as far ahead of its response as the recorded one did.
    private func isMade(_ time: Timestamp, inPlaceOf old: Timestamp, dates: [Int]) -> Bool {
        guard let period else { return false }
        let middle = (period.lowerBound + period.upperBound) / 2
        if time.isNear(middle, within: period.count / 2 + Self.clockTolerance) { return true }
        guard dates.count == 2, time.seconds > dates[1] else { return false }
        return abs((time.seconds - dates[1]) - (old.seconds - dates[0])) <= Self.expiryTolerance
    }
}
