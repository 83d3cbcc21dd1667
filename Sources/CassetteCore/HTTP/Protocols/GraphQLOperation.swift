/// The GraphQL operation that a request carries in its body. A batch counts as one.
package struct GraphQLOperation {
    package let name: String?
    /// Whether it runs no mutation and no subscription, and so is safe to send again.
    let isQuery: Bool
    /// The first field that it selects, such as `createUser`.
    let firstField: String?
    /// The key that the answer's `data` must have, if the document could also be a search filter.
    private let requiredKey: String?

    private static let bodyKeys: Set<String> = [
        "query", "variables", "operationName", "extensions", "id", "documentId",
    ]

    /// It is nil for a persisted query that comes without its text, because nothing shows what that does.
    package init?(_ request: HTTPRequest) {
        let bytes = request.body.bytes
        // Servers differ in whether a name in the URL wins over one in the body, so then neither picks an operation.
        let trustsName = request.url.parameter("operationName") == nil
        if request.headers.mediaType == "application/graphql" {
            self.init(document: bytes, name: nil)
        } else if let json = JSONValue(container: bytes) {
            let calls = json.kind == .array ? json.elements : [json]
            let batch = calls.compactMap { GraphQLOperation(call: $0, trustsName: trustsName) }
            guard let first = batch.first, batch.count == calls.count else { return nil }
            self.init(
                name: batch.lazy.compactMap(\.name).first, isQuery: batch.allSatisfy(\.isQuery),
                firstField: first.firstField, requiredKey: first.requiredKey)
        } else {
            return nil
        }
    }

    /// - Parameter trustsName: Whether the server is sure to run only the operation of the given name.
    init?(document text: Bytes, name given: String?, trustsName: Bool = true) {
        guard let document = GraphQLDocument(text) else { return nil }
        let picked = document.operations.first { $0.name == given } ?? document.operations[0]
        self.init(
            name: given ?? document.operations.lazy.compactMap(\.name).first,
            isQuery: document.isQuery(named: trustsName ? given : nil), firstField: picked.firstField,
            requiredKey: document.keyOfBareWords)
    }

    private init?(call: JSONValue, trustsName: Bool) {
        guard let text = call["query"]?.string else { return nil }
        let keys = call.members.map(\.name)
        // Servers differ in which of two equal keys they read.
        guard keys.allSatisfy(Self.bodyKeys.contains), Set(keys).count == keys.count else { return nil }
        self.init(document: Bytes(text), name: call["operationName"]?.string, trustsName: trustsName)
    }

    private init(name: String?, isQuery: Bool, firstField: String?, requiredKey: String?) {
        self.name = name
        self.isQuery = isQuery
        self.firstField = firstField
        self.requiredKey = requiredKey
    }

    /// Whether a GraphQL server gave this response. For a batch or a stream, the first result decides.
    func isAnswered(by response: HTTPResponse) -> Bool {
        guard let result = Self.firstResult(in: response) else { return false }
        let data = result["data"]
        if let requiredKey { return data?[requiredKey] != nil }
        let hasErrors = result["errors"]?.elements.isEmpty == false
        return data?.kind == .object || hasErrors
    }

    private static func firstResult(in response: HTTPResponse) -> JSONValue? {
        let content = response.body.bytes
        if let json = JSONValue(container: content) { return json.kind == .array ? json.elements.first : json }
        // Results that arrive one by one, as parts or as events, each stand on a line.
        guard let start = content.find("{") else { return nil }
        return JSONValue(container: content.slice(from: start, to: content.find(.lineFeed, from: start)))
    }

    /// A document with one space between its tokens, and no comments or commas. It is nil for other text.
    static func canonical(_ text: Bytes) -> Bytes? {
        guard let document = GraphQLDocument(text) else { return nil }
        return Bytes(joining: Array(document.tokens.flatMap { [$0.text, " "] }.dropLast()))
    }
}
