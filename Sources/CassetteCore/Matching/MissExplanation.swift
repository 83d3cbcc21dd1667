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

    func miss(for request: HTTPRequest) -> Miss {
        let nearest = nearest(to: request)
        let redactor = Redactor(rules: cassettes.rules, named: options.secrets)
        let live = Interaction(request: request.stored, response: nil)
        redactor.learn(live)
        if let nearest {
            redactor.learn(Interaction(request: nearest.interaction.request, response: nil))
            redactor.adopt(from: nearest.interaction, for: live)
        }
        redactor.number()
        let incoming = redactor.redact(live.request)

        var lines = ["No recording answers \(incoming.title)"]
        guard let nearest else {
            lines += cassettes.all.prefix(3).map { "  cassette: \($0.file.path) (it has no interactions)" }
            let advice = cassettes.all.first.map {
                "record it: " + options.advice.recordMissing(into: $0.file.path)
            }
            lines.append("  next: \(advice ?? "add a stub for it, or use a cassette")")
            return Miss(title: incoming.title, description: lines.joined(separator: "\n"))
        }
        let recorded = redactor.redact(nearest.interaction.request)
        let rules = nearest.cassette.matcher.rules
        let differences = MatchKey(recorded, rules: rules).differences(to: MatchKey(incoming, rules: rules))
        lines += ["  cassette: \(nearest.cassette.file.path)", "  nearest: \(recorded.title)"]
        lines += differences.prefix(Self.shownDifferences).map {
            "    \($0.field): recorded \($0.old ?? "nothing"), asked \($0.new ?? "nothing")".printable
        }
        if differences.count > Self.shownDifferences {
            lines.append("    and \(grouped(differences.count - Self.shownDifferences)) more")
        }
        lines.append("  next: " + advice(for: request, nearest: nearest, differences: differences))
        return Miss(title: incoming.title, description: lines.joined(separator: "\n"))
    }

    private func advice(for request: HTTPRequest, nearest: Nearest, differences: [Difference]) -> String {
        let record = options.advice.recordMissing(into: nearest.cassette.file.path)
        let counts = nearest.cassette.matcher.counts(for: request)
        if counts.recorded > 0 {
            let allow = options.advice.rule("repeat", "always")
            return
                "recorded \(counts.recorded), asked \(max(counts.incoming, counts.recorded + 1)). If that is right, \(record), or add \(allow)"
        }
        if differences.isEmpty, nearest.interaction.response?.status == 304, !request.isConditional {
            let next = nearest.interaction.request.isConditional ? "To record this one, \(record)" : "Use a stub for it"
            return "the recorded 304 answers only a conditional request. \(next)"
        }
        let recordedURL = nearest.interaction.request.url
        if options.advice == .commandLine, recordedURL.path != request.url.path, request.url.path != "/",
            recordedURL.path.hasSuffix(request.url.path)
        {
            let base =
                recordedURL.origin
                + recordedURL.path.slice(from: 0, to: recordedURL.path.count - request.url.path.count).string
            return "if the base URL stands for a path, add --target \(base.printable.shellQuoted)"
        }
        let rules = differences.compactMap { ignoreRule(for: $0, in: nearest.interaction.request) }
        guard rules.count == differences.count, case let unique = Set(rules).sorted(), (1...2).contains(unique.count)
        else {
            return "record it: \(record)"
        }
        let flags = unique.map { options.advice.rule("ignore", $0) }.joined(separator: " and ")
        return
            "if \(unique.count == 1 ? "that field changes" : "those fields change") on every run, add \(flags). Otherwise \(record)"
    }

    /// Returns the rule that would ignore a difference. It is nil for the method, the host, a whole body or a word of
    /// the path, because ignoring those would be bad advice.
    private func ignoreRule(for difference: Difference, in recorded: HTTPRequest) -> String? {
        let field = difference.field
        guard field.part == .path else {
            return [.query, .header, .body].contains(field.part) && !field.steps.isEmpty
                ? field.anyElement.description : nil
        }
        guard difference.kind == .changed, difference.old?.utf8.contains(where: \.isDigit) == true,
            case .index(let index)? = field.steps.first
        else { return nil }
        var segments = recorded.url.path.ranges(separatedBy: .slash).map { recorded.url.path.slice($0).string }
        segments[index + 1] = "*"
        return "\(recorded.method) \(segments.joined(separator: "/")) \(field)"
    }

    private func nearest(to request: HTTPRequest) -> Nearest? {
        let route = RequestMatcher.route(of: request)
        let operation = GraphQLOperation(request)?.name
        let all = cassettes.all.flatMap { cassette in
            cassette.matcher.interactions.map { (cassette: cassette, interaction: $0) }
        }
        let sameRoute = all.filter { RequestMatcher.route(of: $0.interaction.request) == route }
        // A cheap comparison of URLs picks the few recordings that are worth comparing field by field.
        let likely = (sameRoute.isEmpty ? all : sameRoute).map {
            (recording: $0, similarity: Self.similarity($0.interaction.request.url, request.url))
        }
        .sorted { $0.similarity > $1.similarity }.prefix(500).map(\.recording)

        var incomingKeys: [ObjectIdentifier: MatchKey] = [:]
        return likely.map { cassette, interaction in
            let incoming = incomingKeys[ObjectIdentifier(cassette)] ?? MatchKey(request, rules: cassette.matcher.rules)
            incomingKeys[ObjectIdentifier(cassette)] = incoming
            let differences = MatchKey(interaction.request, rules: cassette.matcher.rules).differences(to: incoming)
            let isOtherOperation = operation != nil && GraphQLOperation(interaction.request)?.name != operation
            let weights = differences.map { [.method, .origin, .path].contains($0.field.part) ? 5 : 1 }
            return Nearest(
                cassette: cassette, interaction: interaction, distance: weights.reduce(isOtherOperation ? 1000 : 0, +))
        }.min { $0.distance < $1.distance }
    }

    private static func similarity(_ left: HTTPURL, _ right: HTTPURL) -> Int {
        let head: Int = zip(left.target, right.target).prefix { $0 == $1 }.count
        return head + zip(left.target.reversed(), right.target.reversed()).prefix { $0 == $1 }.count
    }
}
