extension OpenCassette {
    /// The rules under which a client's message would match a recorded one, if the two differ only in values that the
    /// client has made up.
    func proposal(for message: Message, at position: Int, of index: Int, by messages: MessageMatcher) -> RuleProposal? {
        let recording = matcher.interactions[index]
        guard let recorded = recording.request.messages.dropFirst(position).first, recorded.kind == message.kind else {
            return nil
        }
        let rules = messages.rules(for: recorded)
        let old = recorded.asRequest(in: messages.opening)
        let mismatches = MatchKey(old, rules: rules).mismatches(
            with: MatchKey(message.asRequest(in: messages.opening), rules: rules))
        let heard = (recording.response?.messages ?? []).prefix { $0.turn <= position }
        // The client cannot have made up a value that the API had handed out.
        func isIssued(_ value: Bytes) -> Bool {
            heard.contains { $0.bytes.find(value) != nil }
                || matcher.interactions[..<index].contains {
                    $0.response?.containsText { $0.find(value) != nil } == true
                }
        }
        var proposal = RuleProposal()
        let isGenerated = mismatches.allSatisfy { proposal.add($0, of: old) { !isIssued($0) } }
        return isGenerated && !mismatches.isEmpty ? proposal : nil
    }
}

extension OpenCassette {
    /// Whether a generated value in a recorded request can be one that the client makes anew each time.
    func clientMayHaveMade(_ value: Bytes, in recording: Interaction) -> Bool {
        guard !serverValues.holdsOne(in: value), !isLinked(value, before: recording.request) else { return false }
        guard value.allSatisfy(\.isDigit), let time = Timestamp.whole(value) else { return true }
        // A phone number has as many digits as a time, but is hardly ever within a year of the recording.
        let year = 366 * 86_400
        guard let date = recording.response?.headers["Date"].flatMap(HTTPDate.parse) else {
            return time.seconds < Int(Date().timeIntervalSince1970) + year
        }
        return time.isNear(date, within: year)
    }
}
