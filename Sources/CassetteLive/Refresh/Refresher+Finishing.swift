import CassetteCore
import CassetteDrift
import CassetteEngine

extension Refresher {
    /// Which drift is written into the cassette.
    package enum Saving {
        case never
        /// For a run with a client. Its test fails on breaking drift, and a failed run never changes a cassette.
        case unlessBreaking
        /// For `cassette refresh`, whose result is a diff to review.
        case always
    }

    /// Compares what came back with the recordings, and saves the changes.
    package func finish(saving: Saving) -> Report.File {
        let attempts = state.withLock { $0.attempts }.sorted { $0.key < $1.key }
        let (liveValues, secondAnswers) = state.withLock { ($0.liveValues, $0.secondAnswers) }
        let recorded = file.cassette.interactions
        let secrets = secrets(for: attempts, liveValues: liveValues)
        let renderer = RunRenderer(advice: options.advice, hiding: secrets)
        var echoes = Bindings()
        func cleaned(_ live: Interaction, for index: Int) -> Interaction {
            // The cassette keeps its request, so it must keep the echoes of that request too.
            let response = echoes.restore(live, like: recorded[index], rules: rules).response.map {
                liveValues.restoring(resendPolicy.withRecordedOrigin($0), like: recorded[index])
            }
            var answered = Interaction(request: recorded[index].request, response: response)
            answered.isOpen = live.isOpen
            return secrets.redact(answered).droppingHeaders(by: rules)
        }

        var result = Report.File(path: file.path)
        var learned = Rules()
        for (index, attempt) in attempts {
            guard let second = secondAnswers[index], let first = attempt.live else { continue }
            learned = learned + Rules(learn(from: cleaned(first, for: index), and: cleaned(second, for: index)))
        }
        result.ruleChanges = learned.all.map { ($0.kind, $0.description, true) }

        var cassette = file.cassette
        cassette.rules = cassette.rules + learned + options.rules.aboutSecrets
        var didChange = !learned.all.isEmpty
        if recorded.contains(where: { secrets.redact($0).isModified }) {
            result.warning = "it holds a secret; 'cassette lint --fix' redacts it"
        }
        let hasModels = !options.expectations.isEmpty
        let modelChecks = options.expectations.checks(of: hasModels ? recorded.mapInParallel(secrets.redact) : [])
        let baseline = hasModels ? modelChecks.learned() : recorded
        let transient = TransientRecordings(baseline, rules: rules, secrets: secrets)
        let effects = missingEffects(among: attempts)
        let others = OtherRecordings { recorded }
        result.entries.reserveCapacity(attempts.count)
        for (index, attempt) in attempts {
            // Most answers have not changed, and then their bodies need not be redacted or compared.
            if attempt.hasRecordedBody, transient.byIndex[index] == nil, let live = attempt.live,
                case let old = secrets.redact(recorded[index].withoutResponseBody),
                Comparison(old: old, new: cleaned(live.withoutResponseBody, for: index), rules: rules + learned)
                    .differences.isEmpty
            {
                result.entries.append(Report.Entry(.unchanged, old: old))
                continue
            }
            let shown = secrets.redact(baseline[index])
            var entry = Report.Entry(.unchanged, old: shown)
            let live = attempt.live.map { cleaned($0, for: index) }
            let doubt = doubt(
                about: attempt, at: index, old: shown, live: live, rules: rules + learned, effects: effects)
            if case .notVerified(let cause)? = doubt {
                entry.verdict = cause.isSkip ? .skipped : .unverified
                entry.reason = renderer.text(for: cause.reason)
                entry.isExcused = cause.isExcused
            } else if let live {
                var state = transient.byIndex[index]
                if let response = live.response, let cause = state?.cause,
                    polls.value.isAtStatedStage(response, of: index)
                {
                    // The shape of another stage must not hide what this one has lost.
                    state = TransientRecordings.State(answers: [shown], cause: cause)
                }
                if case .onlyShapeCounts(let cause)? = doubt {
                    state = TransientRecordings.State(answers: state?.answers ?? [shown], cause: cause)
                }
                let (new, reason) = grade(&entry, old: shown, live: live, rules: rules + learned, transient: state) {
                    flow.laterRequestsFollow(from: $0, at: index)
                }
                entry.reason = reason.map(renderer.text)
                if hasModels { modelChecks.regrade(&entry, at: index, live: attempt.live?.response, secrets: secrets) }
                others.weigh(&entry)
                entry.leaveToTestIfNeeded(ofCassetteAt: file.path)
                if new != nil, entry.verdict == .changed, !recorded[index].isRead,
                    isUnacceptedError(live, replacing: shown)
                {
                    // An API has many ways to say that it has the thing already.
                    entry.reason = renderer.text(for: .errorFromEarlierData)
                } else if let new, new != shown.response, entry.verdict != .unverified {
                    cassette.interactions[index].response = new
                    cassette.interactions[index].markUnseenFields(since: shown.response)
                    didChange = true
                }
            }
            result.entries.append(entry)
        }
        let unchecked = zip(attempts, result.entries).filter { !$1.isChecked && !$1.isExcused }.map(\.0.key)
        result.remedies = remedies(for: unchecked, hiding: secrets)
        let maySave = saving == .always || saving == .unlessBreaking && result.severity != .breaking
        if didChange, maySave { save(cassette, checkedBy: secrets, noting: &result) }
        return result
    }

