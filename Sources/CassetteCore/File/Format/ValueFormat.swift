/// What a number or a string must look like, beyond its kind.
package enum ValueFormat: Hashable, Sendable {
    case integer(bits: Int, isSigned: Bool)
    /// A whole number of a range that is not stated.
    case wholeNumber
    /// A number in the range of a 32-bit float.
    case float
    case uuid, url, base64
    case filledText
    /// A string that holds a whole number.
    case integerText
    /// A string that holds any number.
    case numberText
    /// A date in one of these layouts, which `DateLayout` describes.
    case date(layouts: [String])
    /// An object whose keys are whole numbers.
    case integerKeys

    package static let int: ValueFormat = .integer(bits: 64, isSigned: true)

    /// The formats that a file names by one word.
    static let named: [ValueFormat] =
        [8, 16, 32, 64].flatMap { bits in [true, false].map { ValueFormat.integer(bits: bits, isSigned: $0) } }
        + [.float, .uuid, .url, .base64, .filledText, .integerText, .numberText, .integerKeys]

    /// The word for it in a file. That is the Swift type, where there is one.
    package var name: String {
        switch self {
        case .integer(let bits, let isSigned): (isSigned ? "Int" : "UInt") + (bits == 64 ? "" : String(bits))
        case .wholeNumber: "Int"
        case .float: "Float"
        case .uuid: "UUID"
        case .url: "URL"
        case .base64: "Data"
        case .filledText: "filled String"
        case .integerText: "Int in a String"
        case .numberText: "Double in a String"
        case .date: "String"
        case .integerKeys: "object with Int keys"
        }
    }

    package var kind: JSONValue.Kind {
        switch self {
        case .integer, .wholeNumber, .float: .number
        case .integerKeys: .object
        default: .string
        }
    }

    /// Words that can follow "needs".
    package var need: String {
        switch self {
        case .integer: "a whole number that fits \(name)"
        case .wholeNumber: "a whole number"
        case .float: "a number that fits Float"
        case .uuid: "a UUID"
        case .url: "a URL"
        case .base64: "base64"
        case .filledText: "a string that is not empty"
        case .integerText: "a whole number in a string"
        case .numberText: "a number in a string"
        case .date(let layouts): "a date like \(layouts.first ?? "the recorded one")"
        case .integerKeys: "whole numbers as keys"
        }
    }

    /// - Parameter value: A value of the format's `kind`.
    package func accepts(_ value: JSONValue) -> Bool {
        let text = value.content.string
        switch self {
        case .integer(let bits, let isSigned): return Self.isInteger(text, bits: bits, isSigned: isSigned)
        case .wholeNumber: return Double(text)?.rounded() == Double(text)
        case .float: return Self.isFloat(text)
        case .uuid: return UUID(uuidString: text) != nil
        case .url: return URL(string: text) != nil
        case .base64: return Data(base64Encoded: text) != nil
        case .filledText: return !text.isEmpty
        case .integerText: return Int(text) != nil
        case .numberText: return Double(text) != nil
        case .date(let layouts): return DateLayout.of(value.content).map(layouts.contains) == true
        case .integerKeys: return value.members.allSatisfy { Int($0.name) != nil }
        }
    }

    private static func isInteger(_ text: String, bits: Int, isSigned: Bool) -> Bool {
        // `JSONDecoder` also takes `2.0` and `1e3`, as long as a Double holds them exactly.
        var plain = text
        let largestExact = 9_007_199_254_740_992.0
        if let number = Double(text), abs(number) < largestExact, let whole = Int64(exactly: number) {
            plain = String(whole)
        }
        if isSigned {
            guard let number = Int64(plain) else { return false }
            return (-1...0).contains(number >> (bits - 1))
        }
        guard let number = UInt64(plain) else { return false }
        return number >> bits == 0
    }

    private static func isFloat(_ text: String) -> Bool {
        guard let number = Float(text), number.isFinite else { return false }
        return number != 0 || Double(text) == 0
    }
}
