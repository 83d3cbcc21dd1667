/// What one cassette has told its client so far, and so what it expects of the client's later requests.
struct Conversation {
    var bindings: Bindings = Bindings()
    /// The unsafe requests that have been played, as an event names the one that it waits for.
    var playedWrites: Set<AwaitedRequest> = []
    /// The placeholders that replay has handed out.
    var issuedCredentials: Set<String> = []
    /// The PKCE challenges that the client has sent.
    private var challenges: Set<Bytes> = []

    /// Whether any request that matches a recording may have it.
    var hasNoDemands: Bool { issuedCredentials.isEmpty && challenges.isEmpty }

    mutating func noteChallenge(in request: HTTPRequest) {
        guard request.url.queryRange != nil || !request.body.isEmpty else { return }
        if let challenge = request.parameter("code_challenge"), challenges.count < 10_000 {
            challenges.insert(challenge)
        }
    }

    /// Why the live API would refuse a request that otherwise matches this recording, or nil if it would not.
    func objection(to request: HTTPRequest, for recording: Interaction, rules: Rules) -> (
        field: FieldPath, reason: String
    )? {
        if !challenges.isEmpty, let verifier = request.parameter("code_verifier"),
            recording.response?.status ?? 0 < 400,
            !challenges.contains(verifier), !challenges.contains(Digest.sha256.of(verifier).base64URLEncoded),
            case let field = FieldPath(.request, .body, [.key("code_verifier")]),
            !FieldSet(rules[.ignore], for: request).covers(field)
        {
            return (field, "it does not belong to a code_challenge that the client has sent")
        }
        guard recording.request.placeholderNames.contains(where: issuedCredentials.contains) else { return nil }
        let ignore = FieldSet(rules[.ignore], for: request)
        var carried: [FieldPath: [String]] = [:]
        var carriedAlone: Set<String> = []
        request.forEachFieldValue(withLiterals: false) { leaf in
            if Placeholder.occurs(in: leaf.raw) {
                let names = Placeholder.all(in: leaf.value).map(\.name)
                carried[leaf.field.folded.anyElement, default: []] += names
                if Placeholder.whole(leaf.value) != nil { carriedAlone.formUnion(names) }
            }
        }
        var found: (field: FieldPath, reason: String)?
        recording.request.forEachFieldValue(withLiterals: false) { leaf in
            // A tracker's or a load balancer's cookie is redacted too, but no API insists on it.
            guard found == nil, Placeholder.occurs(in: leaf.raw), !ignore.coversWithCookies(leaf.field),
                leaf.field.part != .cookie || SecretNames.isSessionCookie(leaf.field.name ?? "")
            else { return }
            let sent = carried[leaf.field.folded.anyElement] ?? []
            let issued = Placeholder.all(in: leaf.value).map(\.name).filter(issuedCredentials.contains)
            if let name = issued.first(where: { !sent.contains($0) }) {
                found = (leaf.field, "it must carry \(Placeholder.text(name)), which an earlier response handed out")
            } else if let name = issued.first, Placeholder.whole(leaf.value) != nil,
                !carriedAlone.contains(name)
                    || request.scheme(in: leaf.field) != recording.request.scheme(in: leaf.field)
            {
                found = (leaf.field, "it has other text around \(Placeholder.text(name)) than the recording has")
            }
        }
        return found
    }
}

extension HTTPRequest {
    /// The word before the credential in a header, such as `bearer`.
    fileprivate func scheme(in field: FieldPath) -> String? {
        guard field.part == .header, let name = field.name else { return nil }
        return headers[name]?.cut(at: .space)?.before.lowercased()
    }
}
