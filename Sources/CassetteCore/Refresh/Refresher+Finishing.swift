extension Refresher {
    /// Compares what came back with the recordings, and saves the changes if `shouldWrite` agrees.
    package func finish(shouldWrite: (Report.File) -> Bool) -> Report.File {
        let attempts = state.withLock { $0.attempts }.sorted { $0.key < $1.key }
        let links = state.withLock { $0.links }
        let recorded = file.cassette.interactions
        let redactor = redactor(for: attempts, links: links)
        var echoes = ValueLinks()
        func cleaned(_ live: Interaction, for index: Int) -> Interaction {
            // The cassette keeps its request, so it must keep the echoes of that request too.
            let response = echoes.translating(live, into: recorded[index], rules: rules).response.map {
                links.restoring(resendPolicy.withRecordedOrigin($0), like: recorded[index])
            }
            var answered = Interaction(request: recorded[index].request, response: response)
            answered.isOpen = live.isOpen
            return redactor.redact(answered).droppingHeaders(by: rules)
        }

        var result = Report.File(path: file.path)
        var learned = Rules()
        for (index, attempt) in attempts {
            guard let first = try? attempt.outcome.get(), let second = attempt.second else { continue }
            learned = learned + Rules(learn(from: cleaned(first, for: index), and: cleaned(second, for: index)))
        }
        result.ruleChanges = learned.all.map { ($0.kind, $0.description, true) }

        var cassette = file.cassette
        cassette.rules = cassette.rules + learned + options.rules.aboutSecrets
        var didChange = !learned.all.isEmpty
        var shown = recorded.map(redactor.redact)
        if shown.contains(where: \.isModified) {
            result.warning = "it holds a secret; 'cassette lint --fix' redacts it"
        }
        let modelChecks = options.expectations.checks(of: shown)
        shown = modelChecks.learned()
        let sent = Set(attempts.filter { (try? $0.value.outcome.get()) != nil }.map(\.key))
        let transient = TransientRecordings(shown, rules: rules, wasSent: sent.contains)
        let followedURLs = FollowedURLs(recorded)
        for (index, attempt) in attempts {
            var entry = Report.Entry(.unchanged, old: shown[index])
            switch attempt.outcome {
            case .failure(let notVerified):
                entry.verdict = notVerified.isSkip ? .skipped : .unverified
                entry.reason = redactor.redact(text: notVerified.reason).printable
            case .success(let live):
                let new = grade(
                    &entry, old: shown[index], live: cleaned(live, for: index), rules: rules + learned,
                    transient: transient.byIndex[index]
                ) {
                    issued.keepsIssuedValues(index, becoming: $0)
                        && followedURLs.areStillReached(recorded[index], at: index, becoming: $0)
                }
                modelChecks.regrade(&entry, at: index, live: live.response, redactor: redactor)
                if let new, new != shown[index].response {
                    cassette.interactions[index].response = new
                    cassette.interactions[index].markUnseenFields(since: shown[index].response)
                    didChange = true
                }
            }
            result.entries.append(entry)
        }
        if didChange, shouldWrite(result) { save(cassette, checkedBy: redactor, noting: &result) }
        return result
    }

    /// Returns a redactor that knows every secret of the run, under the placeholders that the cassette has for them.
    private func redactor(for attempts: [(key: Int, value: VerificationAttempt)], links: ValueLinks) -> Redactor {
        let recorded = file.cassette.interactions
        let redactor = Redactor(rules: rules, named: options.secrets)
        for (name, value) in links.issuedSecrets { redactor.adopt(name, for: value) }
        for (index, attempt) in attempts {
            let request = recorded[index].request
            if let incoming = attempt.incoming { redactor.learn(Interaction(request: incoming, response: nil)) }
            for case let live? in [try? attempt.outcome.get(), attempt.second] {
                // Rules name the recorded URL. With a target the request went to another URL, so both are used.
                redactor.learn(Interaction(request: live.request, response: nil))
                redactor.learn(Interaction(request: request, response: live.response))
                redactor.adopt(from: recorded[index], for: live)
            }
            redactor.learn(recorded[index])
        }
        redactor.number(around: recorded)
        return redactor
    }

    /// Compares a live response with its recording, and writes the verdict into `entry`.
    /// - Parameter replays: Tells whether the cassette's later requests would still follow from a response.
    /// - Returns: The response to write, if any.
    private func grade(
        _ entry: inout Report.Entry, old: Interaction, live: Interaction, rules: Rules,
        transient: TransientRecordings.State?,
        replays: (HTTPResponse) -> Bool
    ) -> HTTPResponse? {
        let comparison = Comparison(old: old, new: live, rules: rules)
        entry.differences = comparison.differences
        entry.new = comparison.merged
        if let transient {
            let shapes = transient.answers.map {
                Comparison(old: $0, new: live, rules: rules).differences.filter { $0.severity > .values }
            }
            entry.differences = shapes.min { $0.severity ?? .values < $1.severity ?? .values } ?? []
            entry.reason = "\(transient.cause), so only its shape is checked; record it again to update it"
            if transient.followsWrite, entry.differences.contains(where: { $0.field.part == .status }) {
                entry.verdict = .skipped
                entry.differences = []
                entry.new = nil
                entry.reason = transient.cause
                return nil
            }
        }
        guard !entry.differences.isEmpty else { return nil }
        entry.verdict = .changed
        guard transient == nil else { return nil }
        if !options.keepsValues, let whole = comparison.merged.response, replays(whole) { return whole }

        let kept = Comparison(old: old, new: live, rules: rules.keepingValues)
        let hasChangedShape = kept.differences.severity ?? .values > .values
        if hasChangedShape, let reshaped = kept.merged.response, replays(reshaped) {
            entry.new = kept.merged
            if !options.keepsValues {
                entry.reason = "later requests depend on its values, so it takes only the new shape"
            }
            return reshaped
        }
        if hasChangedShape || !options.keepsValues {
            entry.reason = "later requests would no longer follow from it; record it again to update it"
        } else {
            entry.new = old
        }
        return nil
    }

    /// Returns `ignore` rules for the values that differ between two live responses. If the cassette has several
    /// routes, the rules apply only to this one.
    private func learn(from first: Interaction, and second: Interaction) -> [Rule] {
        let request = first.request
        let isOnlyRoute = file.cassette.interactions.allSatisfy {
            RequestMatcher.route(of: $0.request) == RequestMatcher.route(of: request)
        }
        let path = Placeholder.anonymous(request.url.path).replacingAll(
            Placeholder.text(Placeholder.anyName), with: "*")
        let pattern = isOnlyRoute ? nil : try? RequestPattern(parsing: "\(request.method) \(path)")
        return Comparison(old: first, new: second, rules: rules).differences.filter {
            $0.severity == .values && $0.kind == .changed
        }
        .map { Rule(.ignore, $0.field.anyElement, where: pattern) }
    }

    private func save(_ cassette: Cassette, checkedBy redactor: Redactor, noting result: inout Report.File) {
        do {
            try redactor.check(cassette, for: file.path, replacing: file.cassette)
            let didWrite = try CassetteFile.update(file.path) { current in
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
