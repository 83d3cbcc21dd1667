import CassetteCore
import CassetteDrift

extension HTTPRequest {
    /// Returns the old request with only the changes that count applied, so that the file's diff stays small.
    /// - Parameter takesHeader: Says by its name whether a changed header is taken, if it is no part of the match key.
    static func merged(_ old: HTTPRequest, _ live: HTTPRequest, rules: Rules, takesHeader: (String) -> Bool)
        -> HTTPRequest
    {
        guard old != live else { return old }
        var merged = old
        let (oldKey, liveKey) = (MatchKey(old, rules: rules), MatchKey(live, rules: rules))
        let otherClaims = oldKey.fields(withOtherClaimsIn: liveKey)
        let differences =
            oldKey.differences(to: liveKey, plainValues: false) + otherClaims.map { Difference($0, .changed) }
        let changedHeaders = TieBreakHeaders(old, rules: rules).disagreements(
            with: TieBreakHeaders(live, rules: rules), plainValues: false)
        let volatileNames = [old, live].map {
            Set($0.headers.all.map { $0.name.lowercased() }.filter(HeaderKinds.isVolatileInRequest))
        }
        let headerNames = (changedHeaders + volatileNames[0].symmetricDifference(volatileNames[1])).filter(takesHeader)
        if differences.contains(where: { [.origin, .path, .query].contains($0.field.part) }) { merged.url = live.url }
        if differences.contains(where: { $0.field.part == .body }) {
            merged.body = BodyComparison(old: old, new: live, context: ComparisonContext(rules, for: old)).merged
            // The body comparison ignores some changes that matching does not, so the live body is taken if it found
            // none. A multipart body also needs the header that names its boundary.
            if merged.body == old.body || !otherClaims.isEmpty { merged.body = live.body }
            if live.headers.mediaType?.hasPrefix("multipart/") == true {
                merged.headers["Content-Type"] = live.headers["Content-Type"]
            }
        }
        for name in Set(headerNames + differences.filter { $0.field.part == .header }.compactMap(\.field.name)).sorted()
        {
            let place = merged.headers.all.firstIndex { $0.isNamed(name) } ?? merged.headers.all.count
            merged.headers.all.removeAll { $0.isNamed(name) }
            merged.headers.all.insert(contentsOf: live.headers.all.filter { $0.isNamed(name) }, at: place)
        }
        if !MessageMatcher(old, and: live, rules: rules).differences(from: old.messages, to: live.messages).isEmpty {
            merged.messages = live.messages
        }
        merged.clock.merge(live.clock) { recorded, new in recorded.isNear(new) ? recorded : new }
        merged.setClock(to: merged.recordedClockValues)
        return merged
    }
}
