import CassetteCore
import CassetteDrift

extension ModelChecks {
    /// Decodes a live response, which has the last word. It settles what a saved model cannot tell.
    func regrade(_ entry: inout Report.Entry, at index: Int, live: HTTPResponse?, secrets: SecretSet) {
        guard let live, live.status == interactions[index].response?.status, entry.verdict != .skipped else { return }
        let recordedTypes = Set((interactions[index].response?.documents ?? []).map(\.eventType))
        let ofNewTypes = live.documents.filter { !recordedTypes.contains($0.eventType) }
        for use in uses[index] ?? [] {
            let model = models[use.model]
            let own = use.documents(in: live)
            let isBroken = entry.differences.contains { $0.models?.broken.contains(model.name) == true }
            if model.traps(on: (own + ofNewTypes).map(\.value)) {
                if !isBroken {
                    entry.noteBreak(of: model.name, at: own.first?.place ?? .responseBody, reason: "it traps")
                }
            } else if let failed = own.first(where: { model.failure(of: $0.value.raw) != nil }) {
                guard !isBroken, !use.isTentative else { continue }
                let (field, reason) = cause(ofFailureOn: failed, use: use, secrets: secrets)
                entry.noteBreak(of: model.name, at: field, reason: reason)
            } else if !own.isEmpty, ofNewTypes.allSatisfy({ model.failure(of: $0.value.raw) == nil }) {
                for position in entry.differences.indices { entry.differences[position].noteDecoding(by: model.name) }
            }
        }
        entry.differences = entry.differences.worstFirst
    }

    /// The field that a live document fails on, and the decoder's words. Both are redacted.
    private func cause(ofFailureOn document: ResponseDocument, use: Use, secrets: SecretSet) -> (FieldPath, String) {
        let model = models[use.model]
        guard let failure = model.failure(of: document.value.raw) else { return (document.place, "it throws") }
        let (inner, reason) = model.cause(
            of: failure, in: document.value.raw, recorded: documents(of: use).first?.value.raw)
        var field = document.place
        for step in inner.steps {
            if case .key(let key) = step {
                field.steps.append(.key(secrets.redact(text: key)))
            } else {
                field.steps.append(step)
            }
        }
        return (field, secrets.redact(text: reason).shortened(to: Self.longestReason))
    }
}

extension Report.Entry {
    fileprivate mutating func noteBreak(of model: String, at field: FieldPath, reason: String) {
        let existing = differences.firstIndex { $0.covers(field) && $0.count == 1 }
        if existing == nil { differences.append(Change(field, .changed, because: .modelBreaks)) }
        differences[existing ?? differences.count - 1].noteBreak(of: model, reason: reason)
        verdict = .changed
    }
}
