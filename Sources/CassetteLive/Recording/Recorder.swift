import CassetteCore
import CassetteEngine

/// Sends requests to the live API, keeps the exchanges, and saves them when the run ends.
final class Recorder: ModeHandler {
    private struct State {
        var captured: [CapturedExchange] = []
        var readRequests: [HTTPRequest] = []
        /// Traffic that never became a request, by its description. The rest is still saved, but the run reports it.
        var refusals: [String: Miss] = [:]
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
            return engine.play(found)
        }
        if !request.hasSafeMethod { state.withLock { $0.latestWrites[request.url.origin] = sequence } }
        return engine.live { client throws(RequestFailure) in
            try self.record(request, sequence: sequence, to: client, in: engine)
        }
    }

    func note(refusal: Miss, in engine: Engine) {
        state.withLock { if $0.refusals.count < RunReport.listLimit { $0.refusals[refusal.description] = refusal } }
        engine.tell(.problem(.trafficRefused(refusal)))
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

    func note(read requests: [HTTPRequest]) {
        state.withLock { $0.readRequests += requests }
    }

    private func record(_ request: HTTPRequest, sequence: Int, to client: any PartStream, in engine: Engine)
        throws(RequestFailure)
    {
        func refusal(_ reason: String) -> RequestFailure {
            engine.note(problem: .notRecorded(request, reason: reason))
            return .refused(reason)
        }
        var outgoing = request
        // A replayed response may have given the client a placeholder, which the live API would refuse.
        if recordsOnlyMissing, request.containsText(where: Placeholder.occurs) {
            do {
                outgoing = try LiveRequestBuilder(options: options, clientOrigin: engine.clientOrigin).filling(
                    request, liveValues: LiveValues())
            } catch {
                let reason = RunRenderer(advice: options.advice).text(for: error.reason)
                throw refusal("\(reason), or record the whole cassette again")
            }
        }
        let capture = ResponseCapture(to: client, maxBody: options.maxBody) { engine.phase }
        capture.latestWrite = {
            self.state.withLock { $0.latestWrites[request.url.origin].flatMap { $0 > sequence ? $0 : nil } }
        }
        let time = options.clock()
        partialFileWriter?.watch(capture, as: sequence)
        let (interaction, failure) = capture.run(outgoing, through: options.upstream)
        partialFileWriter?.watch(nil, as: sequence)
        guard let interaction else {
            let general = refusal(failure?.message ?? "no response came")
            throw failure?.transportError == nil ? failure ?? general : general
        }
        let exchange = CapturedExchange(
            interaction: interaction, sequence: sequence, time: time, failure: failure,
            precedingWrites: capture.precedingWrites)
        state.withLock { $0.captured.append(exchange) }
        partialFileWriter?.add(interaction)
        guard let failure else { return capture.forwardEnd() }
        engine.tell(.problem(.requestFailed(message: failure.message)))
        throw failure
    }

    func finish(succeeded: Bool, in engine: Engine, willVerify _: () -> Void, report: inout RunReport) {
        partialFileWriter?.close()
        // Responses may end in another order than their requests were made.
        let all = state.withLock { $0.captured }.sorted { $0.sequence < $1.sequence }
        if all.contains(where: { $0.interaction.response != nil }) {
            let wasSaved = saveIfComplete(all, succeeded: succeeded, in: engine, report: &report)
            if !wasSaved { savePartialFile(all.map(\.interaction), in: engine, report: &report) }
        } else {
            reportEmptyRecording(all, in: &report)
        }
        for (_, refusal) in state.withLock({ $0.refusals }).sorted(by: { $0.key < $1.key }) {
            report.add(problem: .trafficRefused(refusal))
        }
    }

    /// - Returns: Whether the cassette now holds the run.
    private func saveIfComplete(_ all: [CapturedExchange], succeeded: Bool, in engine: Engine, report: inout RunReport)
        -> Bool
    {
        // A request that could not be recorded would be dropped from the file as if it had not been made.
        guard !report.hasProblems else {
            report.add(note: .notWrittenAfterProblem(path: file.path))
            return false
        }
        guard succeeded else {
            report.add(note: .notWrittenAfterFailure(path: file.path))
            return false
        }
        do {
            try save(all, in: engine, report: &report)
            return true
        } catch {
            report.add(problem: .failed(error))
            return false
        }
    }

    private func save(_ all: [CapturedExchange], in engine: Engine, report: inout RunReport) throws {
        var done: RecordingMerge?
        let readRequests = state.withLock { $0.readRequests }
        let didWrite = try CassetteFile.update(file.path) { current in
            let merge = RecordingMerge(
                all, into: current, options: options, onlyAppends: recordsOnlyMissing,
                keeping: readRequests, savedMeanwhile: indices(savedMeanwhileIn: current),
                replayedSecrets: recordsOnlyMissing ? engine.cassettes.all[0].secretsSentByClient : [])
            done = merge
            try merge.redaction.secrets.check(merge.cassette, for: file.path, replacing: current.cassette)
            try options.expectations.requireDecoding(of: merge.cassette)
            return merge.didChange ? merge.cassette : nil
        }
        PartialFile(beside: file.path).remove()
        guard let merge = done else { return }
        if options.explains { Explanation.all(for: merge.redaction).forEach(engine.explain) }

        let changes = RunNote.Changes(added: merge.addedCount, changed: merge.changedCount, dropped: merge.droppedCount)
        report.add(note: .recorded(count: all.count, path: file.path, changes: didWrite ? changes : nil))
        report.add(detailsOf: merge, captured: all)
    }

    /// The interactions that another run has saved in the file since this one began.
    private func indices(savedMeanwhileIn current: CassetteFile) -> Set<Int> {
        guard current.text != file.text else { return [] }
        let known = Set(file.cassette.interactions.compactMap(\.source?.raw))
        let all = current.cassette.interactions
        return Set(all.indices.filter { !known.contains(all[$0].source?.raw ?? "") })
    }

    private func savePartialFile(_ interactions: [Interaction], in engine: Engine, report: inout RunReport) {
        let rules = file.rules + options.rules
        let secrets = SecretSet(in: interactions, rules: rules, named: options.secrets, places: places)
        let redaction = Redaction(of: interactions, hiding: secrets)
        if options.explains { Explanation.all(for: redaction).forEach(engine.explain) }
        PartialFile(beside: file.path).remove()
        do {
            let partial = try redaction.cassette(rules: file.cassette.rules + options.rules, for: partialPath)
            let partialFile = PartialFile(beside: file.path)
            try partialFile.replace(with: partial)
            for warning in SecretAudit.warnings(for: partial, rules: rules).prefix(RunReport.listLimit) {
                report.add(warning: .secrets(warning))
            }
            report.add(note: .keptPartialFile(path: partialFile.path))
        } catch {
            report.add(problem: .failed(error))
        }
    }

    private func reportEmptyRecording(_ all: [CapturedExchange], in report: inout RunReport) {
        if !all.isEmpty, partialFileWriter != nil { PartialFile(beside: file.path).remove() }
        report.add(failuresOf: all)
        if all.contains(where: { $0.failure == nil }) { report.add(problem: .clientGaveUp) }
        report.add(note: .nothingRecorded(path: file.path, onlyMissing: recordsOnlyMissing))
        if !all.isEmpty {
            report.add(note: .takenForOutage)
        } else if file.cassette.interactions.isEmpty, !report.hasProblems {
            report.add(note: .noRequestCame)
        }
    }

    private var partialPath: String { file.path + CassetteFile.partialSuffix }
}

