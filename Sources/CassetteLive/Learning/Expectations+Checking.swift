import CassetteCore
import CassetteDrift
import CassetteEngine

extension Expectations {
    func checks(of interactions: [Interaction]) -> ModelChecks {
        ModelChecks(self, watched: log?.summary, of: interactions)
    }

    /// Throws if a new recording does not decode, so that it does not replace a good one.
    func requireDecoding(of cassette: Cassette) throws {
        let failures = ModelChecks(self, watched: nil, of: cassette.interactions).decodingFailures
        guard failures.isEmpty else { throw CassetteError(.couldNotRun, failures.joined(separator: "\n")) }
    }

    /// Checks the cassette as the run has left it. A run that may write also saves what the models read.
    func finish(_ opened: CassetteFile?, options: RunOptions, succeeded: Bool, report: inout RunReport) {
        // A predicate holds on to its engine, which holds on to this.
        defer { removeAll() }
        let writes = options.mode.fileAccess != .read
        let mayHaveOldModels =
            options.dropsUnrequested && opened?.cassette.interactions.contains { !$0.models.isEmpty } == true
        guard mayHaveOldModels || !isEmpty else { return }
        let hasPassed =
            succeeded && report.missCount == 0 && !report.hasProblems
            && !report.refreshes.contains { $0.severity == .breaking }
        guard hasPassed || !writes || options.mode == .learn else { return }
        do {
            let file = try opened.map { writes ? try CassetteFile.loadIfPresent($0.path) : $0 }
            let expected = ModelChecks(self, watched: nil, of: file?.cassette.interactions ?? [])
            let failures =
                expected.decodingFailures + (hasPassed ? expected.unmatched.map { $0.message(for: file) } : [])
            for failure in failures { report.add(problem: .modelFailed(message: failure)) }
            guard hasPassed, failures.isEmpty, let file, !file.cassette.interactions.isEmpty else { return }
            guard !writes else {
                return try save(in: file.path, dropsOthers: options.dropsUnrequested, report: &report)
            }
            reportStaleModels(of: file, expected: expected, isOwnCassette: options.dropsUnrequested, in: &report)
        } catch {
            report.add(problem: .failed(error))
        }
    }

    /// What the test expects must be saved as it is. A model that was only watched never fails a replay.
    private func reportStaleModels(
        of file: CassetteFile, expected: ModelChecks, isOwnCassette: Bool, in report: inout RunReport
    ) {
        let watched = log?.summary ?? DecodingLog.Summary()
        var stale = expected.staleModels
        for (name, index) in isOwnCassette ? expected.unexpectedModels : []
        where !watched.models.contains(where: { $0.name == name }) {
            stale.append("the test no longer expects \(name.printable) of \(expected.title(at: index))")
        }
        for finding in stale { report.add(problem: .staleModel(finding: finding, path: file.path)) }
        for name in expected.unsavedNames { report.add(note: .unlistedModel(name: name, path: file.path)) }
        report.outdatedModels = watched.outdatedNames(in: file.cassette.interactions).filter {
            !expected.unsavedNames.contains($0)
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

extension DecodingLog.Summary {
    /// The models that have read a response for which they are not saved, or are saved with other declarations.
    fileprivate func outdatedNames(in interactions: [Interaction]) -> [String] {
        guard !models.isEmpty else { return [] }
        let pairing = DeliveryPairing(interactions)
        let fingerprints = models.map { TypeFingerprint.of($0.type) }
        var outdated: Set<Int> = []
        var checked: [Bytes: [DecodingLog.Reader]] = [:]
        for delivery in deliveries where !delivery.readers.isEmpty {
            guard checked.updateValue(delivery.readers, forKey: delivery.request.url.text) != delivery.readers else {
                continue
            }
            let candidates = pairing.candidates(for: delivery)
            for reader in delivery.readers where !candidates.isEmpty {
                let isSaved = candidates.contains { index in
                    interactions[index].models.contains { $0.value.fingerprint == fingerprints[reader.model] }
                }
                if !isSaved { outdated.insert(reader.model) }
            }
        }
        return outdated.sorted().map { models[$0].name }
    }
}
