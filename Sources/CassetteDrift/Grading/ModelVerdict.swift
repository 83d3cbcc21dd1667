import CassetteCore

/// What the app's models make of a change.
package struct ModelVerdict: Equatable, Sendable {
    /// The models that no longer decode because of it.
    package var broken: [String] = []
    /// The models that still decode, but no longer get a value that they read.
    var losing: [String] = []
    /// What shows that they lose it.
    var loss: Evidence = .valueDropped
    /// The models of which the cassette does not say what they make of it.
    var unsure: [String] = []
    /// The test that can settle that, if the cassette is not named after it.
    var test: String?
    /// The models that read the field, and still decode.
    var accepting: [String] = []
    var unaware: [String] = []
    /// What the model needs, or the decoder's own words if a test has decoded the live response.
    var reason: String?

    var isHarmful: Bool { !broken.isEmpty || !losing.isEmpty }

    var evidence: Evidence {
        if !broken.isEmpty { return .modelBreaks }
        if !losing.isEmpty { return loss }
        if !unsure.isEmpty { return .modelUnsure }
        return accepting.isEmpty ? .modelDoesNotRead : .modelAccepts
    }

    var text: String {
        func list(_ names: [String]) -> String { names.distinct(by: \.self).joined(separator: ", ") }
        let detail = reason.map { ": " + $0 } ?? ""
        switch evidence {
        case .modelBreaks: return "breaks " + list(broken) + detail
        case .modelUnsure: return "not tested with " + list(unsure)
        case .modelAccepts: return "accepted by " + list(accepting)
        case .modelDoesNotRead: return "not read by " + list(unaware)
        default: return "lost to " + list(losing) + detail
        }
    }
}

extension Change {
    package mutating func noteBreak(of model: String, reason: String? = nil) {
        var verdict = models ?? ModelVerdict()
        verdict.broken.append(model)
        if let reason { verdict.reason = reason }
        accept(verdict)
    }

    mutating func noteLoss(to model: String, because evidence: Evidence, reason: String?) {
        var verdict = models ?? ModelVerdict()
        verdict.losing.append(model)
        verdict.loss = evidence
        if verdict.broken.isEmpty { verdict.reason = reason }
        accept(verdict)
    }

    mutating func noteDoubt(of model: String, test: String?) {
        var verdict = models ?? ModelVerdict()
        verdict.unsure.append(model)
        if let test { verdict.test = test }
        accept(verdict)
    }

    /// Takes back what the saved model has said, since the real one has decoded the response.
    package mutating func noteDecoding(by model: String) {
        guard var verdict = models, verdict.broken.contains(model) || verdict.unsure.contains(model) else { return }
        verdict.broken.removeAll { $0 == model }
        verdict.unsure.removeAll { $0 == model }
        verdict.accepting.append(model)
        accept(verdict)
    }
}

extension Report.Entry {
    /// Whether a saved model cannot tell if it reads the new response, and nothing else is breaking.
    package var needsTest: Bool {
        differences.contains { $0.evidence == .modelUnsure } && differences.severity != .breaking
    }

    /// Names the test that can tell whether the app reads the new response.
    package func adviceOnTest(ofCassetteAt path: String) -> String {
        let named = differences.lazy.compactMap { $0.models?.test }.first
        // A test's own cassette is `cassettes/Suite/test.json`.
        let names = path.dropLast(path.hasSuffix(".json") ? ".json".count : 0).split(separator: "/")
        let own = names.lastIndex(of: "cassettes").map { names[($0 + 1)...] } ?? names.suffix(2)
        let test = named ?? own.joined(separator: "/")
        return
            "the saved models cannot tell whether the app reads this; run the test \(test) with CASSETTE_REFRESH=check"
            .printable
    }

    /// Makes the interaction unverified if it needs a test. Its response must then stay as it is, or the next refresh
    /// would find no change.
    package mutating func leaveToTestIfNeeded(ofCassetteAt path: String) {
        guard needsTest else { return }
        verdict = .unverified
        reason = adviceOnTest(ofCassetteAt: path)
    }
}
