/// The content of one cassette file.
package struct Cassette: Sendable {
    /// The newest format version that can be read. A file is written in the lowest version that holds its content.
    package static let version: Int = 2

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

extension Cassette {
    /// The lowest format version that holds the content, so that older releases can open most files.
    var formatVersion: Int {
        max(rules.all.map(\.formatVersion).max() ?? 1, interactions.contains(where: \.needsVersion2) ? 2 : 1)
    }
}

extension Interaction {
    var needsVersion2: Bool {
        isOpen || !pace.isEmpty || response?.reason != nil || response?.shapes.isEmpty == false
            || request.headers.contains { $0.isLatin1 }
            || response?.headers.contains { $0.isLatin1 } == true
            || response?.body.chunks?.contains { $0.awaited != nil } == true
            || response?.body.chunks != nil && response?.headers.isGRPC == true
            || response?.trailers.all.isEmpty == false || isConversation || !models.isEmpty
    }
}
