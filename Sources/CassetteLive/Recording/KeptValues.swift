import CassetteCore

/// Decides which responses may keep their recorded values under `--keep-values`, so that the cassette still replays.
struct KeptValues {
    private let flow: ValueFlow
    /// The same run, in which only the requests that have no recording count.
    private let flowOfAdded: ValueFlow
    /// The position of the first response that may keep its values.
    private var firstPosition: Int = 0
    /// For each route, the position of the last request that has no recording.
    private var lastAdded: [Route: Int] = [:]

    /// - Parameters:
    ///   - flow: That of the live interactions, redacted and in the terms of the old file.
    ///   - lastDropped: The index of the last old interaction that the file is about to lose.
    init(_ flow: ValueFlow, oldIndices: [Int?], old: [Interaction?], lastDropped: Int?, rules: Rules) {
        self.flow = flow
        flowOfAdded = ValueFlow(flow.interactions) { position in oldIndices[position] == nil }
        for (position, request) in flow.interactions.map(\.request).enumerated() {
            guard let oldIndex = oldIndices[position], let recorded = old[oldIndex]?.request else {
                lastAdded[Route(of: request)] = position
                continue
            }
            // Any earlier value may be why the client now sends another request, or leaves one out.
            let mismatches = MatchKey(recorded, rules: rules).mismatches(with: MatchKey(request, rules: rules))
            if !mismatches.isEmpty { firstPosition = position }
            let messages = MessageMatcher(recorded, and: request, rules: rules)
            if !messages.differences(from: recorded.messages, to: request.messages).isEmpty {
                firstPosition = position + 1
            }
            if let lastDropped, oldIndex < lastDropped { firstPosition = position + 1 }
        }
    }

    /// Whether the client would make the requests of this run if it got `kept` in place of the live response.
    func allows(_ kept: HTTPResponse, at position: Int) -> Bool {
        let live = flow.interactions[position]
        // One more request on the same route is one more poll or page, which the live values have asked for.
        guard position >= firstPosition, lastAdded[Route(of: live.request)] ?? 0 <= position,
            flow.laterRequestsFollow(from: kept, at: position)
        else { return false }
        var keptValues = FieldValueQueues(kept) { _ in true }
        var losesSentValue = false
        live.response?.forEachFieldValue { leaf in
            let isKept = keptValues.next(for: leaf.field)?.value == leaf.value
            if !isKept, leaf.field.part != .header, flowOfAdded.isSent(leaf.value, after: position) {
                losesSentValue = true
            }
        }
        return !losesSentValue
    }
}
