/// Sends requests to the live API, keeps the exchanges, and saves them when the run ends.
final class Recorder: ModeHandler {

    private struct State {
        var captured: [CapturedExchange] = []
        var readRequests: [HTTPRequest] = []
        /// Messages about traffic that never became a request. The rest is still saved, but the run reports them.
        var refusals: Set<String> = []
        /// For each origin, the sequence number of the latest unsafe request to it.
        var latestWrites: [String: Int] = [:]
    }

    private let file: CassetteFile
    private let options: RunOptions
    private let recordsOnlyMissing: Bool
    private let hasPinned: Bool
    private let places: PlaceholderPlaces
    /// The secrets to hide in what the run prints, and how many of the captured exchanges they were learned from.
    private let printing: Locked<(builder: SecretSetBuilder, learnedCount: Int)>
    private let partialFileWriter: PartialFileWriter?
    private let state: Locked<State> = Locked(State())

    init(_ cassettes: CassetteSet, options: RunOptions, recordsOnlyMissing: Bool) throws {
        guard cassettes.all.count == 1 else { throw CassetteError(.badInput, "recording takes one cassette") }
        file = cassettes.all[0].file
        try Disk.checkWritable(file.path)
        self.options = options
        self.recordsOnlyMissing = recordsOnlyMissing
        places = cassettes.placeholderPlaces
        printing = Locked((SecretSetBuilder(rules: file.rules + options.rules, named: options.secrets), 0))
        hasPinned = file.cassette.interactions.contains(where: \.isPinned)
        partialFileWriter =
            options.keepsPartialFile ? try PartialFileWriter(beside: file, places: places, options: options) : nil
    }

    deinit {
        partialFileWriter?.close()
    }

    func answer(_ request: HTTPRequest, sequence: Int, in engine: Engine) -> Answer {
        if recordsOnlyMissing || hasPinned, let found = engine.cassettes.take(request),
            recordsOnlyMissing || file.cassette.interactions[found.index].isPinned
        {
            return found.play()
        }
        if !request.hasSafeMethod { state.withLock { $0.latestWrites[request.url.origin] = sequence } }
        return engine.live { client throws(RequestFailure) in
            try self.record(request, sequence: sequence, to: client, in: engine)
        }
    }

    func note(refusal: Miss, in _: Engine) {
        let problem = "not recorded: " + refusal.description
        state.withLock { if $0.refusals.count < RunReport.listLimit { $0.refusals.insert(problem) } }
        options.observer?(.problem(problem))
    }

    func secrets(alsoIn requests: [HTTPRequest]) -> SecretSet? {
        printing.withLock { printing in
            let fresh = state.withLock { $0.captured[printing.learnedCount...].map(\.interaction) }
            printing.learnedCount += fresh.count
            for interaction in fresh + requests.map({ Interaction(request: $0, response: nil) }) {
                printing.builder.learn(interaction, hiding: places)
            }
            return printing.builder.build()
        }
    }

    private func redacted(_ message: String) -> String {
        secrets(alsoIn: [])?.redact(text: message) ?? message
    }

    func note(read requests: [HTTPRequest]) {
        state.withLock { $0.readRequests += requests }
    }

    private func record(_ request: HTTPRequest, sequence: Int, to client: any PartStream, in engine: Engine)
        throws(RequestFailure)
    {
        func refusal(_ reason: String) -> RequestFailure {
            engine.note(problem: "cannot record \(engine.redacted(request).title): \(redacted(reason).printable)")
            return .refused(reason)
        }
        var outgoing = request
        // A replayed response may have given the client a placeholder, which the live API would refuse.
        if recordsOnlyMissing, request.containsText(where: Placeholder.occurs) {
            do {
                outgoing = try LiveRequestBuilder(options: options, clientOrigin: engine.clientOrigin).filling(
                    request, liveValues: LiveValues())
            } catch {
                throw refusal("\(error.reason), or record the whole cassette again")
            }
        }
        let capture = ResponseCapture(to: client, maxBody: options.maxBody) { engine.phase }
        capture.latestWrite = {
            self.state.withLock { $0.latestWrites[request.url.origin].flatMap { $0 > sequence ? $0 : nil } }
        }
        let time = options.clock()
        let (interaction, failure) = capture.run(outgoing, through: options.upstream)
        guard let interaction else { throw refusal(failure?.message ?? "no response came") }
        let exchange = CapturedExchange(
            interaction: interaction, sequence: sequence, time: time, failure: failure,
            precedingWrites: capture.precedingWrites)
        state.withLock { $0.captured.append(exchange) }
        partialFileWriter?.add(interaction)
        guard let failure else { return capture.forwardEnd() }
        options.observer?(.problem(redacted(failure.message).printable))
        throw failure
    }

