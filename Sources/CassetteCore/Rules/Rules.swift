/// What counts in matching, as a change, and as a secret.
package struct Rules: Equatable, Sendable {
    /// The raw values are the keys in a file.
    package enum Name: String, CaseIterable, Sendable {
        case ignore, watch, redact, keep, maps, optional, passThrough, block, `repeat`
    }

    /// Whether the last answer to a request may play again.
    package enum Repeat: String, CaseIterable, Sendable {
        case safe, always, never
    }

    package var ignore: [FieldRule] = []
    package var watch: [FieldRule] = []
    package var redact: [FieldRule] = []
    package var keep: [FieldRule] = []
    package var maps: [FieldRule] = []
    package var optional: [FieldRule] = []
    package var passThrough: [RequestPattern] = []
    package var block: [RequestPattern] = []
    package var repeats: Repeat?

    package init() {}

    /// Adds one rule as a user wrote it. A rule that is already there is not added again.
    package mutating func add(_ name: Name, _ text: String) throws {
        var rule = Rules()
        switch name {
        case .ignore: rule.ignore = [try FieldRule(parsing: text)]
        case .watch: rule.watch = [try Self.watched(text)]
        case .redact: rule.redact = [try FieldRule(parsing: text)]
        case .keep: rule.keep = [try FieldRule(parsing: text)]
        case .maps: rule.maps = [try FieldRule(parsing: text)]
        case .optional: rule.optional = [try FieldRule(parsing: text)]
        case .passThrough: rule.passThrough = [try RequestPattern(parsing: text)]
        case .block: rule.block = [try RequestPattern(parsing: text)]
        case .repeat:
            rule.repeats = Repeat(rawValue: text.trimmed.lowercased())
            guard rule.repeats != nil else {
                throw CassetteError(.badInput, "repeat is safe, always or never, not '\(text.printable)'")
            }
        }
        self = self + rule
    }

    /// The rules of one name, as they are written in a file.
    package subscript(name: Name) -> [String] {
        switch name {
        case .ignore: ignore.map(\.description)
        case .watch: watch.map(\.description)
        case .redact: redact.map(\.description)
        case .keep: keep.map(\.description)
        case .maps: maps.map(\.description)
        case .optional: optional.map(\.description)
        case .passThrough: passThrough.map(\.description)
        case .block: block.map(\.description)
        case .repeat: repeats.map { [$0.rawValue] } ?? []
        }
    }

    /// Lists add up, and the right side's `repeat` wins.
    package static func + (left: Rules, right: Rules) -> Rules {
        var sum = left
        func unite<Rule: Equatable>(_ list: WritableKeyPath<Rules, [Rule]>) {
            for rule in right[keyPath: list] where !sum[keyPath: list].contains(rule) {
                sum[keyPath: list].append(rule)
            }
        }
        for list in [\Rules.ignore, \.watch, \.redact, \.keep, \.maps, \.optional] { unite(list) }
        for list in [\Rules.passThrough, \.block] { unite(list) }
        sum.repeats = right.repeats ?? left.repeats
        return sum
    }

    private static func watched(_ text: String) throws -> FieldRule {
        guard !text.isToken || text.includes(".") else {
            let fields = "request.header.\(text) or response.header.\(text)"
            throw CassetteError(.badInput, "watch needs to know the side: write \(fields)")
        }
        let rule = try FieldRule(parsing: text)
        guard rule.field.part == .header else {
            throw CassetteError(.badInput, "watch takes a header, as in request.header.X-Tenant, not \(rule.field)")
        }
        return rule
    }
}
