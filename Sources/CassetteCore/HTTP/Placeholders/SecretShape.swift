/// The shape of a hidden value. Replay serves a stand-in of that shape, since a client may check or parse it.
package enum SecretShape: Hashable, Sendable, CustomStringConvertible {
    case uuid, url, email
    /// A phone number, with `0` for each digit after its first two.
    case phone(layout: String)
    /// A card's number and an IBAN, with `0` for each digit and `A` for each letter after the first two characters.
    case card(layout: String)
    case iban(layout: String)
    case text(TextForm)
    /// The base64 of a text.
    case base64Text(byteCount: Int)
    case base64(byteCount: Int)
    /// A string of digits.
    case number(digitCount: Int)
    /// A date or a time in ISO 8601, with `0` for each digit.
    case date(layout: String)
    case jwt(signatureLength: Int)

    static let vocabulary: String =
        "uuid, url, base64 BYTES, number DIGITS, date LAYOUT, jwt LENGTH, email, phone LAYOUT, "
        + "card LAYOUT, iban LAYOUT, base64text BYTES or text FORM"
    private static let sizes: ClosedRange<Int> = 1...(1 << 20)

    /// - Parameters:
    ///   - isPhone: Whether the value is known to be a phone number, which its form alone does not show.
    ///   - isChosen: Whether a person may have chosen it, so that no word of it is public.
    init(of value: Bytes, isPhone: Bool = false, isChosen: Bool = false) {
        if isPhone {
            var digitCount = 0
            let layout = value.map { byte -> UInt8 in
                if byte.isDigit { digitCount += 1 }
                return byte.isDigit && digitCount > Self.keptPhoneDigits ? UInt8(ascii: "0") : byte
            }
            self = .phone(layout: Bytes(layout).string)
        } else if Words.kind(of: value) == .uuid {
            self = .uuid
        } else if value.allSatisfy(\.isDigit), Self.sizes.contains(value.count) {
            self = .number(digitCount: value.count)
        } else if value.count > 4, value[4] == .hyphen, Timestamp.whole(value) != nil {
            self = .date(layout: Bytes(value.map { $0.isDigit ? UInt8(ascii: "0") : $0 }).string)
        } else if HTTPURL(value) != nil {
            self = .url
        } else if Words.emailAddresses(in: value) == [0..<value.count] {
            self = .email
        } else if value.count >= Words.shortestDistinctive, let text = value.base64Decoded,
            text.allSatisfy({ $0 >= .space && $0 < 0x7F || $0.isSpace }), Self.sizes.contains(text.count),
            value.count.isMultiple(of: 4)
        {
            self = .base64Text(byteCount: text.count)
        } else if TextForm.publicPrefix(of: value).isEmpty, let count = Self.base64ByteCount(of: value),
            Self.sizes.contains(count)
        {
            self = .base64(byteCount: count)
        } else {
            self = .text(TextForm(of: value, isChosen: isChosen))
        }
    }

    /// The first digits of a phone number tell its country, and not its owner.
    private static let keptPhoneDigits: Int = 2

    /// Whether it is that of a fake for personal data.
    var isPersonal: Bool {
        if case .phone = self { return true }
        return self == .email
    }

    /// Whether two values of one kind may have these shapes. Their alphabets and lengths differ by chance.
    package func isLike(_ other: SecretShape) -> Bool {
        self == other || prefixOfRandomText != nil && prefixOfRandomText == other.prefixOfRandomText
    }

    private var prefixOfRandomText: String? {
        switch self {
        case .text(let form): form.prefix
        case .base64, .number: ""
        default: nil
        }
    }

    /// Reads a shape as a cassette writes it.
    init?(_ text: String) {
        let (kind, detail) = text.cut(at: .space) ?? (text, "")
        let size = Int(detail).flatMap { Self.sizes.contains($0) ? $0 : nil }
        switch (kind, size) {
        case ("uuid", _) where detail.isEmpty: self = .uuid
        case ("url", _) where detail.isEmpty: self = .url
        case ("email", _) where detail.isEmpty: self = .email
        case ("phone", _) where !detail.isEmpty && detail.utf8.allSatisfy(\.isInPhoneNumber):
            self = .phone(layout: detail)
        case ("card", _) where !detail.isEmpty && detail.utf8.allSatisfy(\.isInPhoneNumber):
            self = .card(layout: detail)
        case ("iban", _)
        where !detail.isEmpty && detail.utf8.allSatisfy { $0.isDigit || $0.isUppercase || $0 == .space }:
            self = .iban(layout: detail)
        case ("base64text", let size?): self = .base64Text(byteCount: size)
        case ("text", _):
            guard let form = TextForm(detail) else { return nil }
            self = .text(form)
        case ("base64", let size?): self = .base64(byteCount: size)
        case ("number", let size?): self = .number(digitCount: size)
        case ("jwt", let size?): self = .jwt(signatureLength: size)
        case ("date", _) where detail.hasPrefix("0000-00-00") && detail.allSatisfy("0-:.+TZ ".contains):
            self = .date(layout: detail)
        default: return nil
        }
    }

    package var description: String {
        switch self {
        case .uuid: "uuid"
        case .url: "url"
        case .email: "email"
        case .phone(let layout): "phone \(layout)"
        case .card(let layout): "card \(layout)"
        case .iban(let layout): "iban \(layout)"
        case .base64Text(let count): "base64text \(count)"
        case .text(let form): "text \(form)"
        case .base64(let count): "base64 \(count)"
        case .number(let count): "number \(count)"
        case .date(let layout): "date \(layout)"
        case .jwt(let length): "jwt \(length)"
        }
    }

    /// The value that replay serves for a placeholder. It follows from the placeholder's name, never from the secret.
    package func standIn(for name: String) -> Bytes {
        let digest = Digest.sha256.of(Bytes(name))
        let hexadecimal = Bytes(digest.map { String(256 + Int($0), radix: 16).dropFirst() }.joined())
        func piece(_ range: Range<Int>) -> Bytes { hexadecimal.slice(range) }
        switch self {
        case .uuid:
            return "\(piece(0..<8))-\(piece(8..<12))-4\(piece(13..<16))-8\(piece(17..<20))-\(piece(20..<32))"
        case .url:
            return "https://redacted.invalid/\(piece(0..<16))"
        case .email:
            return "redacted.\(name.lowercased())@example.com"
        case .phone(let layout):
            return Bytes(Self.filling(layout, from: digest))
        case .card(let layout):
            return Bytes(CheckDigits.completing(card: Self.filling(layout, from: digest)))
        case .iban(let layout):
            return Bytes(CheckDigits.completing(iban: Self.filling(layout, from: digest)))
        case .base64Text(let count):
            return Bytes((0..<count).map { hexadecimal[$0 % hexadecimal.count] }).base64Encoded
        case .text(let form):
            return form.text(seed: Bytes(name))
        case .number(let count):
            return Bytes(
                (0..<count).map { UInt8(ascii: $0 == 0 ? "1" : "0") + ($0 == 0 ? 0 : digest[$0 % digest.count] % 10) })
        case .date(let layout):
            return "2001-01-01\(layout.dropFirst(10))"
        case .base64(let count):
            // Where there is room, the text starts with a word that tells a reader what it is.
            let start = Bytes((count >= 12 ? "REDACTED" : "") + piece(0..<32).string).base64Decoded ?? ""
            return Bytes(start.prefix(count) + [UInt8](repeating: 0, count: max(0, count - start.count))).base64Encoded
        case .jwt(let length):
            // The placeholder is valid base64url already. It is only brought to a length that decodes.
            let start = Placeholder.text(name)
            let total = length > start.count + 1 && length % 4 != 1 ? length : (start.count + 5) / 4 * 4
            return "\(start)-\(String(repeating: "A", count: total - start.count - 1))"
        }
    }

    /// The layout with new digits after its first two.
    private static func filling(_ layout: String, from digest: Bytes) -> [UInt8] {
        var digitCount = 0
        return layout.utf8.map { byte in
            guard byte.isDigit else { return byte }
            digitCount += 1
            // No phone number starts with a zero or a one after its country's code.
            return digitCount <= keptPhoneDigits ? byte : UInt8(ascii: "2") + digest[digitCount % digest.count] % 8
        }
    }

    /// Whether the stand-in is so unlike any other value that it can be recognised when a client sends it back.
    var isRecognisable: Bool {
        switch self {
        case .date: false
        case .number(let count), .base64(let count), .base64Text(let count): count >= Words.shortestDistinctive
        case .text(let form): form.randomCount >= Words.shortestDistinctive
        case .phone(let layout), .card(let layout), .iban(let layout): layout.utf8.count >= Words.shortestDistinctive
        case .uuid, .url, .jwt, .email: true
        }
    }

    /// A text with no signs needs no such shape, since its stand-in of letters and digits decodes if it does.
    private static func base64ByteCount(of value: Bytes) -> Int? {
        let hasSigns = value.contains { $0.isOne(of: "+/=") }
        if value.contains(.lineFeed) { return value.base64Decoded?.count }
        return hasSigns ? Data(base64Encoded: value.data)?.count : nil
    }
}
