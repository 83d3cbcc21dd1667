import CassetteCore

extension Engine {
    /// A run gives so many explanations. A body whose keys are ids has new fields without end.
    private static let explanationLimit: Int = 1000

    /// Tells the user at once. The event is not added to the run's report.
    package func tell(_ event: RunEvent) {
        options.observer?(message(for: event))
    }

    /// Notes something that could not be recorded or verified. A repeated message is listed only once.
    package func note(problem: RunProblem) {
        let message = message(for: .problem(problem))
        state.withLock { state in
            guard state.problemTexts.count < RunReport.listLimit, state.problemTexts.insert(message.text).inserted
            else { return }
            state.report.add(problem: problem)
        }
        options.observer?(message)
    }

    /// Tells why a value was treated as it was, if the options ask for that, and once for each field and reason.
    package func explain(_ explanation: Explanation) {
        guard options.explains else { return }
        let isNew = explained.withLock { $0.count < Self.explanationLimit && $0.insert(explanation.key).inserted }
        if isNew { tell(.explanation(explanation)) }
    }

    /// Plays a recording, and explains what was hidden, excused, bound or moved in it.
    package func play(_ selection: CassetteSet.Selection) -> Answer {
        if options.explains { Explanation.all(for: selection, now: options.clock()).forEach(explain) }
        return selection.play()
    }

    /// The renderer for the report that ends a run.
    func renderer(for report: RunReport) -> RunRenderer {
        // Only problems quote live traffic. The rest is about a redacted file, and is not worth a search of the run.
        guard report.hasProblems else {
            return RunRenderer(advice: options.advice, hiding: SecretSet(named: options.secrets))
        }
        return renderer(for: report.events)
    }

    private func message(for event: RunEvent) -> RunMessage {
        // A miss is redacted already, and a run may have very many.
        if case .miss(let miss) = event { return RunMessage(kind: .miss, text: miss.description) }
        return renderer(for: [event]).message(for: event)
    }

    private func renderer(for events: [RunEvent]) -> RunRenderer {
        RunRenderer(advice: options.advice, hiding: secrets(in: events.compactMap(\.liveRequest)))
    }
}
