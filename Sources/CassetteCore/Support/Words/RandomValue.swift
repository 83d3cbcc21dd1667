package enum RandomValue {
    /// A new value of the same form. Its length and its signs stay, a digit stays a digit, and a letter keeps its case.
    /// Hexadecimal stays hexadecimal, and a UUID keeps its version and its variant.
    package static func like(_ value: Bytes) -> Bytes {
        let isHexadecimal = value.allSatisfy { !$0.isLetter || $0.hexValue != nil }
        let letters = Array((isHexadecimal ? "abcdef" : "abcdefghijklmnopqrstuvwxyz").utf8)
        let fixed = Words.uuids(in: value).flatMap { [$0.lowerBound + 14, $0.lowerBound + 19] }
        var result = Array(value)
        for (offset, byte) in value.enumerated() where byte.isAlphanumeric && !fixed.contains(offset) {
            if byte.isDigit {
                // A number in JSON cannot start with a zero.
                result[offset] = UInt8(ascii: "0") + UInt8.random(in: (offset == 0 ? 1 : 0)...9)
            } else {
                let letter = letters[Int.random(in: letters.indices)]
                result[offset] = byte.isUppercase ? letter - UInt8(ascii: "a") + UInt8(ascii: "A") : letter
            }
        }
        return Bytes(result)
    }
}
