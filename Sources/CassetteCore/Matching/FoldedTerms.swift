/// The values of a very large body past those that a match key holds one by one. They take little more room here than
/// in the body.
///
/// They become two terms, which match if every one of the values would. One stands for their fields, and the other is
/// their text, in which a placeholder or a clock value counts as it does in any text.
struct FoldedTerms {
    /// No rule can name it, since it is no field of the body.
    static let field: FieldPath = FieldPath(.request, .body, [.key("(the rest of a large body)")])

    private(set) var count: Int = 0
    private var fields: Hasher = Hasher()
    private var text: [UInt8] = []

    mutating func add(_ term: MatchKey.Term) {
        count += 1
        fields.combine(term.field)
        fields.combine(term.literal == nil)
        // A time keeps its spelling, so that it is still seen to be one.
        let isTime = term.literal.flatMap(Timestamp.whole) != nil
        JSONString.appendEscaped(isTime ? term.text : term.value, to: &text)
        // No escaped value holds a line feed. With as many of them on both sides, a placeholder can match only one value.
        text.append(.lineFeed)
    }

    var terms: [MatchKey.Term] {
        guard count > 0 else { return [] }
        let outline: Bytes = "\(counted(count, "value")) in the fields \(UInt(bitPattern: fields.finalize()))"
        return [Bytes(text), outline].map { MatchKey.Term(field: Self.field, value: $0, literal: nil) }
    }
}
