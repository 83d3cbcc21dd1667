/// The checks by which a card's number and an IBAN show that they were typed right.
enum CheckDigits {
    /// Luhn's check doubles every second digit from the end. A valid number leaves 0.
    static func luhnRemainder(of digits: [UInt8]) -> Int {
        let sum = digits.reversed().enumerated().reduce(0) { sum, entry in
            let digit = Int(entry.element - UInt8(ascii: "0"))
            let term = entry.offset.isMultiple(of: 2) ? digit : 2 * digit
            return sum + term / 10 + term % 10
        }
        return sum % 10
    }

    /// ISO 13616 moves the first four characters to the end, and reads capitals as the numbers from 10. A valid IBAN
    /// leaves 1.
    static func ibanRemainder(of characters: [UInt8]) -> Int {
        (characters.dropFirst(4) + characters.prefix(4)).reduce(0) { remainder, character in
            if character.isDigit { return (remainder * 10 + Int(character - UInt8(ascii: "0"))) % 97 }
            return (remainder * 100 + Int(character - UInt8(ascii: "A")) + 10) % 97
        }
    }

    /// The number with the last digit that makes it valid.
    static func completing(card: [UInt8]) -> [UInt8] {
        guard let last = card.lastIndex(where: \.isDigit) else { return card }
        var number = card
        number[last] = UInt8(ascii: "0")
        number[last] += UInt8((10 - luhnRemainder(of: number.filter(\.isDigit))) % 10)
        return number
    }

    /// The IBAN with the third and fourth characters that make it valid.
    static func completing(iban: [UInt8]) -> [UInt8] {
        guard iban.count > 4 else { return iban }
        let zero = UInt8(ascii: "0")
        var number = iban
        (number[2], number[3]) = (zero, zero)
        let check = UInt8(98 - ibanRemainder(of: number.filter(\.isAlphanumeric)))
        (number[2], number[3]) = (zero + check / 10, zero + check % 10)
        return number
    }
}
