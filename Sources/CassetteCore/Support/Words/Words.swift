/// Splits names into words, and tells what kind of value a text is. Every layer asks here, so that all agree.
package enum Words {
    /// What a whole value looks like.
    package enum Kind {
        /// Ordinary words, with spaces, `-` or `_` between them. An empty value counts too.
        case words
        /// Digits only.
        case number
        case time, uuid
        /// It is too irregular for a word, a name or a code.
        case random
        /// Letters and digits with no space, such as `gpt-4o` or `order_17`.
        case code
        /// Anything else, such as a sentence or an address.
        case text
    }

    /// A shorter value is equal to another, or stands inside one, by chance.
    package static let shortestDistinctive: Int = 8

    /// No word of ordinary language is this long, so an unbroken run of this length may be a key.
    static let shortestKey: Int = 16

    /// Fewer hexadecimal digits may be a plain number or a word such as `deadbeef`, unless they mix both.
    private static let shortestHexadecimalToken: Int = 12

    /// A placeholder's name is cut here, so that a long key of a map does not become a long name.
    private static let longestPlaceholderName: Int = 60

    /// The words of a name, in lower case. `accessToken`, `access-token` and `ACCESS_TOKEN` give the same.
    package static func split(_ name: String) -> [String] {
        let name = FoldedName(name)
        return zip([0] + name.wordEnds, name.wordEnds).map { start, end in
            Bytes(Array(name.letters[start..<end])).string
        }
    }

    /// The words of a name, joined with nothing between them.
    package static func folded(_ name: String) -> String {
        String(unsafeUninitializedCapacity: name.utf8.count) { buffer in
            var count = 0
            for byte in name.utf8 where byte.isAlphanumeric {
                buffer[count] = byte.lowercased
                count += 1
            }
            return count
        }
    }

    /// The name as a placeholder and a variable spell it, such as `ACCESS_TOKEN`.
    package static func placeholderName(_ name: String) -> String {
        let start = Bytes(Array(name.utf8.prefix(longestPlaceholderName))).string
        let words = split(start)
        return words.isEmpty ? "SECRET" : words.joined(separator: "_").uppercased()
    }

    package static func singular(_ word: String) -> String {
        if word.hasSuffix("ies") { return word.dropLast(3) + "y" }
        if word.hasSuffix("s") { return String(word.dropLast()) }
        return word
    }

    package static func kind(of value: Bytes) -> Kind {
        let hasDigit = value.contains(where: \.isDigit)
        if hasDigit, Timestamp.whole(value) != nil { return .time }
        if hasDigit, value.allSatisfy(\.isDigit) { return .number }
        if isUUID(value) { return .uuid }
        if value.contains(where: { $0 <= .space }) { return isOnlyWords(value) ? .words : .text }
        if isRandom(value), hasDigit || value.allSatisfy(\.isBase64) { return .random }
        if hasDigit, value.contains(where: \.isLetter) { return .code }
        return isOnlyWords(value) ? .words : .text
    }

    /// Whether a program may have made up the whole value, as it does an id or a key.
    package static func looksGenerated(_ value: Bytes) -> Bool {
        switch kind(of: value) {
        case .uuid, .random, .code: true
        case .words, .number, .time, .text: false
        }
    }

    /// Whether some part of a value is too irregular, or too long, for a name such as that of a model.
    static func hasRandomPart(_ value: Bytes) -> Bool {
        for run in value.split(whereSeparator: { !$0.isAlphanumeric }) {
            if run.count >= shortestKey || isRandom(value.slice(run.startIndex..<run.endIndex)) { return true }
        }
        return !uuids(in: value).isEmpty || !value.contains(.space) && isRandom(value)
    }

    /// Whether a run of characters is too irregular for a word, a name or a small number.
    static func isRandom(_ run: Bytes) -> Bool {
        guard run.count >= shortestDistinctive else { return false }
        let hasDigit = run.contains(where: \.isDigit)
        if run.allSatisfy({ $0.hexValue != nil }) {
            return run.count >= shortestHexadecimalToken || hasDigit && run.contains(where: \.isLetter)
        }
        let characters = run.filter(\.isAlphanumeric)
        // Of base64's 64 characters only two are signs, so a text with one in every six is made of words.
        let hasFewSigns = (run.count - characters.count) * 6 <= run.count
        // Words in camel case change between capitals and small letters too, but less often than every other letter.
        let changeCount = zip(characters, characters.dropFirst()).count { !isSameClass($0, $1) }
        let longestMeanRun = hasDigit ? 5 : 2
        return hasFewSigns && changeCount >= 3 && changeCount * longestMeanRun > run.count
    }

    static func uuids(in text: Bytes) -> [Range<Int>] {
        var found: [Range<Int>] = []
        var from = 8
        while let hyphen = text.find(.hyphen, from: from), hyphen + 28 <= text.count {
            let range = hyphen - 8..<hyphen + 28
            let isUUID = range.allSatisfy { offset in
                let holdsHyphen = [0, 5, 10, 15].contains(offset - hyphen)
                return holdsHyphen ? text[offset] == .hyphen : text[offset].hexValue != nil
            }
            if isUUID { found.append(range) }
            from = isUUID ? range.upperBound + 8 : hyphen + 1
        }
        return found
    }

    private static func isOnlyWords(_ value: Bytes) -> Bool {
        value.allSatisfy { $0.isLetter || $0.isOne(of: "-_ ") }
    }

    private static func isSameClass(_ left: UInt8, _ right: UInt8) -> Bool {
        left.isDigit == right.isDigit && left.isUppercase == right.isUppercase
    }
}

/// The letters and digits of a name in lower case, with the places where its words end.
///
/// A word ends at any other character, and where a capital follows a small letter.
struct FoldedName {
    private(set) var letters: [UInt8] = []
    private(set) var wordEnds: [Int] = []

    init(_ name: String) {
        letters.reserveCapacity(name.utf8.count)
        var previous = UInt8.space
        for byte in name.utf8 {
            let endsWord = !byte.isAlphanumeric || byte.isUppercase && previous.isLowercase
            if endsWord, previous.isAlphanumeric { wordEnds.append(letters.count) }
            if byte.isAlphanumeric { letters.append(byte.lowercased) }
            previous = byte
        }
        if previous.isAlphanumeric { wordEnds.append(letters.count) }
    }
}
