/// Finds the random words in prose, pages, links and unknown bytes that the words before them accuse.
enum TokensInText {
    static let shortestToken: Int = 20
    /// With nothing to accuse it, a longer run in a text is a line of a certificate or of a file.
    private static let longestUnaccused: Int = 48
    /// A word accuses a token from this many bytes before it, which is about six words.
    private static let reach: Int = 40
    /// A label accuses the value of an input from further away, since markup stands between them.
    private static let reachInMarkup: Int = 160
    /// A short binary body may list all its keys before its values, so in it a word accuses every token.
    private static let longestShortBinary: Int = 4096
    /// The lengths of SHA-1 and SHA-256 in hexadecimal.
    private static let digestLengths: [Int] = [40, 64]

    /// - Parameter fieldName: The name of the field that holds the text, which may accuse its links.
    /// - Returns: Each token, with the word that accuses it.
    static func accused(in text: Bytes, isBinary: Bool, fieldName: String = "") -> [(value: Bytes, name: String)] {
        var found: [(value: Bytes, name: String)] = []
        forEachRun(in: text) { run in
            if text[run.lowerBound] == .slash, !isBinary {
                return found += TokensInLink.accused(inPath: text.slice(run), fieldName: fieldName)
            }
            if !isBinary, let password = password(at: run, in: text) { return found.append(password) }
            guard run.count >= shortestToken else { return }
            let range = isBinary ? framed(run, in: text) : run
            let value = text.slice(range)
            guard let word = accusingWord(before: range, in: text, isBinary: isBinary),
                Doubt.cause(for: value, named: .accusing, route: RouteHints()) != nil
            else { return }
            found.append((value, word))
        }
        return found
    }

    /// The words of a plain text that have the form of a key and of nothing else: capitals, small letters and digits.
    static func unaccused(in text: Bytes) -> [Bytes] {
        guard text.find("-----BEGIN") == nil else { return [] }
        var found: [Bytes] = []
        forEachRun(in: text) { run in
            let value = text.slice(run)
            guard (shortestToken...longestUnaccused).contains(value.count), run.lowerBound > 0,
                text[run.lowerBound - 1].isOne(of: " \n:"), value.dropFirst().allSatisfy(\.isAlphanumeric),
                value.contains(where: \.isUppercase), value.contains(where: \.isLowercase), Words.isToken(value)
            else { return }
            let hint = wordsBefore(run.lowerBound, in: text, reach: reach).last.map(NameHint.init(_:)) ?? .neutral
            guard Doubt.cause(for: value, named: hint, route: RouteHints()) == .random else { return }
            // A short option has its value directly after its letter.
            found.append(value.hasPrefix("-") ? value.slice(from: 2) : value)
        }
        return found
    }

    /// The cells of a CSV text that stand under the name of a secret.
    static func accused(inTable text: Bytes) -> [(value: Bytes, name: String)] {
        func cells(_ line: Range<Int>) -> [Bytes] {
            let row = text.slice(line)
            return row.ranges(separatedBy: .comma).map { row.slice(row.unquoting(row.trimming($0))) }
        }
        let lines = text.ranges(separatedBy: .lineFeed)
        let names = lines.first.map(cells)?.map(\.string) ?? []
        let columns = names.indices.filter { SecretNames.verdict(forName: names[$0]) == .secret }
        guard !columns.isEmpty else { return [] }
        return lines.dropFirst().map(cells).filter { $0.count == names.count }.flatMap { row in
            columns.filter { row[$0].count >= Words.shortestDistinctive }.map { (row[$0], names[$0]) }
        }
    }

    private static func forEachRun(in text: Bytes, _ visit: (Range<Int>) -> Void) {
        var end = 0
        while case let start = text.skip(from: end, while: { !$0.isBase64 }), start < text.count {
            end = text.skip(from: start) { $0.isBase64 || $0.isOne(of: ".~") }
            guard end - start >= Doubt.shortestAccused else { continue }
            var range = start..<text.skip(from: end) { $0 == .equals }
            while text[range.upperBound - 1] == .dot { range = range.dropLast() }
            visit(range)
        }
    }

    /// A short random word is a password directly after that word, or between a user and an `@`.
    private static func password(at run: Range<Int>, in text: Bytes) -> (value: Bytes, name: String)? {
        if text.hasPrefix("@", at: run.upperBound) {
            // Oracle writes a slash after the user, and all others a colon.
            let start = text.slice(run).lastIndex(of: .slash).map { run.lowerBound + $0 + 1 } ?? run.lowerBound
            let value = text.slice(start..<run.upperBound)
            let followsUser = start > 1 && text[start - 1].isOne(of: ":/") && text[start - 2].isAlphanumeric
            return followsUser && Doubt.mayBePassword(value) ? (value, "PASSWORD") : nil
        }
        let value = text.slice(run)
        guard Doubt.mayBePassword(value) else { return nil }
        let words = wordsBefore(run.lowerBound, in: text, reach: reach).filter {
            $0.contains(where: \.isLetter) && $0 != "is"
        }
        let lead = words.suffix(2).joined(separator: " ")
        return DoubtWords.passwordLeads.ends(lead) ? (value, words.last ?? "") : nil
    }

    private static func wordsBefore(_ start: Int, in text: Bytes, reach: Int) -> [String] {
        let context = text.slice(max(0, start - reach)..<start)
        return context.split { !$0.isWord }.map { context.slice($0.startIndex..<$0.endIndex).string }
    }

    private static func accusingWord(before range: Range<Int>, in text: Bytes, isBinary: Bool) -> String? {
        let start = range.lowerBound
        let names = wordsBefore(start, in: text, reach: isBinary && text.count <= longestShortBinary ? start : reach)
        // A marker byte may be stuck to the end of a name in binary data.
        if isBinary {
            return names.last {
                DoubtWords.credentials.occurs(in: $0) || DoubtWords.credentials.occurs(in: String($0.dropLast()))
            }
        }
        guard let last = names.last else { return nil }
        let isAssigned = text.slice(max(0, start - reach)..<start).reversed().first { !$0.isOne(of: "\"' ") } == .equals
        if isAssigned, last == "value" {
            return wordsBefore(start, in: text, reach: reachInMarkup).last(where: DoubtWords.credentials.occurs)
        }
        if isAssigned { return TokensInLink.isAccused(text.slice(range), asParameter: last) ? last : nil }
        let hint = NameHint(last)
        if hint != .neutral { return hint.accuses ? last : nil }
        // What may be a commit or a checksum needs the word close by.
        let mayBeDigest = digestLengths.contains(range.count) && text.slice(range).allSatisfy { $0.hexValue != nil }
        let isInElement = text[start - 1] == UInt8(ascii: ">")
        return names.suffix(mayBeDigest && !isInElement ? 2 : names.count).last(where: DoubtWords.credentials.occurs)
    }

    /// Binary formats put a length before a text. It may itself be a letter, and so may the marker that follows.
    private static func framed(_ run: Range<Int>, in bytes: Bytes) -> Range<Int> {
        let lengthBefore = run.lowerBound > 0 ? Int(bytes[run.lowerBound - 1]) : 0
        if (shortestToken...run.count).contains(lengthBefore), run.count - lengthBefore < shortestToken {
            return run.prefix(lengthBefore)
        }
        for skipped in [1, 2] where run.count > skipped {
            let length = Int(bytes[run.lowerBound + skipped - 1])
            let rest = run.dropFirst(skipped)
            if length <= rest.count, rest.count - length < shortestToken { return rest.prefix(length) }
        }
        return run
    }
}
