extension HTTPResponse {
    /// The response as if it were sent `now`, so that a recording never expires. A cookie's `Expires`, the time claims
    /// of a redacted JWT and the times beside a redacted token all move forward by the age of its `Date`.
    /// - Returns: Nil if it has no such times.
    package func movingExpiry(to now: Int, hasPlaceholders: Bool) -> HTTPResponse? {
        guard hasPlaceholders || headers["Set-Cookie"] != nil, let recorded = headers["Date"].flatMap(HTTPDate.parse)
        else { return nil }
        let age = now - recorded
        let withClaims = rewritingText { text, _ in
            Placeholder.all(in: text).compactMap { Self.claims($0, in: text, movedBy: age) }
        }
        let moved =
            (withClaims ?? self).rewriting { place, text in
                guard case .header(let header) = place, header.isNamed("Set-Cookie") else { return [] }
                return Self.expires(in: text, movedBy: age)
            } ?? withClaims
        let whole =
            hasPlaceholders ? (moved ?? self).movingTimesBesideTokens(by: age, recordedAt: recorded) ?? moved : moved
        guard let whole else { return nil }
        let isInTheFuture = age <= 0
        return isInTheFuture ? self : whole
    }

    /// A time of issue is the token's only if it is this near to the response's. Otherwise it is an account's or a key's.
    private static let issueToleranceSeconds: Int = 600

    private func movingTimesBesideTokens(by age: Int, recordedAt recorded: Int) -> HTTPResponse? {
        guard containsText(where: { text in ExpiryWords.traces.contains { text.find($0) != nil } }) else { return nil }
        var holders: Set<[FieldPath.Step]> = []
        var withLifetime: Set<[FieldPath.Step]> = []
        forEachFieldValue { leaf in
            guard leaf.field.part != .cookie, let name = leaf.field.name else { return }
            let parent = Array(leaf.field.steps.dropLast())
            if ExpiryWords.lifetimes.contains(name) { withLifetime.insert(parent) }
            guard let placeholder = Placeholder.whole(leaf.value),
                placeholder.claimsRange != nil || Self.namesToken(leaf.field)
            else { return }
            holders.insert(parent)
            // A token may be wrapped in an object of its own, beside which its expiry stands.
            if leaf.field.keys.count > 1, ExpiryWords.tokens.occurs(in: leaf.field.keys[leaf.field.keys.count - 2]) {
                holders.insert(parent.dropLast())
            }
        }
        return rewritingFieldValues { leaf in
            guard let spelled = leaf.field.name, holders.contains(leaf.field.steps.dropLast()),
                leaf.field.part != .header || !spelled.equalsIgnoringCase("Expires"),
                let time = Timestamp.whole(leaf.value), time.hasTimeOfDay
            else { return nil }
            let isExpiry = spelled == "exp" || ExpiryWords.expiries.occurs(in: SecretNames.withoutDigits(spelled))
            // A client counts the lifetime from the time of issue. Without one, that time is only a fact.
            let isIssue =
                withLifetime.contains(leaf.field.steps.dropLast()) && ExpiryWords.issues.contains(spelled)
                && abs(time.seconds - recorded) <= Self.issueToleranceSeconds
            guard isExpiry || isIssue else { return nil }
            return leaf.splice(leaf.value.applying(time.splices(addingSeconds: age, in: leaf.value)))
        }
    }

    private static func namesToken(_ field: FieldPath) -> Bool {
        field.keys.suffix(2).contains(where: ExpiryWords.tokens.occurs)
    }

    private static func expires(in cookie: Bytes, movedBy age: Int) -> [Splice] {
        cookie.ranges(separatedBy: .semicolon).dropFirst().map(cookie.trimming).compactMap { range in
            guard let (name, value) = cookie.slice(range).string.cut(at: .equals), name.equalsIgnoringCase("Expires"),
                let time = HTTPDate.parse(value)
            else { return nil }
            return Splice(range, with: "\(name)=\(HTTPDate.format(time + age))")
        }
    }

    private static func claims(_ token: Placeholder, in text: Bytes, movedBy age: Int) -> Splice? {
        guard let range = token.claimsRange, let claims = text.slice(range).base64Decoded,
            let json = JSONValue(container: claims)
        else { return nil }
        let splices = json.members.filter { ExpiryWords.claims.contains($0.name) }.compactMap {
            member in
            member.value.double.flatMap { Int(exactly: $0.rounded(.down)) }.map {
                Splice(member.value.range, with: Bytes(String($0 &+ age)))
            }
        }
        return splices.isEmpty ? nil : Splice(range, with: claims.applying(splices).base64URLEncoded)
    }
}
