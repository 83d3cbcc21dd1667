import CassetteCore

extension Explanation {
    /// Explains why a request has matched a recording, and how the answer differs from the recorded one.
    static func all(for selection: CassetteSet.Selection, now: Int) -> [Explanation] {
        let recording = selection.cassette.matcher.interactions[selection.index]
        let request = recording.request
        var found = all(forPlaceholdersIn: recording, rules: selection.cassette.matcher.rules)
        for (field, excuse) in selection.check.excused {
            found.append(Explanation(field, of: request, reason: .excused(excuse)))
        }
        let rules = selection.cassette.matcher.rules
        let sent = MatchKey(selection.request, rules: rules)
        for field in MatchKey(request, rules: rules).ignoredFields(differingIn: sent) {
            found.append(Explanation(field, of: request, reason: .excused(.rule)))
        }
        for value in selection.check.ownValues where value.isBound {
            found.append(Explanation(value.field, of: request, reason: .bound(isSecret: value.kind == .secret)))
        }
        for value in request.recordedClockValues {
            found.append(Explanation(value.field, of: request, reason: .clock(value.distance)))
        }
        guard let response = recording.response else { return found }
        var served = response.movingExpiry(to: now, hasPlaceholders: !response.placeholderNames.isEmpty) ?? response
        served.headers.moveDates(to: now)
        var recordedValues = FieldValueQueues(response) { _ in true }
        served.forEachFieldValue { leaf in
            guard recordedValues.next(for: leaf.field)?.raw != leaf.raw else { return }
            found.append(Explanation(leaf.field, of: request, reason: .moved))
        }
        return found
    }
}
