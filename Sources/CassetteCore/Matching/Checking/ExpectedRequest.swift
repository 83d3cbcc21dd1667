/// What a recording asks of a request beyond its match key: its headers, and the values that are bound.
package final class ExpectedRequest: Sendable {
    let headers: [ExpectedHeader]
    /// The names of the headers that are known to choose the answer, in lower case.
    let selecting: Set<String>
    private let recorded: HTTPRequest
    private let flow: ValueFlow
    private let rules: Rules
    private let ignore: FieldSet
    /// It is nil unless the key holds a placeholder or a value that is bound.
    private let key: MatchKey?

    /// In a JWT that only proves who the client is, these claims come from its settings, as a key does.
    private static let identityClaims: Set<String> = ["iss", "sub", "aud"]

    private static let emptyLiterals: Set<Bytes> = ["null", "false", "{}", "[]"]

    package init(_ recorded: HTTPRequest, selecting: Set<String>, flow: ValueFlow, rules: Rules) {
        self.recorded = recorded
        self.selecting = selecting
        self.flow = flow
        self.rules = rules
        ignore = FieldSet(rules[.ignore] + rules[.drop], for: recorded)
        headers = ExpectedHeader.all(of: recorded, selecting: selecting, flow: flow, rules: rules)
        let isPlain =
            MatchKey.isBare(recorded, rules: rules) && recorded.url.queryRange == nil && ignore.isEmpty
            && !Placeholder.occurs(in: recorded.url.text)
        let key = isPlain ? MatchKey() : MatchKey(recorded, rules: rules)
        let hasValues = !key.placeholderFields.isEmpty || key.freeValues.contains { $0.kind != nil }
        self.key = hasValues ? key : nil
    }

    /// - Parameter restored: The request with recorded values in place of those that earlier requests have bound.
    package func check(_ request: HTTPRequest, restored: HTTPRequest?, now: Int) -> RequestCheck {
        var check = RequestCheck()
        for header in headers { compare(header, in: request, restored: restored, now: now, into: &check) }
        if !selecting.isEmpty { findAddedHeaders(in: request, into: &check) }
        for (name, fault) in request.wrongLabels {
            let field = FieldPath(.request, .header, [.key(name)])
            let isIgnored = FieldSet(rules.ignoredInMatching, for: recorded).covers(field)
            guard !isIgnored, !recorded.wrongLabels.contains(where: { $0.name == name }) else { continue }
            check.objections.append(Objection(field: field, kind: .wrongLabel(fault)))
        }
        if let key { addValues(of: MatchKey(request, rules: rules), for: key, into: &check) }
        return check
    }

    // MARK: Headers

    private func compare(
        _ header: ExpectedHeader, in request: HTTPRequest, restored: HTTPRequest?, now: Int,
        into check: inout RequestCheck
    ) {
        let live = header.value(in: request)
        if case .excused(let excuse) = header.role {
            if live != header.value { check.excused.append((header.spelledField, excuse)) }
            return
        }
        if let live, let values = values(of: header, sentAs: live, by: request, now: now) {
            check.values += values
            return
        }
        if let restored, let live = header.value(in: restored),
            values(of: header, sentAs: live, by: restored, now: now) != nil
        {
            return
        }
        let isFromAPI = !Placeholder.occurs(in: header.value) && flow.holdsValueFromAPI(header.value)
        let kind: Objection.Kind = isFromAPI ? .notReturned : .otherHeader
        check.objections.append(Objection(field: header.spelledField, kind: kind, recorded: header.value, live: live))
    }

    /// The values that a live header has in place of the recorded ones, or nil if it does not fit.
    private func values(of header: ExpectedHeader, sentAs live: Bytes, by request: HTTPRequest, now: Int)
        -> [SentValue]?
    {
        guard !live.isEmpty || header.value.isEmpty else { return nil }
        if header.role == .present { return [] }
        if header.role == .madeUp {
            let needsUUID = Words.kind(of: header.value) == .uuid && RequestHeaders.madeUp.ends(header.name)
            if needsUUID, Words.kind(of: live) != .uuid { return nil }
            return [SentValue(kind: .madeUp, field: header.field, recorded: header.value, live: live)]
        }
        if Placeholder.occurs(in: header.value) { return secrets(in: header, sentAs: live) }
        let recordedParts = ignore.ranges(in: header.value, of: header.field).map(header.value.slice)
        let liveParts = ignore.ranges(in: live, of: header.field).map(live.slice)
        guard live == header.value || hasSameMeaning(header, live, of: request, now: now) else { return nil }
        return zip(recordedParts, liveParts).filter { Timestamp.whole($0.0) == nil }.map { recorded, live in
            SentValue(kind: .madeUp, field: header.field, recorded: recorded, live: live)
        }
    }

    private func hasSameMeaning(_ header: ExpectedHeader, _ live: Bytes, of request: HTTPRequest, now: Int) -> Bool {
        if let payload = Placeholder.unwrapping(header.value) {
            return live.base64Decoded.map { Payload.mismatches(of: payload, with: $0).isEmpty } ?? false
        }
        let times = ClockComparison(recorded: recorded.clock, incoming: request.clock, now: now)
        let meanings = [header.value, times.restoring(live, like: header.value)].map { value in
            Header.meaning(of: ignore.masking(value, of: header.field), named: header.name)
        }
        return meanings[0] == meanings[1]
    }

    private func secrets(in header: ExpectedHeader, sentAs sent: Bytes) -> [SentValue]? {
        var live = sent
        // A scheme is the same in any letter case.
        if let space = header.value.find(.space), space < live.count,
            header.value.slice(0..<space).allSatisfy(\.isWord),
            header.value.slice(0..<space).string.equalsIgnoringCase(live.slice(0..<space).string)
        {
            live = live.applying([Splice(0..<space, with: header.value.slice(0..<space))])
        }
        guard Placeholder.accepts(header.value, live) else { return nil }
        let found = secrets(of: header.value, in: live, at: header.spelledField, isSignature: header.isSignature)
        let hasFurtherScheme = found.contains { value in
            value.live.find(.space).map { RequestHeaders.schemes.contains(value.live.slice(0..<$0).string) } ?? false
        }
        if hasFurtherScheme, header.name.hasSuffix("authorization") { return nil }
        return found.contains(where: \.live.isEmpty) ? nil : found
    }

    private func findAddedHeaders(in request: HTTPRequest, into check: inout RequestCheck) {
        for name in selecting.sorted() {
            guard let live = request.headers.joined(name), !ExpectedHeader.isNeutral(Header(name, live), of: request)
            else {
                continue
            }
            var added: [(field: FieldPath, value: Bytes)] = []
            if name == "cookie" {
                let known = Set(recorded.cookies.map(\.name))
                let cookies = request.cookies.filter {
                    !known.contains($0.name) && HeaderExcuse(forCookie: $0.name) == nil
                }
                added = cookies.map { ($0.field, $0.value) }
            } else if recorded.headers[name] == nil, request.stored.headers[name] != nil {
                let spelled = request.headers.all.first { $0.isNamed(name) }?.name ?? name
                added = [(FieldPath(.request, .header, [.key(spelled)]), Bytes(live))]
            }
            for (field, value) in added where !ignore.coversWithCookies(field) {
                check.objections.append(Objection(field: field, kind: .addedHeader, live: value))
            }
        }
    }

    // MARK: The fields of the match key

    private func addValues(of incoming: MatchKey, for key: MatchKey, into check: inout RequestCheck) {
        for (free, live) in key.freePairs(with: incoming) {
            // OAuth's verifier is hidden too, and PKCE has a check of its own.
            guard let kind = free.kind, !Placeholder.occurs(in: free.value) else { continue }
            check.values.append(SentValue(kind: kind, field: free.field, recorded: free.value, live: live))
        }
        for case (let field, let old?, let new?) in key.termPairs(with: incoming)
        where Placeholder.occurs(in: old.value) {
            let template = old.withClaims ?? old.value
            let live = new.withClaims ?? new.text
            let values = secrets(of: template, in: live, at: field, isSignature: recorded.hasSignature(in: field))
            check.values += values
            // An empty text is what a test sends when CI has no key.
            let isEmpty = new.literal.map(Self.emptyLiterals.contains) == true
            if isEmpty, Placeholder.whole(template) != nil {
                check.objections.append(Objection(field: field, kind: .emptySecret))
            }
            for (placeholder, value) in zip(Placeholder.all(in: template), values) where field.part != .header {
                guard let range = placeholder.claimsRange, let claims = template.slice(range).base64Decoded else {
                    continue
                }
                check.objections += objections(toClaimsOf: value, recorded: claims)
            }
        }
    }

    private func secrets(of template: Bytes, in live: Bytes, at field: FieldPath, isSignature: Bool) -> [SentValue] {
        let fillings = Placeholder.fillings(of: template, in: live) ?? []
        return zip(Placeholder.all(in: template), fillings).map { placeholder, filling in
            let isBound = !isSignature && placeholder.claimsRange == nil
            return SentValue(
                kind: .secret, field: field, recorded: Bytes(placeholder.name), live: filling.value, isBound: isBound)
        }
    }

    /// A JWT that the client has signed is a payload. One that is only its credential may be any value.
    private func objections(toClaimsOf value: SentValue, recorded claims: Bytes) -> [Objection] {
        guard flow.trace(ofPlaceholder: value.recorded.string)?.origin == .client else { return [] }
        let isCredential = value.field.name.map(SecretNames.verdict) ?? .plain != .plain
        guard let sent = Payload.claims(ofJWT: value.live) else {
            return isCredential ? [] : [Objection(field: value.field, kind: .otherClaim)]
        }
        return Payload.mismatches(of: claims, with: sent).compactMap { claim in
            let field = FieldPath(.request, value.field.part, value.field.steps + claim.steps)
            if ignore.covers(field) || isCredential && Self.identityClaims.contains(claim.name ?? "") { return nil }
            return Objection(field: field.part == .body ? field : value.field, kind: .otherClaim)
        }
    }
}
