extension HTTPRequest {
    /// Whether the request has the form of a read, which is a safe method or a GraphQL query.
    ///
    /// That alone does not make it safe to send. `Interaction.isRead` also asks the recorded answer.
    package var looksLikeRead: Bool {
        guard !overridesMethod, !hasMutationInURL else { return false }
        if hasSafeMethod { return true }
        return method == "POST" && GraphQLOperation(self)?.isQuery == true
    }

    private var overridesMethod: Bool {
        let hasHeader = headers.contains { RequestHeaders.methodOverrides.contains($0.name) }
        return hasHeader || url.queryPairs.contains { $0.name.equalsIgnoringCase("_method") }
    }

    /// Some servers run a mutation that is in the URL, whatever the method and the body are. They differ in which of
    /// two equal parameters they read.
    private var hasMutationInURL: Bool {
        guard let items = url.query?.formItems else { return false }
        let names = items.filter { $0.name == "operationName" }
        let operationName = names.count == 1 ? url.parameter("operationName")?.string : nil
        return items.contains { item in
            guard item.name == "query" else { return false }
            let document = item.encodedValue.percentDecoded(plusIsSpace: true)
            return GraphQLDocument.mayWrite(document, operationName: operationName)
        }
    }
}
