/// The fields that a list of rules names for one request.
package struct FieldSet: Sendable {
    /// The fields that are named whole.
    private let fields: [FieldPath]
    /// The fields of which only some parts are named.
    private let parts: [(fields: FieldSet, pattern: ValuePattern)]

    /// If there are many fields: those of the body that have no wildcard, which are looked up, and all the others.
    private var index: (exact: Set<FieldPath>, others: [FieldPath])?

    /// Up to so many fields, following them all is quicker than a lookup.
    private static let mostFollowed: Int = 16

    package init(_ fields: [FieldPath], parts: [(fields: FieldSet, pattern: ValuePattern)] = []) {
        self.fields = fields
        self.parts = parts
        guard fields.count > Self.mostFollowed else { return }
        func isExact(_ field: FieldPath) -> Bool {
            field.part == .body && !field.steps.contains { $0 == .anyKey || $0 == .anyIndex || $0 == .anyDepth }
        }
        index = (Set(fields.filter(isExact)), fields.filter { !isExact($0) })
    }

    package var isEmpty: Bool { fields.isEmpty && parts.isEmpty }

    /// Whether a rule names all of `field`, or something that holds it.
    package func covers(_ field: FieldPath) -> Bool {
        guard let index, !field.hasImplicitLists else {
            return !fields.isEmpty && cursor(at: field).atOnlyElement(of: field).isCovered
        }
        let holders = (0...field.steps.count).lazy.map {
            FieldPath(field.side, field.part, Array(field.steps.prefix($0)))
        }
        return holders.contains(where: index.exact.contains)
            || Self.cursor(at: field, following: index.others).isCovered
    }

    /// Whether a rule names exactly this field.
    package func names(_ field: FieldPath) -> Bool { !fields.isEmpty && cursor(at: field).isNamed }

    /// The parts of a field's value that rules with `~` name, in order.
    package func ranges(in value: @autoclosure () -> Bytes, of field: FieldPath) -> [Range<Int>] {
        guard !parts.isEmpty else { return [] }
        let found = parts.filter { $0.fields.covers(field) }.flatMap { $0.pattern.ranges(in: value()) }
        return Set(found).sorted { $0.lowerBound < $1.lowerBound }
    }

    /// The value with one mark for each part that a rule with `~` names. The mark of a time keeps its form, so that
    /// milliseconds do not pass for seconds.
    package func masking(_ value: Bytes, of field: FieldPath) -> Bytes {
        guard !parts.isEmpty else { return value }
        let marks = ranges(in: value, of: field).map { range in
            let isTime = parts.contains { $0.pattern == .time }
            let form = isTime ? Timestamp.whole(value.slice(range)).map { "(\($0.formName))" } : nil
            return Splice(range, with: "\u{2026}\(form ?? "")")
        }
        return value.applying(marks)
    }

    package func cursor(_ side: FieldPath.Side, _ part: FieldPath.Part) -> FieldCursor {
        Self.cursor(side, part, following: fields)
    }

    package func cursor(at field: FieldPath) -> FieldCursor { Self.cursor(at: field, following: fields) }

    private static func cursor(_ side: FieldPath.Side, _ part: FieldPath.Part, following fields: [FieldPath])
        -> FieldCursor
    {
        let tails = fields.filter { $0.side == side && ($0.part == part || $0.part == .all) }.map { $0.steps[...] }
        return FieldCursor(tails: tails, wasCovered: false, ignoresCase: part == .header)
    }

    private static func cursor(at field: FieldPath, following fields: [FieldPath]) -> FieldCursor {
        var start = cursor(field.side, field.part, following: fields)
        start.hasImplicitLists = field.hasImplicitLists
        return field.steps.reduce(start) { $0.advanced(by: $1) }
    }
}
