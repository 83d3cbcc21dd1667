import CassetteCore

/// Finds the field that a decoder has failed on, as the JSON spells it.
extension Model {
    /// - Parameter recorded: A body of the same kind that decodes, if there is one.
    package func cause(of failure: DecodeFailure, in body: Bytes, recorded: Bytes? = nil) -> (
        field: FieldPath, reason: String
    ) {
        guard let root = try? JSONValue(parsing: body) else { return (.responseBody, failure.reason) }
        let before = recorded.flatMap { try? JSONValue(parsing: $0) }
        guard failure.steps.isEmpty, !failure.isTypeMismatch else {
            return (Self.respelled(failure.steps, in: [root, before].compactMap { $0 }), failure.reason)
        }
        // Foundation says that the whole text is not valid JSON if there is a fraction in an `Int`.
        let isAboutNumber = failure.reason.hasSuffix("not valid JSON.")
        guard let field = culprit(of: failure, in: root, recorded: before) else {
            return (.responseBody, failure.reason)
        }
        return (field, isAboutNumber ? "the number does not fit its type" : failure.reason)
    }

    private static func respelled(_ steps: [FieldPath.Step], in roots: [JSONValue]) -> FieldPath {

        var field = FieldPath.responseBody
        var values = roots
        for step in steps {
            var spelled = step
            if case .key(let key) = step {
                let names = values.flatMap(\.members).map(\.name)
                spelled = .key(
                    names.first { $0 == key } ?? names.first { Words.folded($0) == Words.folded(key) } ?? key)
            }
            field.steps.append(spelled)
            values = values.flatMap(\.childrenByStep).filter { $0.step == spelled }.map(\.value)
        }
        return field
    }

    /// Some errors have no path: a fraction in an `Int`, and what a custom `init(from:)` throws. Suspect values are
    /// then replaced by harmless ones, and a binary search finds the one whose replacement changes the error.
    private func culprit(of failure: DecodeFailure, in root: JSONValue, recorded: JSONValue?) -> FieldPath? {
        let leaves = root.leaves(at: .responseBody)
        let known = Dictionary((recorded?.leaves(at: .responseBody) ?? []).map { ($0.field.anyElement, $0.value.raw) })
        { first, _ in first }
        for kind in [JSONValue.Kind.number, .string, .boolean] {
            let suspects = leaves.filter { $0.value.kind == kind }.compactMap { leaf -> (FieldPath, Splice)? in
                let fallback: Bytes? = kind == .number ? "1" : nil
                return (known[leaf.field.anyElement] ?? fallback).map {
                    (leaf.field, Splice(leaf.value.range, with: $0))
                }
            }
            func stillFails(replacing count: Int) -> Bool {
                self.failure(of: root, after: suspects.prefix(count).map(\.1)) == failure
            }
            guard !suspects.isEmpty, !stillFails(replacing: suspects.count) else { continue }
            var tooFew = 0
            var enough = suspects.count
            while enough - tooFew > 1 {
                let middle = (tooFew + enough) / 2
                if stillFails(replacing: middle) { tooFew = middle } else { enough = middle }
            }
            return suspects[enough - 1].0
        }
        return nil
    }
}
