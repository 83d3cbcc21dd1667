/// The fields that a list of rules names for one request.
package struct FieldSet: Sendable {
    /// The fields that are named whole.
    private let fields: [FieldPath]
    /// The fields of which only some parts are named.
    private let parts: [(fields: FieldSet, pattern: ValuePattern)]

    package init(_ rules: [Rule], for request: HTTPRequest) {
        guard !rules.isEmpty else {
            self.init([])
            return
        }
        let applying = rules.filter { $0.applies(to: request) }
        self.init(
            applying.compactMap { $0.part == nil ? $0.field : nil },
            parts: applying.compactMap { rule in rule.part.flatMap { part in rule.field.map { (FieldSet([$0]), part) } }
            })
    }

    init(_ fields: [FieldPath], parts: [(fields: FieldSet, pattern: ValuePattern)] = []) {
        self.fields = fields
        self.parts = parts
    }

    package var isEmpty: Bool { fields.isEmpty && parts.isEmpty }

    /// Whether a rule names all of `field`, or something that holds it.
    package func covers(_ field: FieldPath) -> Bool { !fields.isEmpty && cursor(at: field).isCovered }

    /// Whether a rule names exactly this field.
    func names(_ field: FieldPath) -> Bool { !fields.isEmpty && cursor(at: field).isNamed }

    /// The parts of a field's value that rules with `~` name, in order.
    func ranges(in value: @autoclosure () -> Bytes, of field: FieldPath) -> [Range<Int>] {
        guard !parts.isEmpty else { return [] }
        let found = parts.filter { $0.fields.covers(field) }.flatMap { $0.pattern.ranges(in: value()) }
        return Set(found).sorted { $0.lowerBound < $1.lowerBound }
    }

    /// The value with one mark for each part that a rule with `~` names.
    func masking(_ value: Bytes, of field: FieldPath) -> Bytes {
        parts.isEmpty ? value : value.applying(ranges(in: value, of: field).map { Splice($0, with: "\u{2026}") })
    }

    func cursor(_ side: FieldPath.Side, _ part: FieldPath.Part) -> FieldCursor {
        let tails = fields.filter { $0.side == side && ($0.part == part || $0.part == .all) }.map { $0.steps[...] }
        return FieldCursor(tails: tails, wasCovered: false, ignoresCase: part == .header)
    }

    private func cursor(at field: FieldPath) -> FieldCursor {
        field.steps.reduce(cursor(field.side, field.part)) { $0.advanced(by: $1) }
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
