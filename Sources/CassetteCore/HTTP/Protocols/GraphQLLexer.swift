/// Splits a GraphQL document into its tokens (GraphQL, October 2021, section 2.1).
struct GraphQLLexer {
    struct Token {
        enum Kind {
            case punctuator, name, number, string
        }

        let kind: Kind
        let text: Bytes
    }

    private let text: Bytes
    private var at: Int = 0

    /// The tokens without comments and commas, or nil if the text holds anything that is not GraphQL.
    static func tokens(in document: Bytes) -> [Token]? {
        var lexer = GraphQLLexer(text: document.droppingByteOrderMark)
        var tokens: [Token] = []
        while lexer.skipIgnored() {
            let start = lexer.at
            guard let kind = lexer.readToken() else { return nil }
            tokens.append(Token(kind: kind, text: lexer.text.slice(start..<lexer.at)))
        }
        return tokens
    }

    private init(text: Bytes) {
        self.text = text
    }

    /// The next byte, or 0 at the end.
    private var next: UInt8 { at < text.count ? text[at] : 0 }

    /// - Returns: Whether a token follows.
    private mutating func skipIgnored() -> Bool {
        at = text.skip(from: at) { $0.isSpace || $0 == .comma }
        while next == UInt8(ascii: "#") {
            at = text.skip(from: at) { $0 != .lineFeed && $0 != .carriageReturn }
            at = text.skip(from: at) { $0.isSpace || $0 == .comma }
        }
        return at < text.count
    }

    private mutating func readToken() -> Token.Kind? {
        if take("\"\"\"") { return readBlockString() ? .string : nil }
        if take("\"") { return readString() ? .string : nil }
        if take("...") || take(oneOf: "!$():=@[]{}") { return .punctuator }
        if next.isDigit || next == .hyphen { return readNumber() ? .number : nil }
        guard next.isLetter || next == .underscore else { return nil }
        at = text.skip(from: at) { $0.isAlphanumeric || $0 == .underscore }
        return .name
    }

    private mutating func readBlockString() -> Bool {
        while at < text.count {
            if take("\"\"\"") { return true }
            if !take("\\\"\"\"") { at += 1 }
        }
        return false
    }

    private mutating func readString() -> Bool {
        while at < text.count, next != .lineFeed, next != .carriageReturn {
            if take("\"") { return true }
            if take("\\") {
                guard take(oneOf: "\"\\/bfnrtu") else { return false }
            } else {
                at += 1
            }
        }
        return false
    }

    private mutating func readNumber() -> Bool {
        _ = take("-")
        guard take("0") || takeDigits() else { return false }
        if take("."), !takeDigits() { return false }
        if take(oneOf: "eE") {
            _ = take(oneOf: "+-")
            guard takeDigits() else { return false }
        }
        return !next.isAlphanumeric && !next.isOne(of: "._")
    }

    private mutating func takeDigits() -> Bool {
        let start = at
        at = text.skip(from: at) { $0.isDigit }
        return at > start
    }

    private mutating func take(_ expected: Bytes) -> Bool {
        guard text.hasPrefix(expected, at: at) else { return false }
        at += expected.count
        return true
    }

    private mutating func take(oneOf characters: StaticString) -> Bool {
        guard next.isOne(of: characters) else { return false }
        at += 1
        return true
    }
}
