/// An index of recordings: by exact key, and by one masked key for each distinct set of placeholder fields.
final class Shelf {
    /// Recordings that no request could tell apart, in recorded order.
    final class Queue {
        struct Traits: Hashable {
            /// The values of the masked fields.
            let templates: [Bytes]
            let port: Int
            let isNotModified: Bool
            var profile: HeaderProfile
        }

        let traits: Traits
        var indices: [Int] = []
        var playedCount: Int = 0
        var askedCount: Int = 0

        init(_ traits: Traits) {
            self.traits = traits
        }

        var next: Int? { playedCount < indices.count ? indices[playedCount] : nil }
    }

    private var groups: [(mask: Set<Field>, queues: [Bytes: [Queue]])] = []

    init(indices: [Int], of interactions: [Interaction], rules: Rules) {
        var groupNumbers: [Set<Field>: Int] = [:]
        var members: [[Bytes: [(index: Int, templates: [Bytes])]]] = []
        for index in indices {
            let terms = RequestTerms(interactions[index].request, rules: rules)
            let mask = terms.placeholderFields
            let number = groupNumbers[mask] ?? groups.count
            if number == groups.count {
                groupNumbers[mask] = number
                groups.append((mask, [:]))
                members.append([:])
            }
            members[number][terms.key(masking: mask), default: []].append((index, terms.values(of: mask)))
        }
        for number in groups.indices {
            groups[number].queues = members[number].mapValues { Self.queues(for: $0, of: interactions, rules: rules) }
        }
    }

    /// The queues whose recordings match, and how many placeholders each needed to stand for another value.
    func queues(matching terms: RequestTerms, plainValues: Bool) -> [(queue: Queue, wildcards: Int)] {
        groups.flatMap { mask, queues -> [(queue: Queue, wildcards: Int)] in
            guard let candidates = queues[terms.key(masking: mask)] else { return [] }
            let values = terms.values(of: mask)
            return candidates.compactMap { queue in
                let open = zip(queue.traits.templates, values).filter { $0 != $1 }
                return open.allSatisfy { Placeholder.accepts($0, $1, plainValues: plainValues) }
                    ? (queue, open.count) : nil
            }
        }
    }

    private static func queues(
        for members: [(index: Int, templates: [Bytes])], of interactions: [Interaction], rules: Rules
    ) -> [Queue] {
        var byTraits: [Queue.Traits: Queue] = [:]
        var queues: [Queue] = []
        for (index, templates) in members {
            let request = interactions[index].request
            let traits = Queue.Traits(
                templates: templates, port: request.url.port,
                isNotModified: interactions[index].response?.status == 304,
                profile: members.count > 1 ? HeaderProfile(request, rules: rules) : HeaderProfile())
            let queue = byTraits[traits] ?? Queue(traits)
            if queue.indices.isEmpty {
                if members.count > 1 { byTraits[traits] = queue }
                queues.append(queue)
            }
            queue.indices.append(index)
        }
        return queues
    }
}
