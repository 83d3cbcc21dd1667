package enum JSONNumber {
    /// Gives each value one spelling, at any precision. For example, `1.50`, `15e-1` and `1.5` all give `15e-1`.
    package static func canonical(_ token: Bytes) -> Bytes {
        let isNegative = token.first == .hyphen
        let mantissaEnd = token.skip(from: 0) { $0.lowercased != UInt8(ascii: "e") }
        var exponent = 0
        if mantissaEnd < token.count {
            guard let written = Int32(token.slice(from: mantissaEnd + 1).string) else { return token }
            exponent = Int(written)
        }
        if let point = token.find(.dot) { exponent -= mantissaEnd - point - 1 }
        var digits = [UInt8](token.prefix(mantissaEnd).filter(\.isDigit).drop { $0 == UInt8(ascii: "0") })
        while digits.last == UInt8(ascii: "0") {
            digits.removeLast()
            exponent += 1
        }
        guard !digits.isEmpty else { return "0" }
        digits.append(text: "e\(exponent)")
        return Bytes(isNegative ? [.hyphen] + digits : digits)
    }
}
