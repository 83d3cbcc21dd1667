import CassetteCore

/// What one cassette has told its client so far, and so what it expects of the client's later requests.
struct Conversation {
    var bindings: Bindings = Bindings()
    /// The unsafe requests that have been played, as an event names the one that it waits for.
    var playedWrites: Set<AwaitedRequest> = []
    /// The routes of the unsafe requests that a stub or a rule has answered.
    var stubbedRoutes: Set<Route> = []
    /// The placeholders that replay has handed out.
    var issuedCredentials: Set<String> = []
    /// The PKCE challenges that the client has sent.
    private var challenges: Set<Bytes> = []

    /// A client may begin logins without end, and only the first ones are checked.
    private static let mostChallenges: Int = 10_000

    static func challenge(in request: HTTPRequest) -> Bytes? {
        guard request.url.queryRange != nil || !request.body.isEmpty else { return nil }
        return request.parameter(PKCE.challengeName)
    }

    mutating func note(challenge: Bytes) {
        if challenges.count < Self.mostChallenges { challenges.insert(challenge) }
    }

    /// Why the live API would refuse a request because of its PKCE verifier, or nil if it would not.
    func objection(toVerifierOf request: HTTPRequest, for recording: Interaction, rules: Rules) -> Objection? {
        guard !challenges.isEmpty, let verifier = request.parameter(PKCE.verifierName),
            recording.response?.status ?? 0 < 400, !challenges.contains(verifier),
            !challenges.contains(PKCE.challenge(for: verifier))
        else { return nil }
        let field = FieldPath(.request, .body, [.key(PKCE.verifierName)])
        return FieldSet(rules[.ignore], for: request).covers(field)
            ? nil : Objection(field: field, kind: .otherVerifier)
    }

    /// Holds a request to the tokens that replay has handed out.
    /// - Parameter isKnown: Whether a live value is the very one that a placeholder hides.
    func demandIssuedTokens(in check: inout RequestCheck, isKnown: (SentValue) -> Bool) {
        guard !issuedCredentials.isEmpty else { return }
        for (position, objection) in check.objections.enumerated() {
            let names = Placeholder.all(in: objection.recorded ?? "").map(\.name)
            guard let name = names.first(where: issuedCredentials.contains) else { continue }
            check.objections[position].kind = Self.fault(of: objection.live, inPlaceOf: name)
        }
        for value in check.values where value.kind == .secret && issuedCredentials.contains(value.recorded.string) {
            let name = value.recorded.string
            guard Placeholder.whole(value.live)?.name != name, !isKnown(value) else { continue }
            check.objections.append(Objection(field: value.field, kind: Self.fault(of: value.live, inPlaceOf: name)))
        }
    }

    private static func fault(of live: Bytes?, inPlaceOf name: String) -> Objection.Kind {
        let isCarried = Placeholder.all(in: live ?? "").contains { $0.name == name }
        return isCarried ? .tokenAltered(name) : .tokenMissing(name)
    }
}

extension RequestCheck {
    /// The values that are the client's own. A placeholder that it sends back stands for itself.
    var ownValues: [SentValue] {
        func isOwn(_ value: SentValue) -> Bool { value.kind != .secret || !Placeholder.occurs(in: value.live) }
        // Most requests have one credential, and a filter is slow in a debug build.
        if values.count == 1, isOwn(values[0]) { return values }
        return values.filter(isOwn)
    }

    /// Objects if the request's values do not repeat and differ as the recorded ones do.
    mutating func demandConsistency(with sent: Bindings, isRepeat: Bool) {
        guard !values.isEmpty, let (value, conflict) = sent.firstConflict(among: ownValues, isRepeat: isRepeat) else {
            return
        }
        switch conflict {
        case .differs(let field): objections.append(Objection(field: value.field, kind: .notRepeated(field)))
        case .repeats:
            objections.append(Objection(field: value.field, kind: .repeated(isSecret: value.kind == .secret)))
        }
    }
}
