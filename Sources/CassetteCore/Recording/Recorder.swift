/// Collects the live exchanges of a run, and saves them when it ends.
final class Recorder: Sendable {
    private struct Captured {
        let sequence: Int
        let interaction: Interaction
        /// Nil unless the upstream failed. A client that gives up is no failure of the recording.
        let failure: UpstreamFailure?
    }

    private let file: CassetteFile
    private let options: RecordingMerge.Options
    private let adviceStyle: AdviceStyle
    private let partialFileWriter: PartialFileWriter?
    private let captured: Locked<[Captured]> = Locked([])
    private let keptUnrequested: Locked<[HTTPRequest]> = Locked([])

    init(_ file: CassetteFile, options engine: Engine.Options) throws {
        try Disk.checkWritable(file.path)
        var options = RecordingMerge.Options()
        options.rules = engine.rules
        options.savesRules = engine.savesRules
        options.secrets = engine.secrets
        options.onlyAppends = engine.mode == .recordMissing
        options.acceptsErrors = engine.acceptsErrors
        options.dropsUnrequested = engine.dropsUnrequested && !options.onlyAppends
        self.file = file
        self.options = options
        adviceStyle = engine.adviceStyle
        partialFileWriter =
            engine.keepsPartialFile
            ? try PartialFileWriter(
                beside: file.path, rules: file.rules + engine.rules, saved: file.cassette.rules + engine.rules,
                secrets: engine.secrets) : nil
    }

    deinit {
        _ = partialFileWriter?.close()
    }

    /// - Parameter sequence: The request's place in the run. Responses may end in another order.
    func add(_ interaction: Interaction, failure: UpstreamFailure?, sequence: Int) {
        captured.withLock { $0.append(Captured(sequence: sequence, interaction: interaction, failure: failure)) }
        partialFileWriter?.add(interaction)
    }

    /// Keeps the interactions of these recorded requests, although they were not asked for.
    func keepUnrequested(_ requests: [HTTPRequest]) {
        keptUnrequested.withLock { $0 += requests }
    }

    func finish(succeeded: Bool, report: inout RunReport) {
        _ = partialFileWriter?.close()
        let all = captured.withLock { $0 }.sorted { $0.sequence < $1.sequence }
        let interactions = all.map(\.interaction)
        let partialPath = file.path + CassetteFile.partialSuffix
        guard interactions.contains(where: { $0.response != nil }) else {
            if !all.isEmpty, partialFileWriter != nil { unlink(partialPath) }
            report.problems += Self.failureMessages(all)
            if all.contains(where: { $0.failure == nil }) {
                report.problems.append("the client gave up before any response came")
            }
            report.notes.append(
                "nothing \(options.onlyAppends ? "new " : "")was recorded, so \(file.path) was not written")
            if !all.isEmpty {
                report.notes.append("a run of only failures is taken for an outage; to test one, use a stub")
            } else if !options.onlyAppends, file.cassette.interactions.isEmpty, report.problems.isEmpty {
                report.notes.append(adviceStyle.noRequest)
            }
            return
        }
        report.notes += Set(interactions.flatMap(\.unscannedBodies)).sorted().map { "warning: " + $0 }
        do {
            if succeeded { return try save(all, report: &report) }
            let cause = report.problems.isEmpty ? "the run failed" : "a request could not be recorded"
            report.notes.append("\(cause), so \(file.path) was not written")
        } catch {
            report.problems.append("\(error)")
        }
        do {
            var partial = Cassette(rules: file.cassette.rules + options.rules)
            partial.interactions = Redactor(rules: file.rules + options.rules, named: options.secrets).learnAndRedact(
                interactions)
            try PartialFile(beside: file.path).replace(with: partial)
            report.notes.append("what it captured is in \(partialPath)")
        } catch {
            report.problems.append("\(error)")
        }
    }

    private func save(_ all: [Captured], report: inout RunReport) throws {
        var done: RecordingMerge?
        var options = options
        options.keptUnrequested = keptUnrequested.withLock { $0 }
        let wrote = try CassetteFile.update(file.path) { current in
            let merge = RecordingMerge(all.map(\.interaction), into: current, options: options)
            done = merge
            return merge.didChange ? merge.cassette : nil
        }
        unlink(file.path + CassetteFile.partialSuffix)
        guard let merge = done else { return }

        let counts = [(merge.addedCount, "added"), (merge.changedCount, "changed"), (merge.droppedCount, "dropped")]
        let changes = counts.filter { $0.0 > 0 }.map { "\(grouped($0.0)) \($0.1)" }.joined(separator: ", ")
        let outcome = !wrote ? "unchanged" : changes.isEmpty ? "rules saved" : changes
        report.notes.append("recorded \(counted(all.count, "interaction")) in \(file.path) (\(outcome))")
        if let names = Redactor.summary(of: merge.redactedNames) { report.notes.append(names) }
        report.notes += merge.newFailures.prefix(RunReport.listLimit).map {
            "\($0.request.title) is stored as a failure (\($0.outcome))"
        }
        if !merge.newFailures.isEmpty || !merge.refused.isEmpty { report.problems += Self.failureMessages(all) }
        report.problems += merge.refused.prefix(RunReport.listLimit).map { old, live in
            let advice = live.error == nil ? adviceStyle.acceptErrors : ""
            let refusal =
                live.error == nil
                ? old.response.flatMap { live.response?.refusal(replacing: $0, to: live.request) } : nil
            return
                "\(live.request.title) got \(refusal ?? live.outcome), so its recorded \(old.outcome) was kept\(advice)"
        }
    }

    private static func failureMessages(_ all: [Captured]) -> [String] {
        Array(Set(all.compactMap(\.failure?.message.printable)).sorted().prefix(RunReport.listLimit))
    }
}
