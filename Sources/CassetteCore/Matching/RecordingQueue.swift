/// Recordings that no request could tell apart, in recorded order. Its matcher's lock guards it.
final class RecordingQueue {
    /// What tells it from the other queues that have the same match key.
    struct Traits: Hashable {
        let port: Int
        let isNotModified: Bool
        /// The values of the fields that hold placeholders.
        var templates: [Bytes] = []
        /// The values of the fields that hold clock values, with their distances.
        var times: [Bytes] = []
        /// It is nil if no other recording has the same key, so that none had to be told from this one.
        var headers: TieBreakHeaders?
        /// The long values that do not count in matching, such as an ignored id.
        var freeValues: Set<Bytes> = []

        init(_ interaction: Interaction) {
            port = interaction.request.url.port
            isNotModified = interaction.response?.status == 304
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

    var lastPlayed: Int? { playedCount > 0 ? indices[playedCount - 1] : nil }
}

/// The queues that have one match key.
///
/// There may be thousands, as when each request to one URL has its own token. So a large group is indexed by the
/// values that tell its queues apart, and only a few queues are weighed for each request.
final class QueueGroup {
    /// Queues in recorded order, and how many at the start have been played to their end.
    private final class List {
        var queues: [RecordingQueue] = []
        var finishedCount: Int = 0

        /// The next few that still have something to play, and the last, which may play again.
        func candidates() -> [RecordingQueue] {
            while finishedCount < queues.count, queues[finishedCount].next == nil { finishedCount += 1 }
            let waiting = queues[finishedCount...].prefix(QueueGroup.smallCount).filter { $0.next != nil }
            return Array(waiting.prefix(4)) + (queues.last.map { [$0] } ?? [])
        }
    }

    private static let smallCount: Int = 32

    private let all: List = List()
    private var byValue: [Bytes: List] = [:]

    init(_ queues: [RecordingQueue]) {
        all.queues = queues
        for queue in queues.count > Self.smallCount ? queues : [] {
            for value in queue.traits.freeValues.union(queue.traits.templates).union(
                queue.traits.headers?.searchValues ?? [])
            {
                let list = byValue[value] ?? List()
                list.queues.append(queue)
                byValue[value] = list
            }
        }
    }

    /// The queues that are worth weighing for a request that has these values.
    func candidates(for values: () -> [Bytes]) -> [RecordingQueue] {
        guard all.queues.count > Self.smallCount else { return all.queues }
        var seen: Set<ObjectIdentifier> = []
        return (values().compactMap { byValue[$0] } + [all]).flatMap { $0.candidates() }.filter {
            seen.insert(ObjectIdentifier($0)).inserted
        }
    }
}

extension TieBreakHeaders {
    /// The values by which a large group finds a request's recordings. A cookie is found apart from its neighbours.
    var searchValues: [Bytes] {
        values.flatMap { name, value in
            name == "cookie" ? value.ranges(separatedBy: .semicolon).map { value.slice($0).trimmed } : [value]
        }
    }
}
