/// The values of a very large body past those that a match key holds one by one. They take little more room here than
/// in the body.
///
/// They become two terms, which match if every one of the values would. One stands for their fields, and the other is
/// their text, in which a placeholder or a clock value counts as it does in any text.
struct FoldedTerms {
    /// No rule can name it, since it is no field of the body.
    static let field: FieldPath = FieldPath(.request, .body, [.key("(the rest of a large body)")])

    /// UTF-8 has neither of these bytes.
    private static let escape: UInt8 = 0xFE
    private static let separator: UInt8 = 0xFF

    private(set) var count: Int = 0
    private var fields: Hasher = Hasher()
    private var text: [UInt8] = []

    mutating func add(_ term: MatchKey.Term) {
        count += 1
        fields.combine(term.field)
        fields.combine(term.literal == nil)
        for byte in Self.text(of: term) {
            if byte >= Self.escape {
                text += [Self.escape, byte - Self.escape]
            } else {
                text.append(byte)
            }
        }
        // No escaped value holds this byte. With as many of them on both sides, a placeholder can match only one value.
        text.append(Self.separator)
    }

    /// A number that is a time is spelled out, so that it is still seen to be one.
    private static func text(of term: MatchKey.Term) -> Bytes {
        guard let literal = term.literal, Timestamp.whole(literal) != nil else { return term.value }
        guard let dot = literal.find(.dot) else { return literal }
        let lastDigit = literal.lastIndex { $0 != UInt8(ascii: "0") } ?? dot
        return literal.slice(from: 0, to: lastDigit == dot ? dot : lastDigit + 1)
    }

    var terms: [MatchKey.Term] {
        guard count > 0 else { return [] }
        let outline: Bytes = "\(counted(count, "value")) in the fields \(UInt(bitPattern: fields.finalize()))"
        return [Bytes(text), outline].map { MatchKey.Term(field: Self.field, value: $0, literal: nil) }
    }
}