    func finish(succeeded: Bool, in _: Engine, willVerify _: () -> Void, report: inout RunReport) {
        partialFileWriter?.close()
        // Responses may end in another order than their requests were made.
        let captured = state.withLock { $0.captured }
        let all = captured.indices.sorted { captured[$0].sequence < captured[$1].sequence }.map { captured[$0] }
        let interactions = all.map(\.interaction)
        defer { report.problems = (report.problems + state.withLock { $0.refusals.sorted() }).map(redacted) }
        guard interactions.contains(where: { $0.response != nil }) else {
            return explainEmptyRecording(all, report: &report)
        }

        do {
            // A request that could not be recorded would be dropped from the file as if it had not been made.
            if succeeded, report.problems.isEmpty { return try save(all, report: &report) }
            let cause = report.problems.isEmpty ? "the run failed" : "a request could not be recorded"
            report.notes.append("\(cause), so \(file.path) was not written")
        } catch {
            report.problems.append("\(error)")
        }
        do {
            let rules = file.rules + options.rules
            let secrets = SecretSet(in: interactions, rules: rules, named: options.secrets, places: places)
            unlink(file.path + CassetteFile.partialSuffix)
            let partial = try Redaction(of: interactions, hiding: secrets).cassette(
                rules: file.cassette.rules + options.rules, for: file.path + CassetteFile.partialSuffix)
            try PartialFile(beside: file.path).replace(with: partial)
            report.notes += SecretAudit.warnings(for: partial, rules: rules).prefix(RunReport.listLimit).map {
                "warning: " + $0
            }
            report.notes.append("what it captured is in \(file.path + CassetteFile.partialSuffix)")
        } catch {
            report.problems.append("\(error)")
        }
    }

    private func explainEmptyRecording(_ all: [CapturedExchange], report: inout RunReport) {
        if !all.isEmpty, partialFileWriter != nil { unlink(file.path + CassetteFile.partialSuffix) }
        report.problems += Self.failureMessages(all)
        if all.contains(where: { $0.failure == nil }) {
            report.problems.append("the client gave up before any response came")
        }
        report.notes.append("nothing \(recordsOnlyMissing ? "new " : "")was recorded, so \(file.path) was not written")
        if !all.isEmpty {
            report.notes.append("a run of only failures is taken for an outage; to test one, use a stub")
        } else if file.cassette.interactions.isEmpty, report.problems.isEmpty {
            report.notes.append(options.advice.noRequest)
        }
    }

    private func save(_ all: [CapturedExchange], report: inout RunReport) throws {
        var done: RecordingMerge?
        let readRequests = state.withLock { $0.readRequests }
        let wrote = try CassetteFile.update(file.path) { current in
            let merge = RecordingMerge(
                all, into: current, options: options, onlyAppends: recordsOnlyMissing,
                keeping: readRequests)
            done = merge
            try merge.redaction.secrets.check(merge.cassette, for: file.path, replacing: current.cassette)
            try options.expectations.requireDecoding(of: merge.cassette)
            return merge.didChange ? merge.cassette : nil
        }
        unlink(file.path + CassetteFile.partialSuffix)
        guard let merge = done else { return }

        let counts = [(merge.addedCount, "added"), (merge.changedCount, "changed"), (merge.droppedCount, "dropped")]
        let changes = counts.compactMap { count, word in count > 0 ? "\(grouped(count)) \(word)" : nil }.joined(
            separator: ", ")
        let outcome = !wrote ? "unchanged" : changes.isEmpty ? "rules saved" : changes
        report.notes.append("recorded \(counted(all.count, "interaction")) in \(file.path) (\(outcome))")
        if let names = Redaction.summary(of: merge.redaction.placeholders) { report.notes.append(names) }
        report.notes += merge.clockRules.map {
            "a request holds the time, so this rule was saved: ignore \($0.description.printable)"
        }
        report.notes += merge.takenForFlow.distinct { $0 }.prefix(RunReport.listLimit).map {
            "\($0) took its live values, because the requests after it have changed"
        }
        report.notes += merge.warnings.distinct { $0 }.prefix(RunReport.listLimit).map { "warning: " + $0 }
        report.notes += merge.newFailures.prefix(RunReport.listLimit).map {
            "\($0.request.title) is stored as a failure (\($0.outcome))"
        }
        if !merge.newFailures.isEmpty || !merge.refused.isEmpty { report.problems += Self.failureMessages(all) }
        report.problems += merge.refused.prefix(RunReport.listLimit).map { old, live in
            let advice = live.error == nil && live.response != nil ? options.advice.acceptErrors : ""
            let refusal =
                live.error == nil
                ? old.response.flatMap { live.response?.refusal(replacing: $0, to: live.request) } : nil
            return
                "\(live.request.title) got \(refusal ?? live.outcome), so its recorded \(old.outcome) was kept\(advice)"
        }
    }

    private static func failureMessages(_ all: [CapturedExchange]) -> [String] {
        Array(Set(all.compactMap(\.failure?.message.printable)).sorted().prefix(RunReport.listLimit))
    }
}
