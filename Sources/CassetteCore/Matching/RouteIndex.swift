/// An index of the recordings of one route. A placeholder matches any value, so recordings are grouped by the fields
/// that hold placeholders, and each group is looked up with those fields masked.
final class RouteIndex {
    /// Recordings that no request could tell apart, in recorded order.
    final class RecordingQueue {
        struct Traits: Hashable {
            let port: Int
            let isNotModified: Bool
            /// It is nil if no other recording has the same key, because there is then no tie to break.
            let headers: TieBreakHeaders?

            init(_ interaction: Interaction, headers: TieBreakHeaders?) {
                port = interaction.request.url.port
                isNotModified = interaction.response?.status == 304
                self.headers = headers
            }
        }

        let traits: Traits
        var indices: [Int] = []
        var playedCount: Int = 0
        var requestCount: Int = 0

        init(_ traits: Traits) {
            self.traits = traits
        }

        var next: Int? { playedCount < indices.count ? indices[playedCount] : nil }
    }

    /// A queue whose recordings match a request.
    struct Match {
        let queue: RecordingQueue
        /// A lower rank is a better fit. It starts as the number of placeholders that stood for another value.
        var rank: Int
    }

    /// The recordings that share one masked key, with the values of their masked fields.
    private typealias Entries = [(templates: [Bytes], queue: RecordingQueue)]

    private let indices: [Int]
    private let interactions: [Interaction]
    private let rules: Rules
    /// The queue of a route that has only one recording. A request that is spelled like it needs no index.
    private let onlyQueue: RecordingQueue?
    private var groups: [(mask: Set<FieldPath>, entries: [Bytes: Entries])] = []

    init(indices: [Int], of interactions: [Interaction], rules: Rules) {
        self.indices = indices
        self.interactions = interactions
        self.rules = rules
        onlyQueue =
            indices.count == 1 ? RecordingQueue(RecordingQueue.Traits(interactions[indices[0]], headers: nil)) : nil
        onlyQueue?.indices = indices
    }

    /// - Parameter bareURL: The request's URL, if nothing else of it counts in matching.
    func matches(bareURL: Bytes?, key: () -> MatchKey, plainValues: Bool) -> [Match] {
        if let onlyQueue, let bareURL, case let recorded = interactions[indices[0]].request,
            recorded.url.text == bareURL,
            MatchKey.isBare(recorded, rules: rules)
        {
            return [Match(queue: onlyQueue, rank: 0)]
        }
        if groups.isEmpty { buildIndex() }
        let key = key()
        return groups.flatMap { mask, entries -> [Match] in
            guard let candidates = entries[key.key(masking: mask)] else { return [] }
            let values = key.values(of: mask)
            return candidates.compactMap { templates, queue in
                let open = zip(templates, values).filter { $0 != $1 }
                return open.allSatisfy { Placeholder.accepts($0, $1, plainValues: plainValues) }
                    ? Match(queue: queue, rank: open.count) : nil
            }
        }
    }

    private func buildIndex() {
        var groupNumbers: [Set<FieldPath>: Int] = [:]
        var members: [[Bytes: [(index: Int, templates: [Bytes])]]] = []
        for index in indices {
            let key = MatchKey(interactions[index].request, rules: rules)
            let mask = key.placeholderFields
            let number = groupNumbers[mask] ?? groups.count
            if number == groups.count {
                groupNumbers[mask] = number
                groups.append((mask, [:]))
                members.append([:])
            }
            members[number][key.key(masking: mask), default: []].append((index, key.values(of: mask)))
        }
        for number in groups.indices { groups[number].entries = members[number].mapValues(entries) }
    }

    private func entries(for members: [(index: Int, templates: [Bytes])]) -> Entries {
        struct QueueKey: Hashable {
            let templates: [Bytes]
            let traits: RecordingQueue.Traits
        }
        if let onlyQueue { return [(members[0].templates, onlyQueue)] }
        var known: [QueueKey: RecordingQueue] = [:]
        var entries: Entries = []
        for (index, templates) in members {
            let headers = members.count > 1 ? TieBreakHeaders(interactions[index].request, rules: rules) : nil
            let queueKey = QueueKey(
                templates: templates, traits: RecordingQueue.Traits(interactions[index], headers: headers))
            let queue = known[queueKey] ?? RecordingQueue(queueKey.traits)
            if queue.indices.isEmpty {
                if members.count > 1 { known[queueKey] = queue }
                entries.append((templates, queue))
            }
            queue.indices.append(index)
        }
        return entries
    }
}
