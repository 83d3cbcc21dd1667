/// A set of rules, which say what counts in matching, what counts as a change, and what is secret.
package struct Rules: Equatable, Sendable {
    /// The rules by kind, and within a kind in the order that they were added.
    package let all: [Rule]

    /// A rule that is repeated counts once. Of several choices of one kind, the last one wins.
    package init(_ rules: [Rule] = []) {
        all = RuleKind.all.flatMap { kind in
            let ofKind = rules.filter { $0.kind === kind }
            return kind.choices.isEmpty ? ofKind.distinct(by: \.self) : Array(ofKind.suffix(1))
        }
    }

    /// Adds one rule as a user wrote it.
    package mutating func add(_ kind: RuleKind, _ text: String) throws {
        self = Rules(all + [try Rule(kind, parsing: text)])
    }

    package subscript(kind: RuleKind) -> [Rule] { all.isEmpty ? [] : all.filter { $0.kind === kind } }

    /// Whether a rule of that kind applies to the request.
    package func has(_ kind: RuleKind, for request: HTTPRequest) -> Bool {
        !all.isEmpty && all.contains { $0.kind === kind && $0.applies(to: request) }
    }

    /// Whether a rule of that kind decides every request to the host.
    ///
    /// A `block` rule wins over a `passThrough` rule. So no host is passed through whole while one may apply to it.
    package func covers(_ kind: RuleKind, host: String, port: Int) -> Bool {
        if kind === RuleKind.passThrough, blockRule(forHost: host, port: port) != nil { return false }
        return self[kind].contains { $0.pattern?.coversHost(host, port: port) == true }
    }

    /// A `block` rule that may apply to some request to the host.
    package func blockRule(forHost host: String, port: Int) -> Rule? {
        self[.block].first { $0.pattern?.matchesHost(host, port: port) == true }
    }

    /// The rules whose fields play no part in matching.
    package var ignoredInMatching: [Rule] { self[.ignore].filter { !$0.excusesHeaders } + self[.drop] }

    /// The rules that decide what is secret. They are saved in a cassette even if a test gives them in code, so that
    /// the command line hides the same values.
    package var aboutSecrets: Rules { Rules(self[.redact] + self[.proto]) }

    package static func + (left: Rules, right: Rules) -> Rules { Rules(left.all + right.all) }

    /// The rules for showing text from several cassettes at once: what is secret in one of them is hidden.
    package static func strictest(of sets: [Rules]) -> Rules {
        let sum = Rules(sets.flatMap(\.all))
        return Rules(
            sum.all.filter { rule in rule.kind !== RuleKind.keep || sets.allSatisfy { $0.all.contains(rule) } })
    }
}
