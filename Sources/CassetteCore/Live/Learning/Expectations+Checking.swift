extension Expectations {
    func checks(of interactions: [Interaction]) -> ModelChecks {
        ModelChecks(all, of: interactions)
    }

    /// Throws if a new recording does not decode, so that it does not replace a good one.
    func requireDecoding(of cassette: Cassette) throws {
        let failures = checks(of: cassette.interactions).decodingFailures
        guard failures.isEmpty else { throw CassetteError(.couldNotRun, failures.joined(separator: "\n")) }
    }

    /// Checks the cassette as the run has left it. A run that may write also saves what the models read.
    func finish(_ opened: CassetteFile?, options: RunOptions, succeeded: Bool, report: inout RunReport) {
        // A predicate holds on to its engine, which holds on to this.
        defer { removeAll() }
        let writes = options.mode.fileAccess != .read
        let mayHaveOldLists =
            options.dropsUnrequested && opened?.cassette.interactions.contains { !$0.models.isEmpty } == true
        guard mayHaveOldLists || !isEmpty else { return }
        let hasPassed =
            succeeded && report.missCount == 0 && !report.hasProblems
            && !report.refreshes.contains { $0.severity == .breaking }
        guard hasPassed || !writes || options.mode == .learn else { return }
        do {
            let file = try opened.map { writes ? try CassetteFile.loadIfPresent($0.path) : $0 }
            let found = checks(of: file?.cassette.interactions ?? [])
            let failures = found.decodingFailures + (hasPassed ? found.unmatched.map { $0.message(for: file) } : [])
            for failure in failures { report.add(problem: .failed(CassetteError(.couldNotRun, failure))) }
            guard hasPassed, failures.isEmpty, let path = file?.path else { return }
            guard !writes else { return try save(in: path, dropsOthers: options.dropsUnrequested, report: &report) }
            let stale = found.staleLists + (options.dropsUnrequested ? found.unexpectedLists : [])
            for finding in stale { report.add(problem: .staleModel(finding: finding, path: path)) }
            for name in found.unlistedNames { report.add(note: .unlistedModel(name: name, path: path)) }
        } catch {
            report.add(problem: .failed(error))
        }
    }

    private func save(in path: String, dropsOthers: Bool, report: inout RunReport) throws {
        let didWrite = try CassetteFile.update(path) { current in
            var updated = current.cassette
            updated.interactions = checks(of: updated.interactions).learned(dropsOthers: dropsOthers)
            return updated.interactions.contains(where: \.isModified) ? updated : nil
        }
        if didWrite { report.add(note: .savedModels(path: path)) }
    }
}

extension Expectation {
    /// This many recordings show what a predicate should have said, and keep the message short.
    private static let listedInteractions: Int = 10

    fileprivate func message(for file: CassetteFile?) -> String {
        let start = "expect(\(model.name).self, from: \(predicate)) matches no recorded response with a body"
        guard let file else { return start + ", because the test has no cassette" }
        let recorded = file.cassette.interactions.prefix(Self.listedInteractions).map {
            "\n  \($0.request.title): \($0.outcome)"
        }
        return start + ". \(file.path) has:" + (recorded.isEmpty ? " nothing" : recorded.joined())
    }
}
