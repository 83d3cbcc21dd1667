import CassetteCore

extension OpenCassette {
    /// A phone number has as many digits as a time, but is hardly ever within a year of the recording.
    private static let longestClockDistance: Int = 366 * 86_400

    /// The rules under which a request would match a recording, if the two differ only in values that the client has
    /// made up. A client's message is learned in the same way, as the body of a request.
    /// - Returns: The proposal, and the number of fields that differ.
    package func proposal(for incoming: MatchKey, toMatch recording: Interaction, rules: Rules)
        -> (proposal: RuleProposal, count: Int)?
    {
        let mismatches = MatchKey(recording.request, rules: rules).mismatches(with: incoming, now: options.clock())
        var proposal = RuleProposal()
        let others = proposal.add(mismatches, of: recording.request) { clientMayHaveMade($0, in: recording) }
        return others.isEmpty ? (proposal, mismatches.count) : nil
    }

    /// The rules that excuse the headers in which a request differs from the recording at an index. It is nil if the
    /// request has another fault, or if one of those headers is what tells that recording from another.
    package func rulesExcusingHeaders(of request: HTTPRequest, toMatch index: Int, rules: Rules) -> [Rule]? {
        var found: [Rule] = []
        for objection in check(request, against: index, rules: rules).objections {
            guard objection.field.part == .header || objection.field.part == .cookie, let rule = objection.excusingRule,
                !expected.headersTellingApart(index).contains(objection.field.folded.name ?? "")
            else { return nil }
            // A client that has lost its credential is wrong.
            if objection.live?.isEmpty != false, Placeholder.occurs(in: objection.recorded ?? "") { return nil }
            // A value that only has new generated parts stays bound.
            if let old = objection.recorded, let new = objection.live, !Placeholder.occurs(in: old),
                let parts = GeneratedPart.differing(old, new)?.map(\.old),
                let pattern = GeneratedPart.pattern(for: parts, in: old)
            {
                found.append(Rule(.ignore, objection.field, part: pattern))
            } else {
                found.append(rule)
            }
        }
        return found
    }

    /// Whether a generated value in a recorded request can be one that the client makes anew each time.
    private func clientMayHaveMade(_ value: Bytes, in recording: Interaction) -> Bool {
        guard !flow.holdsValueFromAPI(value),
            !isLinked(value, before: recording.request)
        else { return false }
        guard value.allSatisfy(\.isDigit), let time = Timestamp.whole(value) else { return true }
        guard let date = recording.response?.headers["Date"].flatMap(HTTPDate.parse) else {
            return time.seconds < Int(Date().timeIntervalSince1970) + Self.longestClockDistance
        }
        return time.isNear(date, within: Self.longestClockDistance)
    }
}
