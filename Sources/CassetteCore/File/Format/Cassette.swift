/// The content of one cassette file.
package struct Cassette: Sendable {
    /// The format version that is written. Every earlier one can be read too.
    package static let version: Int = 3

    /// The rules in the file itself. `RuleFile` finds the ones it inherits.
    package var rules: Rules
    package var interactions: [Interaction]
    /// The indentation and line ends of the file it was read from, which a rewrite keeps.
    var layout: JSONLayout = .standard

    package init(rules: Rules = Rules(), interactions: [Interaction] = []) {
        self.rules = rules
        self.interactions = interactions
    }

    /// A copy whose rules name their files as seen from this path.
    func placed(at path: String) -> Cassette {
        var copy = self
        copy.rules = rules.relative(to: Paths.folder(of: path))
        return copy
    }

    /// A copy that forgets its original text, so that it is written again in the standard layout.
    package var reformatted: Cassette {
        var fresh = Cassette(rules: rules, interactions: interactions)
        for index in fresh.interactions.indices { fresh.interactions[index].source = nil }
        return fresh
    }
}
