/// Decides which responses may keep their recorded values under `--keep-values`, so that the cassette still replays.
struct KeptValues {
    private let flow: [Interaction]
    private let issued: IssuedValues
    private let followedURLs: FollowedURLs
    /// The position of the first response that may keep its values.
    private var firstPosition: Int = 0
    /// For each route, the position of the last request that has no recording.
    private var lastAdded: [Route: Int] = [:]
    /// For each value that a request with no recording sends, the position of the last such request.
    private var lastSent: [Bytes: Int] = [:]

    /// - Parameters:
    ///   - flow: The live interactions, redacted and in the terms of the old file.
    ///   - lastDropped: The index of the last old interaction that the file is about to lose.
    init(_ flow: [Interaction], oldIndices: [Int?], old: [Interaction?], lastDropped: Int?, rules: Rules) {
        self.flow = flow
        issued = IssuedValues(flow)
        followedURLs = FollowedURLs(flow)
        for (position, request) in flow.map(\.request).enumerated() {
            guard let oldIndex = oldIndices[position], let recorded = old[oldIndex]?.request else {
                lastAdded[Route(of: request)] = position
                request.forEachFieldValue { if $0.field.part != .header { lastSent[$0.value] = position } }
                continue
            }
            // Any earlier value may be why the client now sends another request, or leaves one out.
            let differences = MatchKey(recorded, rules: rules).differences(to: MatchKey(request, rules: rules))
            if !differences.isEmpty { firstPosition = position }
            if !MessageMatcher(request, rules: rules).differences(from: recorded.messages, to: request.messages).isEmpty
            {
                firstPosition = position + 1
            }
            if let lastDropped, oldIndex < lastDropped { firstPosition = position + 1 }
        }
    }

    /// Whether the client would make the requests of this run if it got `kept` in place of the live response.
    func allows(_ kept: HTTPResponse, at position: Int) -> Bool {
        let live = flow[position]
        // One more request on the same route is one more poll or page, which the live values have asked for.
        guard position >= firstPosition, lastAdded[Route(of: live.request)] ?? 0 <= position,
            issued.keepsIssuedValues(position, becoming: kept),
            followedURLs.areStillReached(live, at: position, becoming: kept)
        else { return false }
        var keptValues = FieldValueQueues(kept) { _ in true }
        var losesSentValue = false
        live.response?.forEachFieldValue { leaf in
            let isKept = keptValues.next(for: leaf.field)?.value == leaf.value
            if !isKept, leaf.field.part != .header, lastSent[leaf.value] ?? 0 > position { losesSentValue = true }
        }
        return !losesSentValue
    }
}

extension Rules {
    /// These rules, with all values of a response's body ignored. Only its shape then counts.
    var keepingValues: Rules { self + Rules([.body, .events].map { Rule(.ignore, FieldPath(.response, $0)) }) }
}
