extension Refresher {
    /// Compares what came back with the recordings, and saves the changes if `shouldWrite` agrees.
    package func finish(shouldWrite: (RefreshResult) -> Bool) -> RefreshResult {
        let (trips, flow) = state.withLock { ($0.trips.sorted { $0.key < $1.key }, $0.flow) }
        let recorded = file.cassette.interactions
        let redactor = redactor(for: trips, flow: flow)
        func cleaned(_ live: Interaction, for index: Int) -> Interaction {
            let response = live.response.map {
                flow.restoring(sending.unaimed($0), url: recorded[index].request.url, secrets: false)
            }
            return redactor.redact(Interaction(request: recorded[index].request, response: response))
        }

        var result = RefreshResult(path: file.path)
        for (index, trip) in trips {
            guard let first = try? trip.outcome.get(), let second = trip.second else { continue }
            let rules = learn(from: cleaned(first, for: index), and: cleaned(second, for: index))
            result.learnedRules += rules.filter { !result.learnedRules.contains($0) }
        }
        var learned = Rules()
        learned.ignore = result.learnedRules

        var cassette = file.cassette
        cassette.rules = cassette.rules + learned
        var didChange = !result.learnedRules.isEmpty
        let shown = recorded.map(redactor.redact)
        let polls = pollingAnswers(in: shown)
        for (index, trip) in trips {
            var entry = RefreshResult.Entry(old: shown[index], verdict: .unchanged)
            switch trip.outcome {
            case .failure(let setback):
                (entry.verdict, entry.reason) = (
                    setback.isSkip ? .skipped : .unverified, redactor.redact(text: setback.reason).printable
                )
            case .success(let live):
                judge(
                    &entry, live: cleaned(live, for: index), rules: rules + learned, poll: polls[index],
                    didMove: trip.didMove)
                if entry.reason == nil || trip.didMove, let new = entry.new, new.response != shown[index].response {
                    (cassette.interactions[index].response, didChange) = (new.response, true)
                }
            }
            result.entries.append(entry)
        }
        if didChange, shouldWrite(result) { save(cassette, noting: &result) }
        return result
    }

    /// A redactor that knows every secret of the run, under the placeholders that the cassette has for them.
    private func redactor(for trips: [(key: Int, value: Trip)], flow: Flow) -> Redactor {
        let recorded = file.cassette.interactions
        let redactor = Redactor(rules: rules, named: options.secrets)
        for (name, value) in flow.issuedSecrets { redactor.adopt(name, for: value) }
        for (index, trip) in trips {
            let request = recorded[index].request
            if let asked = trip.asked { redactor.learn(Interaction(request: asked, response: nil)) }
            for case let live? in [try? trip.outcome.get(), trip.second] {
                // Rules name the recorded URL, which is not the one that was asked if there is a target.
                redactor.learn(Interaction(request: live.request, response: nil))
                redactor.learn(Interaction(request: request, response: live.response))
                redactor.adopt(from: recorded[index], for: live)
            }
            redactor.learn(recorded[index])
        }
        redactor.number(around: recorded)
        return redactor
    }

    private func judge(
        _ entry: inout RefreshResult.Entry, live: Interaction, rules: Rules, poll: [Interaction]?, didMove: Bool
    ) {
        let comparison = Comparison(old: entry.old, new: live, rules: rules)
        (entry.differences, entry.new) = (comparison.differences, comparison.merged)
        if let poll {
            // The live answer need only have the shape of one of the recorded ones.
            let shapes = poll.map {
                Comparison(old: $0, new: live, rules: rules).differences.filter { $0.severity > .values }
            }
            entry.differences = shapes.min { $0.severity ?? .values < $1.severity ?? .values } ?? []
            entry.reason = "it was recorded with differing answers, so only its shape is checked"
        } else if options.keepsValues || didMove, !entry.differences.isEmpty {
            var keeping = rules
            keeping.ignore += [.body, .events].map { FieldRule(Field(.response, $0)) }
            let kept = Comparison(old: entry.old, new: live, rules: keeping)
            entry.new = kept.differences.severity ?? .values > .values ? kept.merged : entry.old
            if didMove { entry.reason = "a value that later requests use has moved, so the recorded values stay" }
        }
        entry.verdict = entry.differences.isEmpty ? .unchanged : .changed
    }

    /// For each request that is recorded several times with differing answers, those answers.
    private func pollingAnswers(in interactions: [Interaction]) -> [Int: [Interaction]] {
        struct Key: Hashable {
            let terms: Bytes
            let profile: HeaderProfile
        }
        let groups = Dictionary(grouping: interactions.indices) {
            Key(
                terms: RequestTerms(interactions[$0].request, rules: rules).key(),
                profile: HeaderProfile(interactions[$0].request, rules: rules))
        }
        var polls: [Int: [Interaction]] = [:]
        for indices in groups.values where indices.count > 1 {
            let answers = indices.map { interactions[$0] }
            guard answers.contains(where: { !Comparison(old: answers[0], new: $0, rules: rules).differences.isEmpty })
            else { continue }
            // The ends of a long series hold its shapes.
            let ends = answers.count > 8 ? Array(answers.prefix(4) + answers.suffix(4)) : answers
            for index in indices { polls[index] = [interactions[index]] + ends }
        }
        return polls
    }

    /// Rules for the values that differ between two live answers, narrowed to the route if there are several.
    private func learn(from first: Interaction, and second: Interaction) -> [FieldRule] {
        let request = first.request
        let isOnlyRoute = file.cassette.interactions.allSatisfy {
            Player.route(of: $0.request) == Player.route(of: request)
        }
        let path = Placeholder.anonymous(request.url.path).replacingAll(
            Placeholder.text(Placeholder.anyName), with: "*")
        let pattern = isOnlyRoute ? nil : try? RequestPattern(parsing: "\(request.method) \(path)")
        return Comparison(old: first, new: second, rules: rules).differences.filter {
            $0.severity == .values && $0.kind == .changed
        }
        .map { FieldRule($0.field.anyElement, where: pattern) }
    }

    private func save(_ cassette: Cassette, noting result: inout RefreshResult) {
        do {
            result.wasRewritten = try CassetteFile.update(file.path) { current in
                guard current.text != file.text else { return cassette }
                // Another test that shares the cassette has saved meanwhile. Ours go over its work, one by one.
                var latest = current.cassette
                guard latest.interactions.map(\.request) == file.cassette.interactions.map(\.request) else {
                    throw CassetteError(.couldNotRun, "\(file.path) changed during the refresh, and was left as it is")
                }
                for (index, ours) in cassette.interactions.enumerated()
                where ours.source == nil && !latest.interactions[index].isPinned {
                    latest.interactions[index].response = ours.response
                }
                latest.rules = latest.rules + cassette.rules
                return latest
            }
        } catch {
            result.error = CassetteError(.couldNotRun, "\(error)")
        }
    }
}
