/// What a recording asks of a request beyond its match key: its headers, and the values that are bound.
package final class ExpectedRequest: Sendable {
    private let headers: ExpectedHeaders
    /// The names of the headers that are known to choose the answer, in lower case.
    private let selecting: Set<String>
    private let recorded: HTTPRequest
    private let flow: ValueFlow
    private let rules: Rules
    private let ignore: FieldSet
    /// It is nil unless the key holds a placeholder or a value that is bound.
    private let key: MatchKey?
    /// Whether it is the same for every recording with these headers that has nothing else.
    let dependsOnlyOnHeaders: Bool

    private static let emptyLiterals: Set<Bytes> = ["null", "false", "{}", "[]"]

    package convenience init(_ recorded: HTTPRequest, selecting: Set<String>, flow: ValueFlow, rules: Rules) {
        let headers = ExpectedHeaders(recorded, selecting: selecting, flow: flow, rules: rules)
        self.init(recorded, headers: headers, selecting: selecting, flow: flow, rules: rules)
    }

    init(_ recorded: HTTPRequest, headers: ExpectedHeaders, selecting: Set<String>, flow: ValueFlow, rules: Rules) {
        self.recorded = recorded
        self.selecting = selecting
        self.flow = flow
        self.rules = rules
        ignore = FieldSet(rules[.ignore] + rules[.drop], for: recorded)
        self.headers = headers
        dependsOnlyOnHeaders =
            Self.hasOnlyHeaders(recorded) && MatchKey.isBare(recorded, rules: rules) && ignore.isEmpty
        let key = dependsOnlyOnHeaders ? MatchKey() : MatchKey(recorded, rules: rules)
        let hasValues = !key.placeholderFields.isEmpty || key.freeValues.contains { $0.kind != nil }
        self.key = hasValues ? key : nil
    }

    /// Whether neither the URL nor the body can hold a value that is bound.
    static func hasOnlyHeaders(_ recorded: HTTPRequest) -> Bool {
        recorded.body.isEmpty && recorded.url.queryRange == nil && !Placeholder.occurs(in: recorded.url.text)
    }

    /// - Parameter restored: The request with recorded values in place of those that earlier requests have bound.
    package func check(_ request: HTTPRequest, restored: HTTPRequest?, now: Int) -> RequestCheck {
        var check = headers.check(request, restored: restored, now: now)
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
            let values = SentValue.secrets(
                of: template, in: live, at: field, isSignature: recorded.hasSignature(in: field))
            check.values += values
            // An empty text is what a test sends when CI has no key.
            let isEmpty = new.literal.map(Self.emptyLiterals.contains) == true
            if isEmpty, Placeholder.whole(template) != nil {
                check.objections.append(Objection(field: field, kind: .emptySecret))
            }
            // An equal text has equal claims, even if it is too damaged for them to be read.
            if field.part == .header || live == template { continue }
            for (placeholder, value) in zip(Placeholder.all(in: template), values) {
                guard let range = placeholder.claimsRange, let claims = template.slice(range).base64Decoded else {
                    continue
                }
                check.objections += objections(toClaimsOf: value, recorded: claims)
            }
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
            if ignore.covers(field) || isCredential && RequestFields.identityClaims.contains(claim.name ?? "") {
                return nil
            }
            return Objection(field: field.part == .body ? field : value.field, kind: .otherClaim)
        }
    }
}

extension SentValue {
    /// What a live text has in the place of each placeholder of a recorded one.
    static func secrets(of template: Bytes, in live: Bytes, at field: FieldPath, isSignature: Bool) -> [SentValue] {
        let fillings = Placeholder.fillings(of: template, in: live) ?? []
        return zip(Placeholder.all(in: template), fillings).map { placeholder, filling in
            let isBound = !isSignature && placeholder.claimsRange == nil
            return SentValue(
                kind: .secret, field: field, recorded: Bytes(placeholder.name), live: filling.value, isBound: isBound)
        }
    }
}
