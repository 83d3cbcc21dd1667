import CassetteCore

/// The recorded conversations that open in the same way, so that only their messages tell them apart.
final class ConversationGroup: Sendable {
    private struct Opening: Hashable {
        let port: Int
        let placeholders: Set<String>
        let key: Bytes
    }

    /// A message of the client's, and how many came before it.
    private struct Step: Hashable {
        let position: Int
        let key: Bytes

        init(_ message: Message, at position: Int, matcher: MessageMatcher) {
            self.position = position
            key = MatchKey(message.asRequest(in: matcher.opening), rules: matcher.rules(for: message)).bytes()
        }
    }

    let indices: [Int]
    private let matcher: MessageMatcher
    private let indicesByStep: Lazy<[Step: [Int]]>

    private init(_ indices: [Int], of interactions: [Interaction], rules: Rules) {
        let matcher = MessageMatcher(interactions[indices[0]].request, rules: rules)
        self.indices = indices
        self.matcher = matcher
        indicesByStep = Lazy {
            var found: [Step: [Int]] = [:]
            for index in indices {
                for (position, message) in interactions[index].request.messages.enumerated() {
                    found[Step(message, at: position, matcher: matcher), default: []].append(index)
                }
            }
            return found
        }
    }

    /// The group of each of these recordings, by its index.
    static func all(among indices: [Int], of interactions: [Interaction], rules: Rules) -> [Int: ConversationGroup] {
        let byOpening = Dictionary(grouping: indices) { index in
            let request = interactions[index].request
            return Opening(
                port: request.url.port, placeholders: request.opening.placeholderNames,
                key: MatchKey(request, rules: rules).bytes())
        }
        var groups: [Int: ConversationGroup] = [:]
        for members in byOpening.values {
            let group = ConversationGroup(members, of: interactions, rules: rules)
            for index in members { groups[index] = group }
        }
        return groups
    }

    /// The recordings that have this very message at that position. One with a placeholder or a clock value in its
    /// place is not among them.
    func indices(with message: Message, at position: Int) -> [Int] {
        indicesByStep.value[Step(message, at: position, matcher: matcher)] ?? []
    }
}

extension OpenCassette {
    /// The conversations that open as the one at an index does. It is nil if that one is not played in this run.
    func conversationGroup(of index: Int) -> ConversationGroup? {
        if let known = state.withLock({ $0.conversationGroups[index] }) { return known }
        let onRoute = calls(onRouteOf: matcher.interactions[index].request).conversations
        let groups = ConversationGroup.all(among: onRoute, of: matcher.interactions, rules: matcher.rules)
        state.withLock { $0.conversationGroups.merge(groups) { known, _ in known } }
        return groups[index]
    }
}