extension RunReport {
    fileprivate mutating func add(detailsOf merge: RecordingMerge, captured: [CapturedExchange]) {
        let placeholders = merge.redaction.placeholders
        if !placeholders.isEmpty { add(note: .redacted(placeholders: placeholders)) }
        for (fields, arePersonal) in merge.redaction.guesses {
            add(note: .hiddenByGuess(fields, arePersonal: arePersonal))
        }
        let clockValues = merge.redaction.interactions.flatMap(\.request.recordedClockValues)
        for value in clockValues.distinct(by: \.field.anyElement).prefix(Self.listLimit) {
            add(note: .readFromClock(value.field.anyElement, value.distance))
        }
        for title in merge.takenForFlow.distinct(by: \.self).prefix(Self.listLimit) {
            add(note: .tookLiveValues(title: title))
        }
        for warning in merge.warnings.distinct(by: \.self).prefix(Self.listLimit) { add(warning: warning) }
        for failure in merge.newFailures.prefix(Self.listLimit) { add(note: .storedAsFailure(failure)) }
        if !merge.newFailures.isEmpty || !merge.refused.isEmpty { add(failuresOf: captured) }
        for (old, live) in merge.refused.prefix(Self.listLimit) { add(problem: .recordingKept(old: old, live: live)) }
    }

    fileprivate mutating func add(failuresOf captured: [CapturedExchange]) {
        for message in Set(captured.compactMap(\.failure?.message)).sorted().prefix(Self.listLimit) {
            add(problem: .requestFailed(message: message))
        }
    }
}
