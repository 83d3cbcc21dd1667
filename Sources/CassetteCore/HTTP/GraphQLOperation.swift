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

    private init?(document: Bytes, name given: String?) {
        guard let definitions = Self.definitions(in: document), !definitions.isEmpty,
            definitions.allSatisfy({ ["query", "mutation", "subscription", "fragment"].contains($0.first ?? "query") })
        else { return nil }
        name = given ?? definitions.first { $0.count > 1 && $0[0] != "fragment" }?[1]
        isQuery = !definitions.contains { $0.first == "mutation" || $0.first == "subscription" }
    }

    /// Returns the words before the selection set of each definition, or nil if a bracket or a string is not closed.
    private static func definitions(in document: Bytes) -> [[String]]? {
        var definitions: [[String]] = []
        var words: [String] = []
        var depth = 0
        var at = 0
        while at < document.count {
            let byte = document[at]
            let start = at
            at += 1
            if byte == UInt8(ascii: "#") {
                at = document.skip(from: at) { $0 != .lineFeed && $0 != .carriageReturn }
            } else if byte == .quote {
                let closer: Bytes = document.hasPrefix("\"\"\"", at: start) ? "\"\"\"" : "\""
                at = start + closer.count
                while !document.hasPrefix(closer, at: at) {
                    guard at < document.count else { return nil }
                    let isEscape =
                        document[at] == .backslash && (closer.count == 1 || document.hasPrefix(closer, at: at + 1))
                    at += isEscape ? 1 + closer.count : 1
                }
                at += closer.count
            } else if byte.isOne(of: "{(") {
                if depth == 0, byte == UInt8(ascii: "{") {
                    definitions.append(words)
                    words = []
                }
                depth += 1
            } else if byte.isOne(of: "})") {
                depth -= 1
                guard depth >= 0 else { return nil }
            } else if depth == 0, byte.isWord {
                at = document.skip(from: at) { $0.isWord }
                words.append(document.slice(start..<at).string)
            }
        }
        return depth == 0 && words.isEmpty ? definitions : nil
    }
}
