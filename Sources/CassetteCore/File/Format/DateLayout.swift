/// How a date is written, without its value. Each digit is `0` and the name of a day or month is `Aaa`. A fraction of a
/// second is `.0` whatever its length, and a zone's offset has a plus sign.
package enum DateLayout {
    /// Dates in the usual layouts, which a decoder is tried on.
    package static let examples: [String] = {
        let times = ["T", " "].flatMap { separator in ["", ".678"].map { "2020-01-02\(separator)03:04:05\($0)" } }
        let zoned = times.flatMap { time in ["Z", "+01:00", "+0100", ""].map { time + $0 } }
        return zoned + ["2020-01-02", "Thu, 02 Jan 2020 03:04:05 GMT"]
    }()

    /// The length of an abbreviated name, and the most that a zone's name such as `GMT` has.
    private static let shortName: Int = 3
    /// The month, day, hour, minute and second of ISO 8601, by their offsets.
    private static let isoFields: [(offset: Int, range: ClosedRange<Int>)] = [
        (5, 1...12), (8, 1...31), (11, 0...23), (14, 0...59), (17, 0...59),
    ]

    /// Returns nil for a text with no digit, and for a date in ISO 8601 with a field out of range.
    package static func of(_ text: Bytes) -> String? {
        guard text.contains(where: \.isDigit) else { return nil }
        var layout = ""
        var at = 0
        while at < text.count {
            let byte = text[at]
            var end = at + 1
            if byte.isDigit {
                end = text.skip(from: at, while: \.isDigit)
                layout += layout.hasSuffix(":00.") ? "0" : String(repeating: "0", count: end - at)
            } else if byte.isLetter {
                end = text.skip(from: at, while: \.isLetter)
                layout += word(text.slice(at..<end))
            } else if byte == .hyphen, layout.includes(":00") {
                layout += "+"
            } else {
                layout += byte < 0x80 ? text.slice(at..<end).string : "?"
            }
            at = end
        }
        return layout.hasPrefix("0000-00-00") && !hasValidFields(text) ? nil : layout
    }

    private static func word(_ letters: Bytes) -> String {
        if letters.count < shortName { return letters == "PM" ? "AM" : letters.string }
        if letters.allSatisfy(\.isUppercase), letters.count == shortName { return "AAA" }
        return letters.count == shortName ? "Aaa" : "Aaaa"
    }

    private static func hasValidFields(_ text: Bytes) -> Bool {
        isoFields.allSatisfy { offset, range in
            guard offset + 2 <= text.count, let number = Int(text.slice(offset..<offset + 2).string) else {
                return true
            }
            return range.contains(number)
        }
    }
}
