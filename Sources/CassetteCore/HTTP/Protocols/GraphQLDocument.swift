/// A text that parses as an executable GraphQL document with at least one operation.
struct GraphQLDocument {
    struct Definition {
        let isQuery: Bool
        let name: String?
        /// The first field that it selects, such as `createUser`.
        let firstField: String?
    }

    let tokens: [GraphQLLexer.Token]
    let operations: [Definition]

    init?(_ text: Bytes) {
        guard let tokens = GraphQLLexer.tokens(in: text) else { return nil }
        var parser = GraphQLParser(tokens: tokens)
        guard let operations = try? parser.document(), !operations.isEmpty else { return nil }
        self.tokens = tokens
        self.operations = operations
    }

    /// Whether running it only reads. Without a name that picks one operation, all of them must be queries.
    func isQuery(named name: String?) -> Bool {
        let picked = operations.filter { name != nil && $0.name == name }
        return (picked.isEmpty ? operations : picked).allSatisfy(\.isQuery)
    }

    /// If the document is only words in braces, the key under which a GraphQL server answers the first of them.
    ///
    /// A search filter such as `{status: old}` has that form too, and parses only by chance.
    var keyOfBareWords: String? {
        let inner = tokens.dropFirst().dropLast()
        guard tokens.first?.text == "{", inner.allSatisfy({ $0.kind == .name || $0.text == ":" }) else { return nil }
        return inner.first?.text.string
    }

    /// Whether a server might run the text as something other than a query.
    ///
    /// Servers accept more than the grammar does. So text that does not parse counts if it has the keyword of such an
    /// operation, and later a brace.
    static func mayWrite(_ text: Bytes, operationName: String?) -> Bool {
        if let document = GraphQLDocument(text) { return !document.isQuery(named: operationName) }
        let keywords: [Bytes] = ["mutation", "subscription"]
        return keywords.contains { keyword in
            guard let start = text.find(keyword) else { return false }
            return text.find("{", from: start) != nil
        }
    }
}

/// Reads the grammar of executable documents (GraphQL, September 2025, section 2). Each method reads one production.
private struct GraphQLParser {
    struct SyntaxError: Error {}

    /// Deeper nesting is refused, so that no document can overflow the stack.
    private static let depthLimit: Int = 128

    private let tokens: [GraphQLLexer.Token]
    private var at: Int = 0
    private var depth: Int = 0
    private var firstField: String?

    init(tokens: [GraphQLLexer.Token]) {
        self.tokens = tokens
    }

    mutating func document() throws -> [GraphQLDocument.Definition] {
        var operations: [GraphQLDocument.Definition] = []
        while at < tokens.count {
            skipDescription()
            if take("fragment") {
                try fragmentDefinition()
            } else {
                operations.append(try operation())
            }
        }
        return operations
    }

    private mutating func operation() throws -> GraphQLDocument.Definition {
        var isQuery = true
        var operationName: String?
        if !isNext("{") {
            isQuery = take("query")
            guard isQuery || take("mutation") || take("subscription") else { throw SyntaxError() }
            if nextKind == .name { operationName = try name().string }
            if take("(") {
                repeat { try variableDefinition() } while !take(")")
            }
            try directives()
        }
        firstField = nil
        try selectionSet()
        return GraphQLDocument.Definition(isQuery: isQuery, name: operationName, firstField: firstField)
    }

    private mutating func fragmentDefinition() throws {
        guard try name() != "on" else { throw SyntaxError() }
        try expect("on")
        try name()
        try directives()
        try selectionSet()
    }

    private mutating func variableDefinition() throws {
        skipDescription()
        try expect("$")
        try name()
        try expect(":")
        try type()
        if take("=") { try value() }
        try directives()
    }

    /// The short form of a query takes no description, so a string before a brace is left to fail.
    private mutating func skipDescription() {
        guard nextKind == .string, at + 1 < tokens.count, tokens[at + 1].text != "{" else { return }
        at += 1
    }

    private mutating func type() throws {
        try descend()
        defer { depth -= 1 }
        if take("[") {
            try type()
            try expect("]")
        } else {
            try name()
        }
        _ = take("!")
    }

    private mutating func selectionSet() throws {
        try descend()
        defer { depth -= 1 }
        try expect("{")
        repeat {
            if take("...") { try fragment() } else { try field() }
        } while !take("}")
    }

    private mutating func field() throws {
        var fieldName = try name()
        if take(":") { fieldName = try name() }
        if firstField == nil { firstField = fieldName.string }
        try arguments()
        try directives()
        if isNext("{") { try selectionSet() }
    }

    /// Reads what follows `...`, which is a spread or an inline fragment.
    private mutating func fragment() throws {
        let hasTypeCondition = take("on")
        let isSpread = !hasTypeCondition && nextKind == .name
        if hasTypeCondition || isSpread { try name() }
        try directives()
        if !isSpread { try selectionSet() }
    }

    private mutating func directives() throws {
        while take("@") {
            try name()
            try arguments()
        }
    }

    private mutating func arguments() throws {
        guard take("(") else { return }
        repeat { try namedValue() } while !take(")")
    }

    private mutating func namedValue() throws {
        try name()
        try expect(":")
        try value()
    }

    private mutating func value() throws {
        try descend()
        defer { depth -= 1 }
        if take("$") {
            try name()
        } else if take("[") {
            while !take("]") { try value() }
        } else if take("{") {
            while !take("}") { try namedValue() }
        } else {
            guard let kind = nextKind, kind != .punctuator else { throw SyntaxError() }
            at += 1
        }
    }

    @discardableResult
    private mutating func name() throws -> Bytes {
        guard nextKind == .name else { throw SyntaxError() }
        at += 1
        return tokens[at - 1].text
    }

    private mutating func descend() throws {
        guard depth < Self.depthLimit else { throw SyntaxError() }
        depth += 1
    }

    private var nextKind: GraphQLLexer.Token.Kind? { at < tokens.count ? tokens[at].kind : nil }

    private func isNext(_ text: Bytes) -> Bool { at < tokens.count && tokens[at].text == text }

    private mutating func take(_ text: Bytes) -> Bool {
        guard isNext(text) else { return false }
        at += 1
        return true
    }

    private mutating func expect(_ text: Bytes) throws {
        guard take(text) else { throw SyntaxError() }
    }
}
