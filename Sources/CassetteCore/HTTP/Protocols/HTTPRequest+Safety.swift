extension HTTPRequest {
    private static let methodOverrides: [String] = ["X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"]

    /// Whether sending the request changes nothing. That is true of safe methods and of GraphQL queries.
    var isRead: Bool {
        let isOverridden =
            Self.methodOverrides.contains { headers[$0] != nil } || url.queryPairs.contains { $0.name == "_method" }
        guard !isOverridden else { return false }
        // Some servers run a mutation that is in the URL, whatever the method and the body are.
        if let document = url.parameter("query"),
            GraphQLOperation(document: document, name: url.parameter("operationName")?.string)?.isQuery == false
        {
            return false
        }
        return hasSafeMethod || method == "POST" && GraphQLOperation(self)?.isQuery == true
    }
}
