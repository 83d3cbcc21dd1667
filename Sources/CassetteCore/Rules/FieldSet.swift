/// The fields that a list of rules names for one request.
package struct FieldSet: Sendable {
    let fields: [FieldPath]

    package init(_ rules: [Rule], for request: HTTPRequest) {
        fields = rules.isEmpty ? [] : rules.filter { $0.applies(to: request) }.compactMap(\.field)
    }

    package var isEmpty: Bool { fields.isEmpty }

    /// Whether a rule names `field`, or something that holds it.
    package func covers(_ field: FieldPath) -> Bool {
        !fields.isEmpty && field.steps.reduce(cursor(field.side, field.part)) { $0.advanced(by: $1) }.isCovered
    }

    func cursor(_ side: FieldPath.Side, _ part: FieldPath.Part) -> FieldCursor {
        let tails = fields.filter { $0.side == side && $0.part == part }.map { $0.steps[...] }
        return FieldCursor(tails: tails, wasCovered: false, ignoresCase: part == .header)
    }
}

/// Follows rules down a document one step at a time, so that a walk never has to spell out its path.
struct FieldCursor {
    /// The remaining steps of each rule that has matched the path so far.
    private let tails: [ArraySlice<FieldPath.Step>]
    private let ignoresCase: Bool
    /// Whether a rule names exactly this place.
    let isNamed: Bool
    /// Whether a rule names this place or one above it.
    let isCovered: Bool

    init(tails: [ArraySlice<FieldPath.Step>], wasCovered: Bool, ignoresCase: Bool) {
        self.tails = tails
        self.ignoresCase = ignoresCase
        isNamed = tails.contains(where: \.isEmpty)
        isCovered = wasCovered || isNamed
    }

    func advanced(by step: @autoclosure () -> FieldPath.Step) -> FieldCursor {
        guard !tails.isEmpty else { return self }
        let step = step()
        var next: [ArraySlice<FieldPath.Step>] = []
        for var tail in tails {
            if tail.first == .anyDepth {
                if !next.contains(tail) { next.append(tail) }
                tail = tail.dropFirst()
            }
            if let wanted = tail.first, wanted.accepts(step, ignoringCase: ignoresCase),
                !next.contains(tail.dropFirst())
            {
                next.append(tail.dropFirst())
            }
        }
        return FieldCursor(tails: next, wasCovered: isCovered, ignoresCase: ignoresCase)
    }

}
