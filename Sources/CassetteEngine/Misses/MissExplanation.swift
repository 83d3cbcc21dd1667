import CassetteCore

/// Finds the recording that comes nearest to a request which has no answer, and says why it does not fit.
struct MissExplanation {
    let cassettes: CassetteSet
    let options: RunOptions

    /// Only so many of the recordings with the most similar URLs are compared field by field.
    private static let comparedLimit: Int = 500
    /// Another method, origin or path makes a recording as distant as so many other fields do.
    private static let routeWeight: Int = 5
    /// One field of the match key makes a recording more distant than all its headers do.
    private static let fieldWeight: Int = 100
    /// A recording of another operation is nearest only if there is no other.
    private static let operationWeight: Int = 1000

    /// If no cassette has an interaction, so many of them are named.
    private static let namedEmptyCassettes: Int = 3

    private struct Nearest {
        let cassette: OpenCassette
        let interaction: Interaction
        let objections: [Objection]
        let distance: Int
    }

    func account(of original: HTTPRequest) -> MissAccount {
        var linkedValues: [Bytes] = []
        let request = cassettes.all.compactMap { $0.restoring(original, linkedValues: &linkedValues) }.first ?? original
        let nearest = nearest(to: request, sentAs: original)
        let shown = NearMiss(
            request.stored, nearest: nearest?.interaction, rules: cassettes.rules, named: options.secrets,
            unredacted: cassettes.unredactedSecrets.value, places: cassettes.placeholderPlaces)
        let named = nearest.map { [$0.cassette] } ?? Array(cassettes.all.prefix(Self.namedEmptyCassettes))
        var account = MissAccount(
            request: shown.secrets.redact(original), subject: .request(nearest: shown.recorded),
            cassettePaths: named.map(\.file.path), nextStep: .stubOrUseCassette)
        if let first = named.first { account.nextStep = .record(.missing(path: first.file.path)) }

        guard let nearest, let recorded = shown.recorded, let incoming = shown.incoming else { return account }
        let rules = nearest.cassette.matcher.rules
        let differences = MatchKey(recorded, rules: rules).differences(
            to: MatchKey(incoming, rules: rules), now: options.clock())
        let advice = MissAdvice(cassette: nearest.cassette, recording: nearest.interaction)
        shown.explain(differences, and: nearest.objections, with: advice, in: &account)
        return account
    }

    private func nearest(to request: HTTPRequest, sentAs original: HTTPRequest) -> Nearest? {
        let route = Route(of: request)
        let operation = Operation(request)?.name
        let all = cassettes.all.flatMap { cassette in
            cassette.matcher.playedFlags.enumerated().map { index, isPlayed in
                (
                    cassette: cassette, index: index, interaction: cassette.matcher.interactions[index],
                    isPlayed: isPlayed
                )
            }
        }
        let sameRoute = all.filter { Route(of: $0.interaction.request) == route }
        // A cheap comparison of URLs picks the few recordings that are worth comparing field by field.
        let likely = (sameRoute.isEmpty ? all : sameRoute).map {
            (recording: $0, similarity: Self.similarity($0.interaction.request.url, request.url))
        }
        .sorted { $0.similarity > $1.similarity }.prefix(Self.comparedLimit).map(\.recording)
        var incomingKeys: [ObjectIdentifier: MatchKey] = [:]
        return likely.map { cassette, index, interaction, isPlayed in
            let incoming = incomingKeys[ObjectIdentifier(cassette)] ?? MatchKey(request, rules: cassette.matcher.rules)
            incomingKeys[ObjectIdentifier(cassette)] = incoming
            let key = MatchKey(interaction.request, rules: cassette.matcher.rules)
            let differences = key.mismatches(with: incoming, now: options.clock())
            let objections = differences.count > 1 ? [] : cassette.check(original, against: index).objections
            let isOtherOperation = operation != nil && Operation(interaction.request)?.name != operation
            let weights = differences.map { [.method, .origin, .path].contains($0.field.part) ? Self.routeWeight : 1 }
            var distance = Self.fieldWeight * weights.reduce(isOtherOperation ? Self.operationWeight : 0, +)
            if differences.isEmpty {
                // A recording that has been played says less than one that is still waiting for its request.
                distance += min(objections.count, Self.fieldWeight / 2 - 1) + (isPlayed ? Self.fieldWeight / 2 : 0)
            }
            return Nearest(cassette: cassette, interaction: interaction, objections: objections, distance: distance)
        }.min { $0.distance < $1.distance }
    }

    private static func similarity(_ left: HTTPURL, _ right: HTTPURL) -> Int {
        let head: Int = zip(left.target, right.target).prefix { $0 == $1 }.count
        return head + zip(left.target.reversed(), right.target.reversed()).prefix { $0 == $1 }.count
    }
}
