import CassetteCore

/// Says why a request has no answer, and the one next step that fits.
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

    private struct Nearest {
        let cassette: OpenCassette
        let interaction: Interaction
        let objections: [Objection]
        let distance: Int
    }

    func miss(for original: HTTPRequest) -> Miss {
        var linkedValues: [Bytes] = []
        let request = cassettes.all.compactMap { $0.restoring(original, linkedValues: &linkedValues) }.first ?? original
        let nearest = nearest(to: request, sentAs: original)
        let shown = NearMiss(
            request.stored, nearest: nearest?.interaction, rules: cassettes.rules, named: options.secrets,
            places: cassettes.placeholderPlaces)
        let title = shown.secrets.redact(original).title

        var lines = ["No recording answers \(title)"]
        guard let nearest, let recorded = shown.recorded, let incoming = shown.incoming else {
            lines += cassettes.all.prefix(3).map { "  cassette: \($0.file.path.printable) (it has no interactions)" }
            let advice = cassettes.all.first.map { "record it: " + options.advice.recordMissing(into: $0.file.path) }
            lines.append("  next: \(advice?.printable ?? "add a stub for it, or use a cassette")")
            return Miss(title: title, description: lines.joined(separator: "\n"))
        }

        let rules = nearest.cassette.matcher.rules
        let differences = MatchKey(recorded, rules: rules).differences(
            to: MatchKey(incoming, rules: rules), now: options.clock())
        lines += ["  cassette: \(nearest.cassette.file.path.printable)", "  nearest: \(recorded.title)"]
        lines += NearMiss.lines(for: differences)
        let explainsAll =
            nearest.objections.first.map { first in differences.allSatisfy { $0.field == first.field } } ?? false
        let advice = MissAdvice(cassette: nearest.cassette, recording: nearest.interaction, style: options.advice)
        let needsValidator = nearest.interaction.response?.status == 304 && !request.isConditional
        if explainsAll, !needsValidator {
            lines += shown.lines(for: nearest.objections)
            lines.append("  next: " + advice.text(for: nearest.objections, hiding: shown.secrets).printable)
        } else {
            lines += clockLines(for: differences, of: recorded, rules: rules)
            lines.append("  next: " + advice.text(for: request, shown: (recorded, incoming)).printable)
        }
        return Miss(title: title, description: lines.joined(separator: "\n"))
    }

    /// Says what a differing field may hold, if it was recorded from the client's clock.
    private func clockLines(for differences: [Difference], of recorded: HTTPRequest, rules: Rules) -> [String] {
        let key = MatchKey(recorded, rules: rules)
        let fields = key.clockFields.intersection(differences.map(\.field))
        return key.terms.filter { fields.contains($0.field) }.prefix(1).map { term in
            let distances = Timestamp.all(in: term.text).compactMap {
                key.clock[term.text.slice($0.range)]?.description
            }
            return "    \(term.field) is read from the clock, and must be: \(distances.joined(separator: ", "))"
                .printable
        }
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
