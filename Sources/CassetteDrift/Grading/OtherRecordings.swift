import CassetteCore

/// The recordings of a run, as evidence that a field may be null or absent. One response seldom shows that.
package final class OtherRecordings {
    /// Answers of one kind: the same route, on the same host, with the same status.
    private struct Kind: Hashable {
        let origin: String
        let route: Route
        let status: Int?

        init(_ interaction: Interaction) {
            origin = interaction.request.url.origin
            route = interaction.route.general(.ids)
            status = interaction.response?.status
        }
    }

    /// An interaction, and whether it is the poll of a job that was still running.
    private typealias Recording = (interaction: Interaction, isUnfinished: Bool)

    private let load: () -> [Interaction]
    private lazy var byKind: [Kind: [Recording]] = Dictionary(grouping: Self.recordings(load())) {
        Kind($0.interaction)
    }
    private var documentsByKind: [Kind: [(documents: [JSONValue], isUnfinished: Bool)]] = [:]

    /// - Parameter load: Gives the recordings as they were before the run. It is called only if a change needs them.
    package init(_ load: @escaping () -> [Interaction]) {
        self.load = load
    }

    /// The cassettes of a refresh that has ended. They are read again, so that a run need not keep them all in memory.
    package convenience init(behind results: [Report.File], load: @escaping (String) throws -> CassetteFile) {
        self.init {
            results.flatMap { result -> [Interaction] in
                let onDisk = (try? load(result.path))?.cassette.interactions ?? []
                guard result.status == .updated else { return onDisk }
                let rewritten = result.entries.filter { $0.verdict == .changed }.compactMap(\.old)
                let urls = Set(rewritten.map(\.request.url.text))
                return rewritten + onDisk.filter { !urls.contains($0.request.url.text) }
            }
        }
    }

    package func weigh(_ files: inout [Report.File]) {
        for file in files.indices {
            for entry in files[file].entries.indices { weigh(&files[file].entries[entry]) }
        }
    }

    /// Grades again each null or absent field of the entry that another recording shows to be usual.
    package func weigh(_ entry: inout Report.Entry) {
        let doubted = entry.differences.indices.filter { entry.differences[$0].mayBeOptional }
        guard !doubted.isEmpty, let old = entry.old else { return }
        // An error explains the loss better than any other recording does.
        guard entry.new?.response?.documents.contains(where: \.value.reportsError) != true else { return }
        let own = (old.response?.documents ?? []).map(\.value)
        // What a running job lacks says nothing about one that has ended.
        let kind = Kind(old)
        let wasRunning =
            byKind[kind]?.contains { $0.isUnfinished && $0.interaction.response?.body == old.response?.body } == true
        let others = documents(of: kind).filter { wasRunning || !$0.isUnfinished }.map(\.documents)
        for index in doubted where others.contains(where: { Self.isShown(entry.differences[index], of: own, in: $0) }) {
            entry.differences[index].evidence = .optionalElsewhere
        }
        entry.differences = entry.differences.worstFirst
    }

    private static func recordings(_ all: [Interaction]) -> [Recording] {
        let polls = Polls(all, rules: Rules())
        return all.indices.map { (all[$0], polls.isUnfinished($0) && polls.hasNamedStage($0)) }
    }

    /// The documents of each response that is no error.
    private func documents(of kind: Kind) -> [(documents: [JSONValue], isUnfinished: Bool)] {
        if let known = documentsByKind[kind] { return known }
        let all = (byKind[kind] ?? []).map { interaction, isUnfinished in
            (documents: (interaction.response?.documents ?? []).map(\.value), isUnfinished: isUnfinished)
        }
        let answers = all.filter { !$0.documents.contains(where: \.reportsError) }
        documentsByKind[kind] = answers
        return answers
    }

    private static func isShown(_ change: Change, of own: [JSONValue], in other: [JSONValue]) -> Bool {
        let steps = change.field.anyElement.steps.dropFirst(change.field.part == .events ? 1 : 0)
        guard case .key(let key)? = steps.last else { return false }
        func objects(in documents: [JSONValue]) -> [JSONValue] {
            steps.dropLast().reduce(documents) { $0.children(at: $1) }.objects
        }
        // An object of another type, or one that has little else in common, says nothing about these.
        let holders = objects(in: own).filter { $0[key] != nil }
        let tags = Set(holders.map(TypeTag.value(in:)))
        let otherKeys = holders.allKeys.subtracting([Bytes(key)])
        let alike = objects(in: other).filter { tags.contains(TypeTag.value(in: $0)) }
        // A stream may have a field in only one of its events, so the whole of another stream must be without it.
        if change.field.part == .events, alike.contains(where: { $0[key]?.kind ?? .null != .null }) { return false }
        return alike.contains { object in
            if change.kind == .nulled { return object[key]?.kind == .null }
            let sharedCount = otherKeys.intersection([object].allKeys).count
            return object[key] == nil && sharedCount > 0 && sharedCount * 2 >= otherKeys.count
        }
    }
}

extension Change {
    /// Whether it is graded by nothing but the one recording having had a value there.
    fileprivate var mayBeOptional: Bool {
        [.fieldLost, .fieldNulled, .sameElementLost, .lostAmongMany, .tooFewElements].contains(evidence)
    }
}
