/// The GraphQL operation that a request carries, in its body or in its URL.
package struct GraphQLOperation {
    package let name: String?
    /// Whether the document holds no mutation and no subscription, and so is safe to send again.
    let isQuery: Bool

    package init?(_ request: HTTPRequest) {
        let bytes = request.body.bytes
        if request.headers.mediaType == "application/graphql" {
            self.init(document: bytes, name: nil)
        } else if let json = JSONValue(container: bytes) {
            let batch = json.kind == .array ? json.elements : [json]
            let documents = batch.compactMap { $0["query"]?.string }
            let keys = ["query", "variables", "operationName", "extensions", "id", "documentId"]
            guard documents.count == batch.count, batch.flatMap(\.members).allSatisfy({ keys.contains($0.name) }) else {
                return nil
            }
            self.init(document: Bytes(documents.joined(separator: "\n")), name: json["operationName"]?.string)
        } else {
            return nil
        }
    }

    init?(document: Bytes, name given: String?) {
        guard let definitions = Self.definitions(in: document), !definitions.isEmpty,
            definitions.allSatisfy({ ["query", "mutation", "subscription", "fragment"].contains($0.first ?? "query") })
        else { return nil }
        name = given ?? definitions.first { $0.count > 1 && $0[0] != "fragment" }?[1]
        isQuery = !definitions.contains { $0.first == "mutation" || $0.first == "subscription" }
    }

    /// A document with one space between its tokens, and no comments or commas. It is nil for other text.
    static func canonical(_ document: Bytes) -> Bytes? {
        guard GraphQLOperation(document: document, name: nil) != nil, let tokens = tokens(in: document) else {
            return nil
        }
        return Bytes(joining: Array(tokens.flatMap { [$0, " "] }.dropLast()))
    }

    /// For each definition, the words before its selection set. It is nil if brackets or strings do not close.
    private static func definitions(in document: Bytes) -> [[String]]? {
        var definitions: [[String]] = []
        var words: [String] = []
        var depth = 0
        guard let tokens = tokens(in: document) else { return nil }
        for token in tokens {
            if token == "{", depth == 0 {
                definitions.append(words)
                words = []
            }
            if token == "{" || token == "(" { depth += 1 }
            if token == "}" || token == ")" { depth -= 1 }
            guard depth >= 0 else { return nil }
            if depth == 0, token[0].isWord { words.append(token.string) }
        }
        return depth == 0 && words.isEmpty ? definitions : nil
    }

    /// The names, numbers, strings and signs of a document. It is nil if a string does not close.
    private static func tokens(in document: Bytes) -> [Bytes]? {
        var tokens: [Bytes] = []
        var at = 0
        while case let start = document.skip(from: at, while: { $0.isSpace || $0 == .comma }), start < document.count {
            at = start + 1
            if document[start] == UInt8(ascii: "#") {
                at = document.skip(from: at) { $0 != .lineFeed && $0 != .carriageReturn }
                continue
            } else if document[start] == .quote {
                let closer: Bytes = document.hasPrefix("\"\"\"", at: start) ? "\"\"\"" : "\""
                at = start + closer.count
                while !document.hasPrefix(closer, at: at) {
                    guard at < document.count else { return nil }
                    let isEscape =
                        document[at] == .backslash && (closer.count == 1 || document.hasPrefix(closer, at: at + 1))
                    at += isEscape ? 1 + closer.count : 1
                }
                at += closer.count
            } else if document[start].isWord {
                at = document.skip(from: at) { $0.isWord }
            }
            tokens.append(document.slice(start..<at))
        }
        return tokens
    }
}
