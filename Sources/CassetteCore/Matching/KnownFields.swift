/// What protocols say about matching, so that their users need no rules.
package enum KnownFields {
    /// For each kind of OAuth request, the parameters that show it, and those that are new each time.
    private static let oauth: [(signs: [String], generated: [String])] = [
        (["response_type", "code_challenge"], ["state", "nonce", "code_challenge"]),
        (["code_verifier"], ["code_verifier", "state"]),
    ]

    package static func namesOperation(_ header: Header) -> Bool { RequestHeaders.operation.contains(header.name) }

    /// Under what a value in one of the generated fields is bound.
    static func kind(ofGenerated field: FieldPath) -> SentValue.Kind {
        switch field.name {
        case "id", "requestId": .jsonRPC(name: "id")
        case "progressToken": .jsonRPC(name: "progressToken")
        default: .madeUp
        }
    }

    private static func idempotencyKeys(in body: ParsedBody) -> [FieldPath] {
        // A search of the text rules most bodies out.
        guard ["dempotenc", "DEMPOTENC", "epeatability"].contains(where: { body.content.find($0) != nil }),
            let groups = body.contentCursor?.groups
        else { return [] }
        return groups.filter { FlowWords.idempotencyKeys.ends($0.name ?? "") }.map(\.field)
    }

    /// The fields that the client makes up for each request. They must be there, but their values do not count.
    static func generated(in request: HTTPRequest, body: ParsedBody) -> FieldSet {
        var fields: [FieldPath] = []
        for (signs, generated) in oauth {
            if signs.contains(where: { request.url.parameter($0) != nil }) {
                fields += generated.map { FieldPath(.request, .query, [.key($0)]) }
            }
            if signs.contains(where: { body.topLevelValue($0) != nil }) {
                fields += generated.map { body.root.appending(.key($0)) }
            }
        }
        fields += idempotencyKeys(in: body)
        guard case .json(let json, _)? = body.contentTree, body.content.find("\"jsonrpc\"") != nil else {
            return FieldSet(fields)
        }
        // A message with no method answers a request of the server's, and so carries the server's id.
        for (index, message) in json.jsonRPCMessages.enumerated() where message["method"] != nil {
            let root = json.kind == .array ? body.root.appending(.index(index)) : body.root
            var paths = JSONRPC.madeUpPaths
            if message["method"]?.string == "notifications/cancelled" { paths.append(["params", "requestId"]) }
            fields += paths.map { FieldPath(.request, .body, root.steps + $0.map { .key($0) }) }
        }
        return FieldSet(fields)
    }
}
