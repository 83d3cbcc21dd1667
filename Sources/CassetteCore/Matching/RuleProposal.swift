/// Collects the generated values of requests, and gives the narrowest `ignore` rules that cover them.
struct RuleProposal {
    private struct Finding {
        let request: HTTPRequest
        let field: FieldPath
        let part: ValuePattern
    }

    /// A rule for all requests is written in place of more than this many rules for single routes.
    private static let routeLimit: Int = 3

    private var findings: [Finding] = []

    var isEmpty: Bool { findings.isEmpty }

    mutating func add(_ part: ValuePattern, in field: FieldPath, of request: HTTPRequest) {
        findings.append(Finding(request: request, field: field, part: part))
    }

    /// Adds a mismatch if its two values differ only in generated parts that keep their shape.
    /// - Parameter isAllowed: Is shown each recorded part, and says whether the client can have made it up.
    /// - Returns: Whether it was added.
    mutating func add(
        _ mismatch: MatchKey.Mismatch, of request: HTTPRequest, where isAllowed: (Bytes) -> Bool = { _ in true }
    ) -> Bool {
        guard [.path, .query, .header, .body].contains(mismatch.field.part), let old = mismatch.old,
            let new = mismatch.new,
            (old.literal == nil) == (new.literal == nil), !Placeholder.occurs(in: old.text),
            let parts = GeneratedPart.differing(old.text, new.text)?.map(\.old), !parts.isEmpty,
            parts.allSatisfy({ isAllowed(old.text.slice($0.range)) }),
            let pattern = GeneratedPart.pattern(for: parts, in: old.text)
        else { return false }
        add(pattern, in: mismatch.field, of: request)
        return true
    }

    mutating func add(_ other: RuleProposal) { findings += other.findings }

    /// - Parameters:
    ///   - requests: All that the rules will hold for.
    ///   - namesRequests: Whether a rule names its requests even where no other request has its field.
    func rules(among requests: [HTTPRequest], namesRequests: Bool = true) -> [Rule] {
        let groups = Dictionary(grouping: findings) { Rule(.ignore, $0.field.anyElement, part: $0.part) }
        return groups.sorted { $0.key.description < $1.key.description }.flatMap { general, found -> [Rule] in
            let fields = found.map(\.field).distinct { $0 }
            // Each element of a list gets its own rule, unless the value is generated in every element.
            let affected = found.map(\.request).distinct(by: { [$0.url.text, $0.body.bytes] })
            let coversAll =
                fields.count > 1 && affected.map { Self.places(of: general, in: $0) }.reduce(0, +) <= found.count
            let patterns = found.map {
                RequestPattern(naming: $0.request, anySegments: Set($0.field.part == .path ? $0.field.indices : []))
            }.distinct { $0 }
            let isEverywhere =
                !namesRequests
                || patterns.count > Self.routeLimit
                    && requests.count { Self.places(of: general, in: $0) > 0 } <= found.count
            let scopes = isEverywhere && general.field?.part != .path ? [nil] : patterns
            return scopes.flatMap { scope in
                let own = found.filter { scope?.matches($0.request) ?? true }.map(\.field).distinct { $0 }
                return (coversAll ? [own[0].anyElement] : own).map {
                    Rule(.ignore, $0, part: general.part, where: scope)
                }
            }
        }
    }

    /// In how many fields of a request a rule names something.
    private static func places(of rule: Rule, in request: HTTPRequest) -> Int {
        let set = FieldSet([rule], for: request)
        var count = 0
        request.forEachFieldValue { if !set.ranges(in: $0.value, of: $0.field).isEmpty { count += 1 } }
        return count
    }
}
