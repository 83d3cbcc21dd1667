import CassetteCore

/// A request beside the recording that comes nearest to it, as both may be printed. A client's message is shown and
/// explained in the same way, as the body of a request.
struct NearMiss {
    private typealias Finding = MissAccount.Finding

    /// More findings of one kind than this are only counted.
    private static let shownLimit: Int = 10

    let secrets: SecretSet
    let recorded: HTTPRequest?
    let incoming: HTTPRequest?
    /// The request with its secrets.
    private let request: HTTPRequest?
    private let unredacted: SecretSet

    /// - Parameters:
    ///   - earlier: What the client sent before, whose secrets the request may repeat.
    ///   - unredacted: The secrets that the cassettes themselves still hold.
    init(
        _ request: HTTPRequest?, nearest: Interaction?, after earlier: [HTTPRequest] = [], rules: Rules,
        named: NamedSecrets, unredacted: SecretSet, places: PlaceholderPlaces? = nil
    ) {
        let builder = SecretSetBuilder(rules: rules, named: named)
        let requests = earlier + [request, nearest?.request].compactMap(\.self)
        for each in requests { builder.learn(Interaction(request: each, response: nil)) }
        builder.learn(from: unredacted, in: requests)
        if let nearest { builder.trustPlainFields(of: nearest.request) }
        if let request {
            let live = Interaction(request: request, response: nil)
            if let nearest { builder.adopt(from: nearest, for: live) }
            if let places { builder.adopt(from: places, for: live) }
        }
        let secrets = builder.build()
        self.secrets = secrets
        self.request = request
        self.unredacted = unredacted
        recorded = nearest.map { secrets.redact($0.request) }
        incoming = request.map { secrets.redact($0) }
    }

    /// Whether the recorded body has more secrets than were found in the incoming one. The client may then have sent one
    /// under another name, or in a body that is damaged.
    var hasMisplacedSecret: Bool {
        guard let recorded, let incoming else { return false }
        return Self.secretCount(inBodyOf: incoming) < Self.secretCount(inBodyOf: recorded)
    }

    /// Adds to an account what is wrong, and the next step. The objections decide that step if they leave no difference
    /// unexplained.
    func explain(
        _ differences: [Difference], and objections: [Objection], with advice: MissAdvice, in account: inout MissAccount
    ) {
        guard let request, let recorded, let incoming else { return }
        let (unshown, shown) = separatingPossibleSecrets(in: differences)
        account.findings += Self.limited(shown) { .difference($0) }
        guard unshown.isEmpty else {
            // An advised rule would name those fields, and a key may be the secret too.
            account.findings.append(.unshown(unshown.count))
            account.nextStep = .recordIfClientIsRight(.again(path: advice.cassette.file.path))
            return
        }
        let needsValidator = advice.recording.response?.status == 304 && !request.isConditional
        if let first = objections.first, differences.allSatisfy({ $0.field == first.field }), !needsValidator {
            account.findings += Self.limited(objections, finding)
            account.nextStep = advice.nextStep(for: objections, hiding: secrets)
        } else {
            account.findings += Self.clockFindings(for: differences, of: recorded, rules: advice.cassette.matcher.rules)
            account.nextStep = advice.nextStep(for: request, shown: (recorded, incoming))
        }
    }

    /// A misplaced secret may be in any value of the body that has no field of the recording's to stand in.
    private func separatingPossibleSecrets(in differences: [Difference]) -> (unshown: [Difference], shown: [Difference])
    {
        guard hasMisplacedSecret else { return ([], differences) }
        func mayHoldSecret(_ difference: Difference) -> Bool {
            guard difference.field.part == .body, difference.new != nil else { return false }
            return difference.old == nil || difference.field.steps.isEmpty
        }
        return (differences.filter(mayHoldSecret), differences.filter { !mayHoldSecret($0) })
    }

    private static func secretCount(inBodyOf request: HTTPRequest) -> Int {
        var count = 0
        request.forEachFieldValue(withLiterals: false) { leaf in
            if leaf.field.part == .body, !leaf.holdsDocument, Placeholder.occurs(in: leaf.value) { count += 1 }
        }
        return count
    }

    private static func limited<Item>(_ items: [Item], _ finding: (Item) -> Finding) -> [Finding] {
        var findings = items.prefix(shownLimit).map(finding)
        if items.count > shownLimit { findings.append(.more(items.count - shownLimit)) }
        return findings
    }

    private func finding(for objection: Objection) -> Finding {
        let field = secrets.redact(objection.field)
        switch objection.kind {
        case .otherHeader, .addedHeader, .notReturned:
            let values = Difference(
                field, .changed, old: Self.value(of: field, in: recorded), new: Self.value(of: field, in: incoming))
            return .objection(objection.kind, field, values)
        case .beforeWrite(let title):
            return .objection(.beforeWrite(title: unredacted.redact(text: title)), field, nil)
        default:
            return .objection(objection.kind, field, nil)
        }
    }

    private static func value(of field: FieldPath, in request: HTTPRequest?) -> String? {
        guard let request, let name = field.name else { return nil }
        var value = request.headers.joined(name).map { Bytes($0) }
        if field.part == .cookie { value = request.cookies.first { $0.name == name }?.value }
        guard let value else { return nil }
        return JSONString.quote(Placeholder.withoutClaims(value)).string
    }

    /// Says what the first differing field that was recorded from the client's clock may hold.
    private static func clockFindings(for differences: [Difference], of recorded: HTTPRequest, rules: Rules)
        -> [Finding]
    {
        let key = MatchKey(recorded, rules: rules)
        let fields = key.clockFields.intersection(differences.map(\.field))
        guard let term = key.terms.first(where: { fields.contains($0.field) }) else { return [] }
        let distances = Timestamp.all(in: term.text).compactMap { key.clock[term.text.slice($0.range)] }
        return [.clock(term.field, distances)]
    }
}
