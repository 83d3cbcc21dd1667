extension OpenCassette {
    /// A phone number has as many digits as a time, but is hardly ever within a year of the recording.
    private static let longestClockDistance: Int = 366 * 86_400

    /// The rules under which a request would match a recording, if the two differ only in values that the client has
    /// made up. A client's message is learned in the same way, as the body of a request.
    /// - Returns: The proposal, and the number of fields that differ.
    func proposal(for incoming: MatchKey, toMatch recording: Interaction, rules: Rules)
        -> (proposal: RuleProposal, count: Int)?
    {
        let mismatches = MatchKey(recording.request, rules: rules).mismatches(with: incoming)
        var proposal = RuleProposal()
        for mismatch in mismatches {
            let isMadeUp = proposal.add(mismatch, of: recording.request) { clientMayHaveMade($0, in: recording) }
            if !isMadeUp { return nil }
        }
        return mismatches.isEmpty ? nil : (proposal, mismatches.count)
    }

    /// Whether a generated value in a recorded request can be one that the client makes anew each time.
    private func clientMayHaveMade(_ value: Bytes, in recording: Interaction) -> Bool {
        guard !flow.holdsValueFromAPI(value), !isLinked(value, before: recording.request) else { return false }
        guard value.allSatisfy(\.isDigit), let time = Timestamp.whole(value) else { return true }
        guard let date = recording.response?.headers["Date"].flatMap(HTTPDate.parse) else {
            return time.seconds < Int(Date().timeIntervalSince1970) + Self.longestClockDistance
        }
        return time.isNear(date, within: Self.longestClockDistance)
    }
}
