extension Words {
    /// A value of which this share, in percent, reads as words is a name, whatever else it holds.
    private static let percentOfWordsInName: Int = 65
    /// No word of ordinary language is longer, but for a few.
    private static let longestWord: Int = 14
    /// A name has few groups of digits inside one word, and a random text has many.
    private static let fewestDigitGroupsOfToken: Int = 3
    /// A text with fewer is filler.
    private static let fewestDifferentCharacters: Int = 5
    /// So is one that starts as the alphabet does.
    private static let alphabet: Bytes = "abcdefghij"
    /// A slug's pieces are shorter than this on average.
    private static let shortestMeanPiece: Int = 6
    /// A licence key has at least so many short groups of one length.
    private static let fewestGroupsOfKey: Int = 4

    /// Whether a whole value is so long and random that it could be a key. A name, a slug, a path, a number and a
    /// time are not.
    static func isToken(_ value: Bytes, shortest: Int = shortestKey) -> Bool {
        guard value.count >= shortest, value.skip(from: 0, while: \.isInToken) == value.count else { return false }
        guard Set(value.prefix(2 * shortestKey)).count >= fewestDifferentCharacters, !value.hasPrefix(alphabet) else {
            return false
        }
        let pieces = value.split { !$0.isAlphanumeric }.map { value.slice($0.startIndex..<$0.endIndex) }
        if pieces.contains(where: isLongMixOfDigitsAndLetters) { return true }
        let lettered = pieces.filter { $0.contains(where: \.isLetter) }
        let count = lettered.reduce(0) { $0 + $1.count }
        guard count * 4 >= shortest * 3, Timestamp.whole(value) == nil else { return false }
        let isGrouped =
            pieces.count >= fewestGroupsOfKey && pieces.dropFirst().allSatisfy { $0.count == pieces[1].count }
        guard isGrouped || count >= lettered.count * shortestMeanPiece else { return false }
        return lettered.reduce(0) { $0 + lettersInWords(of: $1) } * 100 < count * percentOfWordsInName
    }

    /// Whether a value could be one word of ordinary language.
    static func isOrdinaryWord(_ value: Bytes) -> Bool {
        guard !value.isEmpty, value.count <= longestWord, value[0].isLetter else { return false }
        return value.dropFirst().allSatisfy(\.isLowercase) && isPronounceable(value)
    }

    private static func isLongMixOfDigitsAndLetters(_ piece: Bytes) -> Bool {
        guard piece.count >= shortestKey, piece.contains(where: \.isLetter), piece.contains(where: \.isDigit) else {
            return false
        }
        if piece.split(whereSeparator: { $0.hexValue == nil }).contains(where: { $0.count >= shortestKey }) {
            return true
        }
        let groupCount = zip(piece, piece.dropFirst()).count { $0.isLetter && $1.isDigit }
        let hasOneCase = !piece.contains(where: \.isUppercase) || !piece.contains(where: \.isLowercase)
        return groupCount >= fewestDigitGroupsOfToken + (hasOneCase ? 0 : 1)
    }

    /// How many characters of a piece stand in words, or in a number as long as a year.
    private static func lettersInWords(of piece: Bytes) -> Int {
        let shortestWord = 3
        var count = 0
        var start = 0
        while start < piece.count {
            var end = piece.skip(from: start + 1, while: piece[start].isDigit ? \.isDigit : \.isLowercase)
            if end == start + 1, piece[start].isUppercase, !piece.contains(where: \.isLowercase) {
                end = piece.skip(from: start, while: \.isUppercase)
            }
            let run = piece.slice(start..<end)
            let isWord = run[0].isDigit ? run.count > shortestWord : run.count >= shortestWord && isPronounceable(run)
            if isWord || run.count == piece.count && run.count <= shortestWord { count += run.count }
            start = end
        }
        return count
    }

    /// Words have a vowel in every five letters at least, and in every four on average.
    private static func isPronounceable(_ letters: Bytes) -> Bool {
        let gaps = letters.split(omittingEmptySubsequences: false) { $0.lowercased.isOne(of: "aeiouy") }
        let vowelCount = gaps.count - 1
        return vowelCount > 0 && vowelCount * 4 + 2 >= letters.count && gaps.allSatisfy { $0.count < 5 }
    }
}

extension UInt8 {
    /// Whether keys and tokens may have this character.
    var isInToken: Bool { isBase64 || isOne(of: "=.:~|$!*%") }
}
