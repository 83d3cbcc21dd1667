/// Collects the generated values of requests, and gives the narrowest `ignore` rules that cover them.
package struct RuleProposal {
    private struct Finding {
        /// The position of its request in `requests`.
        var request: Int
        let field: FieldPath
        let part: ValuePattern
    }

    /// A rule for all requests is written in place of more than this many rules for single routes.
    private static let routeLimit: Int = 3

    private var requests: [HTTPRequest] = []
    private var findings: [Finding] = []

    package init() {}

    package var isEmpty: Bool { findings.isEmpty }

    /// Adds each mismatch whose two values differ only in generated parts that keep their shape.
    /// - Parameter isAllowed: Is shown each recorded part, and says whether the client can have made it up.
    /// - Returns: The other mismatches.
    package mutating func add(
        _ mismatches: [MatchKey.Mismatch], of request: HTTPRequest, where isAllowed: (Bytes) -> Bool = { _ in true }
    ) -> [MatchKey.Mismatch] {
        requests.append(request)
        var others: [MatchKey.Mismatch] = []
        for mismatch in mismatches {
            if let pattern = Self.generatedPart(in: mismatch, where: isAllowed) {
                findings.append(Finding(request: requests.count - 1, field: mismatch.field, part: pattern))
            } else {
                others.append(mismatch)
            }
        }
        return others
    }

    package mutating func add(_ other: RuleProposal) {
        for var finding in other.findings {
            finding.request += requests.count
            findings.append(finding)
        }
        requests += other.requests
    }

    /// - Parameters:
    ///   - all: The requests that the rules will hold for.
    ///   - namesRequests: Whether a rule names its requests even where no other request has its field.
    package func rules(among all: [HTTPRequest], namesRequests: Bool = true) -> [Rule] {
        let groups = Dictionary(grouping: findings) { Rule(.ignore, $0.field.anyElement, part: $0.part) }
        return groups.sorted { $0.key.description < $1.key.description }.flatMap { general, found -> [Rule] in
            let fields = found.map(\.field).distinct { $0 }
            let affected = found.map(\.request).distinct { $0 }
            // Each element of a list gets its own rule, unless the value is generated in every element.
            let distinctRequests = affected.map { requests[$0] }.distinct { [$0.url.text, $0.body.bytes] }
            let coversAll =
                fields.count > 1
                && distinctRequests.map { Self.places(of: general, in: $0) }.reduce(0, +) <= found.count
            let patterns = patterns(naming: found)
            let isEverywhere =
                !namesRequests
                || patterns.count > Self.routeLimit && all.count { Self.places(of: general, in: $0) > 0 } <= found.count
            let scopes = isEverywhere && general.field?.part != .path ? [nil] : patterns
            return scopes.flatMap { scope in
                let inScope = Set(affected.filter { scope?.matches(requests[$0]) ?? true })
                let own = found.filter { inScope.contains($0.request) }.map(\.field).distinct { $0 }
                return (coversAll ? own.prefix(1).map(\.anyElement) : own).map {
                    Rule(.ignore, $0, part: general.part, where: scope)
                }
            }
        }
    }

    /// Naming a request reads its body, so that is done once for all its findings.
    private func patterns(naming found: [Finding]) -> [RequestPattern?] {
        let places = found.map { (request: $0.request, segments: $0.field.part == .path ? $0.field.indices : []) }
        return places.distinct { [$0.request] + $0.segments }
            .map { RequestPattern(naming: requests[$0.request], anySegments: Set($0.segments)) }.distinct { $0 }
    }

    private static func generatedPart(in mismatch: MatchKey.Mismatch, where isAllowed: (Bytes) -> Bool) -> ValuePattern?
    {
        guard [.path, .query, .header, .body].contains(mismatch.field.part), mismatch.field != FoldedTerms.field,
            let old = mismatch.old,
            let new = mismatch.new,
            (old.literal == nil) == (new.literal == nil), !Placeholder.occurs(in: old.text),
            let parts = GeneratedPart.differing(old.text, new.text)?.map(\.old), !parts.isEmpty,
            parts.allSatisfy({ isAllowed(old.text.slice($0.range)) })
        else { return nil }
        return GeneratedPart.pattern(for: parts, in: old.text)
    }

    /// In how many fields of a request a rule names something.
    private static func places(of rule: Rule, in request: HTTPRequest) -> Int {
        let set = FieldSet([rule], for: request)
        var count = 0
        request.forEachFieldValue { if !set.ranges(in: $0.value, of: $0.field).isEmpty { count += 1 } }
        return count
    }
}
