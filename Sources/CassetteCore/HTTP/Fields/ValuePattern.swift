/// The `KIND` of `FIELD ~ KIND`: the parts of a value that a rule is about.
package struct ValuePattern: Hashable, Sendable, CustomStringConvertible {
    package let description: String
    private let finder: @Sendable (Bytes) -> [Range<Int>]

    static let uuid: ValuePattern = ValuePattern(description: "uuid", finder: Words.uuids)
    /// Beside a full timestamp, a date alone is taken to be fixed. A prompt may give the time and a day to book.
    static let time: ValuePattern = ValuePattern(description: "time") { text in
        let all = Timestamp.all(in: text)
        return (all.contains(where: \.hasTimeOfDay) ? all.filter(\.hasTimeOfDay) : all).map(\.range)
    }

    /// Reads `uuid`, `time` or `/regex/`. If the expression has a group, only the first group counts.
    static func parse(_ text: String) throws -> ValuePattern {
        if let named = [uuid, time].first(where: { $0.description.equalsIgnoringCase(text) }) { return named }
        guard text.utf8.count > 2, text.hasPrefix("/"), text.hasSuffix("/") else {
            throw CassetteError(
                .badInput, "after '~' comes uuid, time or /regex/, not '\(text.shortened(to: 60).printable)'")
        }
        do {
            // A `Regex` is not safe to share between threads.
            let regex = Locked(try Regex(String(text.dropFirst().dropLast())).matchingSemantics(.unicodeScalar))
            return ValuePattern(description: text) { value in
                guard value.isUTF8 else { return [] }
                let string = value.string
                return regex.withLock { string.matches(of: $0) }.compactMap { match in
                    (match.output.count > 1 ? match.output[1].range : match.range).map {
                        string.utf8.distance(
                            from: string.startIndex, to: $0.lowerBound)..<string.utf8.distance(
                                from: string.startIndex, to: $0.upperBound)
                    }
                }.filter { !$0.isEmpty }
            }
        } catch {
            throw CassetteError(.badInput, "\(text.shortened(to: 60).printable) is not a regular expression: \(error)")
        }
    }

    func ranges(in value: Bytes) -> [Range<Int>] { finder(value) }

    package static func == (left: ValuePattern, right: ValuePattern) -> Bool { left.description == right.description }
    package func hash(into hasher: inout Hasher) { hasher.combine(description) }
}