    /// Returns every secret of the run, under the placeholders that the cassette has for them.
    private func secrets(for attempts: [(key: Int, value: VerificationAttempt)], liveValues: LiveValues) -> SecretSet {
        let recorded = file.cassette.interactions
        let (incoming, secondAnswers) = state.withLock { ($0.incoming, $0.secondAnswers) }
        let builder = cassetteSecrets.result
        for (name, value) in liveValues.issuedSecrets { builder.adopt(name, for: value) }
        func liveExchanges(_ index: Int, _ attempt: VerificationAttempt) -> [Interaction] {
            // The builder has already learned from a body that is the recorded one.
            let first = attempt.hasRecordedBody ? attempt.live?.withoutResponseBody : attempt.live
            return [first, secondAnswers[index]].compactMap { $0 }
        }
        let findings = attempts.inParallel { [rules] part in
            let finder = SecretFinder(rules: rules)
            return part.map { index, attempt in
                // Rules name the recorded URL. With a target the request went to another URL, so both are used.
                let lives = liveExchanges(index, attempt)
                let requests = [incoming[index]].compactMap { $0 } + lives.map(\.request)
                let searched =
                    requests.map { Interaction(request: $0, response: nil) }
                    + lives.map { Interaction(request: recorded[index].request, response: $0.response) }
                return searched.flatMap(finder.findings)
            }
        }
        for ((index, attempt), found) in zip(attempts, findings.joined()) {
            builder.learn(found)
            for live in liveExchanges(index, attempt) {
                let hasBody = live.response?.body.isEmpty == false
                builder.adopt(from: hasBody ? recorded[index] : recorded[index].withoutResponseBody, for: live)
            }
        }
        return builder.build(around: recorded)
    }

    /// Compares a live response with its recording, and writes the verdict into `entry`.
    /// - Parameter replays: Tells whether the cassette's later requests would still follow from a response.
    /// - Returns: The response to write, if any, and the reason if that is not simply the live one.
    private func grade(
        _ entry: inout Report.Entry, old: Interaction, live: Interaction, rules: Rules,
        transient: TransientRecordings.State?,
        replays: (HTTPResponse) -> Bool
    ) -> (new: HTTPResponse?, reason: RefreshReason?) {
        let reconciler = Reconciler(rules: rules, keepsValues: options.keepsValues, requests: .recorded)
        let result = reconciler.reconcile(old, with: live, laterRequestsFollow: replays)
        entry.differences = result.comparison.differences
        entry.new = result.comparison.merged
        if let transient {
            let shapes = transient.answers.map {
                Comparison(old: $0, new: live, rules: rules).differences.filter { $0.severity > .values }
            }
            entry.differences = shapes.min { $0.severity ?? .values < $1.severity ?? .values } ?? []
            if !entry.differences.isEmpty { entry.verdict = .changed }
            return (nil, .onlyShapeChecked(because: transient.cause))
        }
        guard !entry.differences.isEmpty else { return (nil, nil) }
        entry.verdict = .changed
        if live.isOpen, !old.isOpen, old.response.map({ ParsedBody(of: $0).hasClosingEvent }) == true {
            return (nil, .streamLeftEarly)
        }
        if result.choice == .recordingForLaterRequests { return (nil, .laterRequestsWouldNotFollow) }
        entry.new = result.stored
        return (result.stored.response, result.choice == .shapeForLaterRequests ? .takesOnlyShape : nil)
    }

    /// Returns `ignore` rules for the values that differ between two live responses. If the cassette has several
    /// routes, the rules apply only to this one.
    private func learn(from first: Interaction, and second: Interaction) -> [Rule] {
        let request = first.request
        let isOnlyRoute = file.cassette.interactions.allSatisfy {
            Route(of: $0.request) == Route(of: request)
        }
        let pattern = isOnlyRoute ? nil : RequestPattern(naming: request)
        return Comparison(old: first, new: second, rules: rules).differences.filter {
            $0.severity == .values && $0.kind == .changed
        }
        .map { Rule(.ignore, $0.field.anyElement, where: pattern) }
    }

    private func save(_ cassette: Cassette, checkedBy secrets: SecretSet, noting result: inout Report.File) {
        do {
            try secrets.check(cassette, for: file.path, replacing: file.cassette)
            let didWrite = try CassetteFile.update(file.path, lastRead: file, later: options.droppedSideFiles) {
                current in
                guard current.text != file.text else { return cassette }
                // Another test that shares the cassette has saved it meanwhile. Only the responses that this run
                // changed are applied, so that the other test's changes stay.
                var latest = current.cassette
                guard latest.interactions.map(\.request) == file.cassette.interactions.map(\.request) else {
                    throw CassetteError(.couldNotRun, "\(file.path) changed during the refresh, and was left as it is")
                }
                for (index, ours) in cassette.interactions.enumerated()
                where ours.isModified && !latest.interactions[index].isPinned {
                    latest.interactions[index].response = ours.response
                    latest.interactions[index].markUnseenFields(since: current.cassette.interactions[index].response)
                }
                latest.rules = latest.rules + cassette.rules
                return latest
            }
            if didWrite { result.status = .updated }
        } catch {
            result.error = CassetteError(.couldNotRun, "\(error)")
        }
    }
}
