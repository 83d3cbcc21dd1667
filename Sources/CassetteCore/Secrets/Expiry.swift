extension HTTPResponse {
    /// The response as if it were sent `now`, so that a recording never expires. A cookie's `Expires`, the time claims
    /// of a redacted JWT and the times beside a redacted token all move forward by the age of its `Date`.
    /// - Returns: Nil if it has no such times.
    func movingExpiry(to now: Int, hasPlaceholders: Bool) -> HTTPResponse? {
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
        func mentions(_ text: Bytes) -> Bool {
            ExpiryWords.traces.contains { text.find($0) != nil }
        }
        guard containsText(where: mentions) else { return nil }
        var holders: Set<[FieldPath.Step]> = []
        forEachFieldValue(withLiterals: false) { leaf in
            guard leaf.field.part != .cookie, Placeholder.whole(leaf.value) != nil else { return }
            // A token may be wrapped in an object of its own, beside which its expiry stands.
            for depth in [1, 2] where leaf.field.steps.count >= depth {
                holders.insert(leaf.field.steps.dropLast(depth))
            }
        }
        return rewritingFieldValues { leaf in
            guard let spelled = leaf.field.name, case let name = Words.folded(spelled),
                holders.contains(leaf.field.steps.dropLast()),
                !leaf.field.steps.isEmpty,
                leaf.field.part != .header || name != "expires", let time = Timestamp.whole(leaf.value),
                time.hasTimeOfDay
            else { return nil }
            let isExpiry = name == "exp" || ExpiryWords.expiries.occurs(in: SecretNames.withoutDigits(spelled))
            let isIssue =
                ExpiryWords.issues.contains(name) && abs(time.seconds - recorded) <= Self.issueToleranceSeconds
            guard isExpiry || isIssue && mentions(body.bytes) else { return nil }
            return leaf.splice(leaf.value.applying(time.splices(addingSeconds: age, in: leaf.value)))
        }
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
