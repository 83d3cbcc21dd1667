import CassetteCore

extension Model {
    /// Each trap costs a new start, and a model that traps more often than this is learned from real values alone.
    private static let mostTraps: Int = 200
    /// Each stall costs seconds.
    private static let mostStalls: Int = 4

    /// Learns what the model reads. Where it is safe, it is also tried on values that no response has.
    /// - Parameter documents: Bodies or events that it has decoded.
    package func learn(from documents: [JSONValue]) -> SavedModel {
        learnWithTrials(from: documents) ?? trace(documents)
    }

    /// What the model asks of these documents. It is given no other value, so it cannot trap.
    func trace(_ documents: [JSONValue]) -> SavedModel {
        Self.isOwnDecoding.withValue(true) { ModelLearner(self, traps: nil).learn(from: documents) }
    }

    /// Returns nil where there is no sandbox to make the trials in.
    func learnWithTrials(from documents: [JSONValue]) -> SavedModel? {
        var traps: Set<Sandbox.Trial> = []
        var stalls: [Sandbox.Trial?] = []
        while traps.count < Self.mostTraps, stalls.count < Self.mostStalls {
            let outcome = Self.isOwnDecoding.withValue(true) {
                Sandbox.run {
                    ModelTable.text(of: ModelLearner(self, traps: traps).learn(from: documents), named: name)
                }
            }
            switch outcome {
            case .finished(let text):
                return ModelTable.model(in: text, named: name)
            case .trapped(let trial):
                guard let trial, traps.insert(trial).inserted else { return nil }
            case .stalled(let trial):
                if let trial, stalls.contains(trial) { traps.insert(trial) }
                stalls.append(trial)
            case .unavailable:
                return nil
            }
        }
        return nil
    }

    /// Whether decoding one of these live documents would end the process.
    package func traps(on documents: [JSONValue]) -> Bool {
        let outcome = Sandbox.run {
            for document in documents { _ = failure(of: document.raw) }
            return ""
        }
        guard case .trapped = outcome else { return false }
        return true
    }
}
