/// Says why a request has no answer, and the one next step that fits.
struct MissExplanation {
    let cassettes: CassetteSet
    let options: RunOptions

    private static let shownDifferences: Int = 10

    private struct Nearest {
        let cassette: OpenCassette
        let interaction: Interaction
        let distance: Int
    }

    func miss(for original: HTTPRequest) -> Miss {
        var linkedValues: [Bytes] = []
        let request = cassettes.all.compactMap { $0.restoring(original, linkedValues: &linkedValues) }.first ?? original
        let nearest = nearest(to: request)
        let builder = SecretSetBuilder(rules: cassettes.rules, named: options.secrets)
        let live = Interaction(request: request.stored, response: nil)
        builder.learn(live)
        if let nearest {
            builder.learn(Interaction(request: nearest.interaction.request, response: nil))
            builder.adopt(from: nearest.interaction, for: live)
        }
        builder.adopt(from: cassettes.placeholderPlaces, for: live)
        let secrets = builder.build()
        let incoming = secrets.redact(live.request)
        let title = secrets.redact(original).title

        var lines = ["No recording answers \(title)"]
        guard let nearest else {
            lines += cassettes.all.prefix(3).map { "  cassette: \($0.file.path.printable) (it has no interactions)" }
            let advice = cassettes.all.first.map { "record it: " + options.advice.recordMissing(into: $0.file.path) }
            lines.append("  next: \(advice?.printable ?? "add a stub for it, or use a cassette")")
            return Miss(title: title, description: lines.joined(separator: "\n"))
        }
        let recorded = secrets.redact(nearest.interaction.request)
        let rules = nearest.cassette.matcher.rules
        let differences = MatchKey(recorded, rules: rules).differences(to: MatchKey(incoming, rules: rules))
        lines += ["  cassette: \(nearest.cassette.file.path.printable)", "  nearest: \(recorded.title)"]
        lines += differences.prefix(Self.shownDifferences).map {
            "    \($0.field): recorded \($0.old ?? "nothing"), asked \($0.new ?? "nothing")".printable
        }
        if differences.count > Self.shownDifferences {
            lines.append("    and \(grouped(differences.count - Self.shownDifferences)) more")
        }
        if let (field, reason) = nearest.cassette.replacedValue(in: original)
            ?? nearest.cassette.objection(to: request, for: nearest.interaction),
            differences.allSatisfy({ $0.field == field })
        {
            lines += [
                "    \(field): \(reason)".printable,
                "  next: the live API would refuse this request, so look for a fault in the client",
            ]
        } else {
            let advice = MissAdvice(cassette: nearest.cassette, recording: nearest.interaction, style: options.advice)
            lines.append("  next: " + advice.text(for: request, shown: (recorded, incoming)).printable)
        }
        return Miss(title: title, description: lines.joined(separator: "\n"))
    }

    private func nearest(to request: HTTPRequest) -> Nearest? {
        let route = Route(of: request)
        let operation = Operation(request)?.name
        let all = cassettes.all.flatMap { cassette in
            zip(cassette.matcher.interactions, cassette.matcher.playedFlags).map {
                (cassette: cassette, interaction: $0, isPlayed: $1)
            }
        }
        let sameRoute = all.filter { Route(of: $0.interaction.request) == route }
        // A cheap comparison of URLs picks the few recordings that are worth comparing field by field.
        let likely = (sameRoute.isEmpty ? all : sameRoute).map {
            (recording: $0, similarity: Self.similarity($0.interaction.request.url, request.url))
        }
        .sorted { $0.similarity > $1.similarity }.prefix(500).map(\.recording)

        var incomingKeys: [ObjectIdentifier: MatchKey] = [:]
        return likely.map { cassette, interaction, isPlayed in
            let incoming = incomingKeys[ObjectIdentifier(cassette)] ?? MatchKey(request, rules: cassette.matcher.rules)
            incomingKeys[ObjectIdentifier(cassette)] = incoming
            let differences = MatchKey(interaction.request, rules: cassette.matcher.rules).differences(to: incoming)
            let isOtherOperation = operation != nil && Operation(interaction.request)?.name != operation
            let weights = differences.map { [.method, .origin, .path].contains($0.field.part) ? 5 : 1 }
            // A recording that the request fits, but that has been played, says less than one that refused it.
            let isUsedUp = isPlayed && differences.isEmpty
            let distance = 2 * weights.reduce(isOtherOperation ? 1000 : 0, +) + (isUsedUp ? 1 : 0)
            return Nearest(cassette: cassette, interaction: interaction, distance: distance)
        }.min { $0.distance < $1.distance }
    }

    private static func similarity(_ left: HTTPURL, _ right: HTTPURL) -> Int {
        let head: Int = zip(left.target, right.target).prefix { $0 == $1 }.count
        return head + zip(left.target.reversed(), right.target.reversed()).prefix { $0 == $1 }.count
    }
}
