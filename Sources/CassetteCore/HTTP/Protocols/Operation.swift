/// What a request asks for, where its method and URL do not say so.
package struct Operation {
    /// Such as `Login`, `tools/call` or `GetItem`.
    package let name: String
    /// The name with its service or namespace, as a header gives it.
    let fullName: String

    /// The operation in `X-Amz-Target` or `SOAPAction`, a GraphQL operation's name, or a JSON-RPC method.
    package init?(_ request: HTTPRequest) {
        if let header = request.headers["X-Amz-Target"] ?? request.headers.soapAction,
            case let full = header.filter({ $0 != "\"" }), !full.isEmpty
        {
            fullName = full
            name = full.split { "./#:".contains($0) }.last.map(String.init) ?? full
            return
        }
        let json = JSONValue(container: request.body.bytes)
        let methods = json?.jsonRPCMessages.compactMap { $0["method"]?.string } ?? []
        guard let found = methods.isEmpty ? Self.graphQLName(of: request, json: json) : methods.joined(separator: ",")
        else { return nil }
        name = found
        fullName = found
    }

    /// A persisted query, or a query in the URL, has its name in `operationName`.
    private static func graphQLName(of request: HTTPRequest, json: JSONValue?) -> String? {
        json?["operationName"]?.string ?? GraphQLOperation(request)?.name ?? request.url.parameter("operationName")?
            .string
            ?? request.url.parameter("query").flatMap { GraphQLOperation(document: $0, name: nil)?.name }
    }
}

extension JSONValue {
    /// The JSON-RPC messages that this value is: one, a batch, or none.
    var jsonRPCMessages: [JSONValue] { (kind == .array ? elements : [self]).filter { $0["jsonrpc"] != nil } }
}

extension Headers {
    /// SOAP 1.1 has a header for the action, and SOAP 1.2 a parameter of the content type.
    var soapAction: String? {
        self["Content-Type"]?.includes("soap+xml") == true ? contentTypeParameter("action") : self["SOAPAction"]
    }
}

extension HTTPURL {
    /// The first query parameter of that name, decoded.
    package func parameter(_ name: String) -> Bytes? {
        guard let query, query.find(Bytes(name)) != nil else { return nil }
        return query.formItems.first { $0.name == name }?.encodedValue.percentDecoded(plusIsSpace: true)
    }
}
