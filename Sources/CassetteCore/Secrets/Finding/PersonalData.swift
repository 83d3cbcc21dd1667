/// Recognises card numbers, bank numbers and national ids, which are secrets, and addresses that belong to nobody.
enum PersonalData {
    /// What a field's name says that its value is.
    enum NameKind {
        case cardCode, number, phone, other

        init(_ name: String) {
            if PersonalWords.cardCodes.ends(name) {
                self = .cardCode
            } else if PersonalWords.numbers.ends(name) || PersonalWords.shortNumbers.contains(name) {
                self = .number
            } else if PersonalWords.phones.ends(SecretNames.withoutDigits(name)) || Words.split(name).last == "tel",
                !LinkCriteria.isIDName(name)
            {
                self = .phone
            } else {
                self = .other
            }
        }
    }

    private static let cardLengths: ClosedRange<Int> = 13...19
    private static let ibanLengths: ClosedRange<Int> = 15...34
    /// In a text, a card's number with no spaces needs its word within so many bytes before it.
    private static let cardWordReach: Int = 24
    /// A number with fewer digits is the last four of one, or a code.
    private static let fewestDigits: Int = 6
    /// A number that is written with at most so many different digits, or has so many equal ones in a row, is made up.
    private static let madeUp: (differentDigits: Int, run: Int) = (3, 6)

    /// The card numbers, IBANs and American social security numbers that a text shows by their form alone.
    static func numbers(in text: Bytes) -> [(value: Bytes, name: String)] {
        var found: [(value: Bytes, name: String)] = []
        var end = 0
        while case let start = text.skip(from: end, while: { !$0.isAlphanumeric }), start < text.count {
            end = text.skip(from: start, while: \.isAlphanumeric)
            guard end - start >= 3, text[start + 2].isDigit, start == 0 || !text[start - 1].isOne(of: "-_./+") else {
                continue
            }
            var last = text.skip(from: start) {
                $0.isDigit || $0.isUppercase && !text[start].isDigit || $0.isOne(of: " -")
            }
            last = min(last, start + 2 * ibanLengths.upperBound)
            while last > start, !text[last - 1].isAlphanumeric { last -= 1 }
            guard last >= end, last == text.count || !text[last].isWord else { continue }
            let value = text.slice(start..<last)
            let before = text.slice(max(0, start - cardWordReach)..<start).string
            let isNamedCard = isCard(value) && PersonalWords.cards.occurs(in: before)
            guard let name = isNamedCard ? "CARD_NUMBER" : nameByForm(of: value), !isPublishedForTests(value) else {
                continue
            }
            found.append((value, name))
            end = last
        }
        return found
    }

    /// Whether a whole value is such a number, given its field.
    static func isNumber(_ value: Bytes, in field: FieldPath, named kind: NameKind) -> Bool {
        guard value.count >= fewestDigits, value.count <= 2 * ibanLengths.upperBound,
            value.count(where: \.isDigit) >= fewestDigits
        else {
            return false
        }
        let isNamed = kind == .number && value.allSatisfy { $0.isAlphanumeric || $0.isOne(of: " -./") }
        guard
            isNamed
                || isCard(value)
                    && (field.name == "number" || field.keys.suffix(2).contains(where: PersonalWords.cards.occurs))
        else {
            return false
        }
        return !isPublishedForTests(value)
    }

    static func isCardCode(_ value: Bytes) -> Bool {
        (3...4).contains(value.count) && value.allSatisfy(\.isDigit)
    }

    /// Whether a JSON number in that field is stored as 0, so that its value cannot count in matching.
    static func isHiddenNumber(_ raw: Bytes, in field: FieldPath) -> Bool {
        guard raw.count >= 3, let name = field.name else { return false }
        let kind = NameKind(name)
        return kind == .cardCode && isCardCode(raw) || isNumber(raw, in: field, named: kind)
    }

    /// Whether a value is a card that an API publishes for tests. It and its code choose the answer.
    static func isTestCard(_ value: Bytes) -> Bool {
        cardLengths.lowerBound <= value.count && isCard(value) && isPublishedForTests(value)
    }

    /// The shape of a card's number or an IBAN, whose check digits a client may test.
    static func checkedShape(of value: Bytes) -> SecretShape? {
        // The first two characters tell a card's brand and an IBAN's country.
        func layout(keeping count: Int) -> String {
            let rest = value.dropFirst(count).map {
                $0.isDigit ? UInt8(ascii: "0") : $0.isLetter ? UInt8(ascii: "A") : $0
            }
            return Bytes(value.prefix(count) + rest).string
        }
        if isCard(value) { return .card(layout: layout(keeping: 2)) }
        return value.allSatisfy({ $0.isDigit || $0.isUppercase || $0 == .space }) && isIBAN(value)
            ? .iban(layout: layout(keeping: 2)) : nil
    }

    static func belongsToNobody(address: Bytes) -> Bool {
        guard let (mailbox, domain) = address.string.lowercased().cut(at: UInt8(ascii: "@")) else { return true }
        return mailbox == "git" || PersonalWords.reservedDomains.contains { domain == $0 || domain.hasSuffix("." + $0) }
    }

    private static func nameByForm(of value: Bytes) -> String? {
        let groups = value.split { $0.isOne(of: " -") }.map(\.count)
        if groups == [3, 2, 4], value.count(where: { $0 == .hyphen }) == 2 { return "SSN" }
        if groups == [4, 4, 4, 4] || groups == [4, 6, 5] { return isCard(value) ? "CARD_NUMBER" : nil }
        return isIBAN(value) ? "IBAN" : nil
    }

    private static func isCard(_ value: Bytes) -> Bool {
        guard value.count <= 2 * cardLengths.upperBound, value.allSatisfy({ $0.isDigit || $0.isOne(of: " -") }) else {
            return false
        }
        let digits = value.filter(\.isDigit)
        return cardLengths.contains(digits.count) && digits[0].isOne(of: "23456")
            && CheckDigits.luhnRemainder(of: digits) == 0
    }

    private static func isIBAN(_ value: Bytes) -> Bool {
        let characters = value.filter(\.isAlphanumeric)
        guard ibanLengths.contains(characters.count), characters[0].isUppercase, characters[1].isUppercase,
            characters[3].isDigit, !value.contains(.hyphen)
        else { return false }
        return CheckDigits.ibanRemainder(of: characters) == 1
    }

    private static func isPublishedForTests(_ value: Bytes) -> Bool {
        let digits = Bytes(value.filter(\.isDigit))
        if PersonalWords.testNumbers.contains(Bytes(value.filter(\.isAlphanumeric))) { return true }
        let hasLongRun = digits.indices.contains { start in
            digits.skip(from: start) { $0 == digits[start] } - start >= madeUp.run
        }
        let isCard = digits.count >= cardLengths.lowerBound && value[0].isDigit
        return Set(digits).count <= madeUp.differentDigits || isCard && hasLongRun || digits.find("123456789") != nil
    }
}
