import CassetteCore

/// A request beside the recording that comes nearest to it, as both may be printed. A client's message is shown in the
/// same way, as the body of a request.
struct NearMiss {
    /// More differences than this are only counted.
    private static let shownDifferenceLimit: Int = 10

    let secrets: SecretSet
    let recorded: HTTPRequest?
    let incoming: HTTPRequest?

    /// - Parameter earlier: What the client sent before, whose secrets the request may repeat.
    init(
        _ request: HTTPRequest?, nearest: Interaction?, after earlier: [HTTPRequest] = [], rules: Rules,
        named: NamedSecrets, places: PlaceholderPlaces? = nil
    ) {
        let builder = SecretSetBuilder(rules: rules, named: named)
        for each in earlier + [request, nearest?.request].compactMap(\.self) {
            builder.learn(Interaction(request: each, response: nil))
        }
        if let nearest { builder.trustPlainFields(of: nearest.request) }
        if let request {
            let live = Interaction(request: request, response: nil)
            if let nearest { builder.adopt(from: nearest, for: live) }
            if let places { builder.adopt(from: places, for: live) }
        }
        let secrets = builder.build()
        self.secrets = secrets
        recorded = nearest.map { secrets.redact($0.request) }
        incoming = request.map { secrets.redact($0) }
    }

    static func lines(for differences: [Difference]) -> [String] {
        lines(for: differences) { difference in
            "    \(difference.field): recorded \(difference.old ?? "nothing"), asked \(difference.new ?? "nothing")"
                .printable
        }
    }

    /// A line for each of the first few items, and one that counts the rest.
    static func lines<Item>(for items: [Item], line: (Item) -> String) -> [String] {
        var lines = items.prefix(shownDifferenceLimit).map(line)
        if items.count > shownDifferenceLimit {
            lines.append("    and \(grouped(items.count - shownDifferenceLimit)) more")
        }
        return lines
    }
}
