extension Words {
    /// A number with its country's code has this many digits. Fewer are more often an offset or an amount.
    private static let internationalDigits: ClosedRange<Int> = 10...15
    /// A number without it may be shorter.
    private static let nationalDigits: ClosedRange<Int> = 7...15
    /// The part of an address before its `@` is at most this long (RFC 5321).
    private static let longestMailbox: Int = 64

    static func emailAddresses(in text: Bytes) -> [Range<Int>] {
        var found: [Range<Int>] = []
        var from = 0
        while let sign = text.find(UInt8(ascii: "@"), from: from) {
            var start = sign
            while start > max(from, sign - longestMailbox), isInMailbox(start - 1, of: text) { start -= 1 }
            // The letter of an escape such as `\n` is no part of the address.
            if start > 0, start < sign, text[start - 1] == .backslash {
                start += text[start] == UInt8(ascii: "u") ? 5 : 1
            }
            var end = sign + 1
            while end < text.count,
                text[end].isAlphanumeric || text[end].isOne(of: ".-") || isLatinLetter(end, of: text)
            { end += 1 }
            while end > sign + 1, !text[end - 1].isAlphanumeric { end -= 1 }
            from = max(end, sign + 1)
            let isUserOfURL = text.slice(max(0, start - longestMailbox)..<min(start, sign)).isInAuthority
            if start < sign, !isUserOfURL, isMailDomain(text.slice(sign + 1..<end)) { found.append(start..<end) }
        }
        return found
    }

    /// The numbers in a text that start with a plus and a country's code.
    static func phoneNumbers(in text: Bytes) -> [Range<Int>] {
        var found: [Range<Int>] = []
        var from = 0
        while let plus = text.find(.plus, from: from) {
            var end = text.skip(from: plus + 1) { $0.isDigit || $0.isOne(of: " -()") }
            while end > plus + 1, !text[end - 1].isDigit { end -= 1 }
            from = end
            let isAlone =
                (plus == 0 || !text[plus - 1].isBase64)
                && (end == text.count || !text[end].isBase64 && !text[end].isOne(of: "=:"))
            guard isAlone, end > plus + 1, text[plus + 1].isOne(of: "123456789") else { continue }
            if internationalDigits.contains(text.slice(plus..<end).count(where: \.isDigit)) { found.append(plus..<end) }
        }
        return found
    }

    /// Whether a whole value could be a phone number, if its name says that it is one.
    static func mayBePhoneNumber(_ value: Bytes) -> Bool {
        value.allSatisfy(\.isInPhoneNumber) && nationalDigits.contains(value.count(where: \.isDigit))
            && (value.allSatisfy(\.isDigit) || Timestamp.whole(value) == nil)
    }

    private static func isInMailbox(_ offset: Int, of text: Bytes) -> Bool {
        if text[offset] == UInt8(ascii: "'") { return offset > 0 && text[offset - 1].isLetter }
        return text[offset].isWord || text[offset].isOne(of: ".+") || isLatinLetter(offset, of: text)
    }

    /// Whether the byte is one of the two of an accented letter. Other scripts may stand beside an address with no space.
    private static func isLatinLetter(_ offset: Int, of text: Bytes) -> Bool {
        let leads: ClosedRange<UInt8> = 0xC3...0xC5
        return leads.contains(text[offset]) || offset > 0 && leads.contains(text[offset - 1])
    }

    /// The name of a file such as `logo@2x.png`, and a version such as `react@18.2.0`, have none.
    private static func isMailDomain(_ domain: Bytes) -> Bool {
        guard let dot = domain.lastIndex(of: .dot), dot > 0 else { return false }
        let ending = domain.slice(from: dot + 1)
        let isScale = domain[0].isDigit && domain.hasPrefix("x.", at: 1)
        return ending.count >= 2 && ending.allSatisfy(\.isLetter) && !isScale
    }
}

extension UInt8 {
    var isInPhoneNumber: Bool { isDigit || isOne(of: "+ -().") }
}

extension Bytes {
    /// Whether this text ends inside the user and password of a URL.
    fileprivate var isInAuthority: Bool {
        guard let slash = lastIndex(of: .slash), hasPrefix("://", at: Swift.max(0, slash - 2)) else { return false }
        return !slice(from: slash).contains { $0.isSpace || $0.isOne(of: "?\"'<") }
    }
}
