extension UInt8 {
    package static var tab: UInt8 { 0x09 }
    package static var lineFeed: UInt8 { 0x0A }
    package static var carriageReturn: UInt8 { 0x0D }
    package static var space: UInt8 { 0x20 }
    package static var quote: UInt8 { 0x22 }
    package static var percent: UInt8 { 0x25 }
    package static var ampersand: UInt8 { 0x26 }
    package static var plus: UInt8 { 0x2B }
    package static var comma: UInt8 { 0x2C }
    package static var hyphen: UInt8 { 0x2D }
    package static var dot: UInt8 { 0x2E }
    package static var slash: UInt8 { 0x2F }
    package static var colon: UInt8 { 0x3A }
    package static var semicolon: UInt8 { 0x3B }
    package static var equals: UInt8 { 0x3D }
    package static var questionMark: UInt8 { 0x3F }
    package static var backslash: UInt8 { 0x5C }
    package static var underscore: UInt8 { 0x5F }

    package var isSpace: Bool { self == 0x20 || self == 0x0A || self == 0x0D || self == 0x09 }
    package var isDigit: Bool { self >= 0x30 && self <= 0x39 }
    package var isUppercase: Bool { self >= 0x41 && self <= 0x5A }
    package var isLowercase: Bool { self >= 0x61 && self <= 0x7A }
    package var isLetter: Bool { isUppercase || isLowercase }
    package var isAlphanumeric: Bool { self | 0x20 >= 0x61 && self | 0x20 <= 0x7A || self >= 0x30 && self <= 0x39 }
    /// Whether it is a letter, a digit, `_` or `-`. These are also the characters of base64url.
    package var isWord: Bool {
        self | 0x20 >= 0x61 && self | 0x20 <= 0x7A || self >= 0x30 && self <= 0x39 || self == 0x5F || self == 0x2D
    }
    /// Whether it is a digit of base64 or of base64url.
    var isBase64: Bool { isWord || self == .plus || self == .slash }

    /// Whether it may occur in a method or a header name (RFC 9110, section 5.6.2).
    package var isToken: Bool { isWord || isOne(of: "!#$%&'*+.^`|~") }
    package var lowercased: UInt8 { isUppercase ? self + 0x20 : self }

    package var hexValue: UInt8? {
        isDigit ? self - 0x30 : lowercased >= 0x61 && lowercased <= 0x66 ? lowercased - 0x57 : nil
    }

    package func isOne(of characters: StaticString) -> Bool {
        memchr(characters.utf8Start, Int32(self), characters.utf8CodeUnitCount) != nil
    }
}

extension String {
    /// Compares two strings without regard to ASCII letter case.
    package func equalsIgnoringCase(_ other: String) -> Bool {
        guard utf8.count == other.utf8.count else { return false }
        guard self != other else { return true }
        var left = self
        var right = other
        return left.withUTF8 { left in
            right.withUTF8 { right in
                guard let mine = left.baseAddress, let theirs = right.baseAddress else { return true }
                var at = left.count - 1
                while at >= 0, mine[at] == theirs[at] || mine[at].lowercased == theirs[at].lowercased { at -= 1 }
                return at < 0
            }
        }
    }

    /// The same as `lowercased()`, and much quicker for ASCII that is in lower case already.
    var inLowerCase: String {
        let isUnchanged = Bytes.borrowing(self) { $0.skip(from: 0) { $0 < 0x41 || $0 > 0x5A && $0 < 0x80 } == $0.count }
        return isUnchanged ? self : lowercased()
    }

    package var trimmed: String {
        utf8.first?.isSpace == true || utf8.last?.isSpace == true ? Bytes(self).trimmed.string : self
    }

    package var isToken: Bool { !isEmpty && utf8.allSatisfy(\.isToken) }

    /// The text before and after the first `separator`.
    package func cut(at separator: UInt8) -> (before: String, after: String)? {
        utf8.firstIndex(of: separator).map { (String(self[..<$0]), String(self[utf8.index(after: $0)...])) }
    }

    package func includes(byte: UInt8) -> Bool {
        var text = self
        return text.withUTF8 { bytes in
            guard let base = bytes.baseAddress else { return false }
            return memchr(base, Int32(byte), bytes.count) != nil
        }
    }

    package func includes(_ part: String) -> Bool {
        Bytes.borrowing(self) { text in Bytes.borrowing(part) { text.find($0) != nil } }
    }
}
