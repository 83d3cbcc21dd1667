/// Tells what may be an id by its form alone, and when two ids are alike.
extension Words {
    /// Plain words of this length are more likely a token of letters than a word that two messages share.
    private static let shortestTokenOfLetters: Int = 20

    /// Whether a value has a digit, which tells a short id from a word.
    package static func hasDigit(_ value: Bytes) -> Bool { value.contains(where: \.isDigit) }

    /// Whether one run of letters and digits may be an id, with nothing to compare it with.
    static func mayBeID(_ run: Bytes) -> Bool { hasDigit(run) || run.count >= shortestKey }

    /// Whether a value is only a few ordinary words, such as `products` or `in-stock`.
    static func isPlain(_ value: Bytes) -> Bool {
        value.count < shortestTokenOfLetters && kind(of: value) == .words
    }

    /// Whether one program may have made up both ids. A new prefix or length is a change of the API, and a word is chosen
    /// rather than made up.
    package static func haveSameForm(_ old: Bytes, _ new: Bytes) -> Bool {
        if old.allSatisfy(\.isDigit), new.allSatisfy(\.isDigit) { return true }
        guard looksGenerated(old) || looksGenerated(new), prefix(ofID: old) == prefix(ofID: new) else { return false }
        let areCounters = [old, new].allSatisfy { id in id.dropFirst(prefix(ofID: id).count + 1).allSatisfy(\.isDigit) }
        return old.count == new.count || areCounters
    }

    /// The form in which values are compared. Swift's `uuidString` gives capitals for a UUID that came in small letters.
    package static func comparable(_ value: Bytes) -> Bytes {
        guard isUUID(value), !value.contains(where: \.isLowercase) else { return value }
        return Bytes(value.map(\.lowercased))
    }

    /// Returns a new value in the case that the old one had.
    static func spelling(_ new: Bytes, like old: Bytes) -> Bytes {
        let isInCapitals = comparable(old) != old
        guard isInCapitals, isUUID(new) else { return new }
        return Bytes(new.string.uppercased())
    }

    static func isUUID(_ value: Bytes) -> Bool { value.count == 36 && !uuids(in: value).isEmpty }

    /// The letters that say what kind of id it is, as in `cus_…` and `OPS-7`.
    private static func prefix(ofID id: Bytes) -> Bytes {
        let end = id.skip(from: 0) { $0.isLetter }
        let isPrefix = id.hasPrefix("_", at: end) || id.hasPrefix("-", at: end) && !isUUID(id)
        return isPrefix ? id.slice(0..<end) : ""
    }
}
