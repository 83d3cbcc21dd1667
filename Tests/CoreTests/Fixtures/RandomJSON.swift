import CassetteCore
import TestSupport

extension SeededRandom {
    /// Generates JSON with unusual spellings, and with `gap` between its tokens.
    mutating func json(depth: Int = 3, gap: (inout SeededRandom) -> String = { _ in "" }) -> String {
        let strings = [
            #""""#, #""a b""#, #""\u00e9\n""#, #""é😀""#, #""\ud83d\ude00""#, #""\ud800""#, #""a\/b""#,
            #""{[,: \"]}\\""#,
        ]
        let scalars =
            strings + ["0", "-0", "1.10", "1e3", "-2.5E-7", "12345678901234567890123", "true", "false", "null"]
        guard depth == 3 || depth > 0 && oneIn(2) else { return pick(scalars) }
        let isObject = oneIn(2)
        let items = (0..<int(0...4)).map { _ in
            gap(&self) + (isObject ? pick(strings + [#""json""#]) + gap(&self) + ":" + gap(&self) : "")
                + json(depth: depth - 1, gap: gap) + gap(&self)
        }
        return (isObject ? "{" : "[") + items.joined(separator: ",") + (isObject ? "}" : "]")
    }
}
