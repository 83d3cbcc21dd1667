/// The recordings of one route by their match keys. Placeholders and clock values are left out of the key, so there
/// is one table for each distinct set of such fields.
final class RouteIndex {
    /// The recordings that have a request's key, and the request's values in the fields that the key left out.
    typealias Hit = (group: QueueGroup, values: [Bytes], key: MatchKey)

    private struct Mask: Hashable {
        let fields: Set<FieldPath>
        /// In these only the times are left out.
        let clockFields: Set<FieldPath>
        /// A recording with no headers at all was written by hand, and says nothing about its operation.
        let omitsOperationHeaders: Bool
    }

    private let indices: [Int]
    private let interactions: [Interaction]
    private let rules: Rules
    /// The queue of a route with one recording. A request that is spelled like that recording needs no table.
    private let onlyQueue: RecordingQueue?
    private var tables: [(mask: Mask, groups: [Bytes: QueueGroup])] = []

    init(indices: [Int], of interactions: [Interaction], rules: Rules) {
        self.indices = indices
        self.interactions = interactions
        self.rules = rules
        let isPlain =
            indices.count == 1 && interactions[indices[0]].request.clock.isEmpty
            && !Placeholder.occurs(in: interactions[indices[0]].request.url.text)
            && MatchKey.isBare(interactions[indices[0]].request, rules: rules)
        onlyQueue = isPlain ? RecordingQueue(RecordingQueue.Traits(interactions[indices[0]])) : nil
        onlyQueue?.indices = indices
    }

    /// The only recording's queue, if its URL is spelled like this and nothing else of it counts.
    func queue(forBareURL url: Bytes) -> RecordingQueue? {
        onlyQueue != nil && interactions[indices[0]].request.url.text == url ? onlyQueue : nil
    }

    func hits(for key: MatchKey) -> [Hit] {
        if tables.isEmpty { buildTables() }
        return tables.compactMap { mask, groups in
            let key = mask.omitsOperationHeaders ? key.withoutOperationHeaders : key
            let group = groups[key.maskingTimes(in: mask.clockFields).bytes(masking: mask.fields)]
            return group.map { ($0, key.values(of: mask.fields), key) }
        }
    }

    private func buildTables() {
        typealias Member = (index: Int, traits: RecordingQueue.Traits)
        var masks: [Mask] = []
        var members: [Mask: [Bytes: [Member]]] = [:]
        for index in indices {
            let request = interactions[index].request
            let key = MatchKey(request, rules: rules)
            let mask = Mask(
                fields: key.placeholderFields, clockFields: key.clockFields,
                omitsOperationHeaders: request.headers.all.isEmpty && !request.body.isEmpty)
            var traits = RecordingQueue.Traits(interactions[index])
            traits.templates = key.values(of: mask.fields)
            traits.times = key.terms.filter { mask.clockFields.contains($0.field) }.map { key.clock.masking($0.text) }
            traits.freeValues = Set(key.freeValues.map(\.value).filter { $0.count >= Words.shortestDistinctive })
            if members[mask] == nil { masks.append(mask) }
            let bytes = key.maskingTimes(in: mask.clockFields).bytes(masking: mask.fields)
            members[mask, default: [:]][bytes, default: []].append((index, traits))
        }
        tables = masks.map { ($0, (members[$0] ?? [:]).mapValues(group)) }
    }

    private func group(of members: [(index: Int, traits: RecordingQueue.Traits)]) -> QueueGroup {
        if let onlyQueue { return QueueGroup([onlyQueue]) }
        var known: [RecordingQueue.Traits: RecordingQueue] = [:]
        var queues: [RecordingQueue] = []
        for (index, var traits) in members {
            traits.headers = members.count > 1 ? TieBreakHeaders(interactions[index].request, rules: rules) : nil
            let queue = known[traits] ?? RecordingQueue(traits)
            if queue.indices.isEmpty {
                if members.count > 1 { known[traits] = queue }
                queues.append(queue)
            }
            queue.indices.append(index)
        }
        return QueueGroup(queues)
    }
}
