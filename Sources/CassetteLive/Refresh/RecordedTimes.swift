import CassetteCore

/// The times in a recorded request that its client read from its clock.
struct RecordedTimes {
    let distances: [Bytes: ClockDistance]
    /// Those that select what a write hits. With another time, it would hit something else.
    private(set) var selecting: Set<Bytes> = []
    /// A field outside the path that holds such a time, which may be either end of a range.
    private(set) var filterField: FieldPath?

    init(of recorded: Interaction, rules: Rules, flow: ValueFlow) {
        distances = recorded.clockValues(under: rules).filter { time, _ in
            if case .api = flow.origin(of: time) { return false }
            return true
        }
        guard !distances.isEmpty, !recorded.isRead else { return }
        let parts = Self.selectingParts(ofWrite: recorded.request)
        recorded.request.forEachFieldValue { leaf in
            guard parts.contains(leaf.field.part) else { return }
            let text = leaf.value
            for time in Timestamp.all(in: text).map({ text.slice($0.range) }) where distances[time] != nil {
                selecting.insert(time)
                if leaf.field.part != .path { filterField = leaf.field }
            }
        }
    }

    /// The parts of a write that say what it goes to.
    static func selectingParts(ofWrite request: HTTPRequest) -> [FieldPath.Part] {
        RequestSubject(request).isDelete ? [.path, .query, .body] : [.path, .query]
    }
}

extension Interaction {
    /// The request's clock values. An older cassette names them only by a `~ time` rule, and then the `Date` of the
    /// response tells their distance.
    fileprivate func clockValues(under rules: Rules) -> [Bytes: ClockDistance] {
        var values = request.clock
        let ignore = FieldSet(rules[.ignore], for: request)
        guard !ignore.isEmpty, let date = response?.headers["Date"].flatMap(HTTPDate.parse) else { return values }
        request.forEachFieldValue { leaf in
            let text = leaf.value
            for part in ignore.ranges(in: text, of: leaf.field).map(text.slice) where values[part] == nil {
                guard let time = Timestamp.whole(part) else { continue }
                values[part] = ClockDistance(of: time, at: date)
            }
        }
        return values
    }
}
