/// What JSON-RPC says about the ids of its messages.
enum JSONRPC {
    /// Where a call has the values that its sender makes up: its id, and MCP's token for reports of progress.
    static let madeUpPaths: [[String]] = [["id"], ["params", "_meta", "progressToken"]]

    /// The messages of a request that are calls. One with no method answers a call of the server's.
    static func calls(in request: HTTPRequest) -> [JSONValue] {
        let bytes = request.body.bytes
        guard bytes.find("\"jsonrpc\"") != nil, let json = JSONValue(container: bytes) else { return [] }
        return json.jsonRPCMessages.filter { $0["method"] != nil }
    }

    /// The fields of a body or a stream that hold the client's ids and progress tokens.
    static func clientIDFields<Message: HTTPMessage>(in message: Message) -> Set<FieldPath> {
        var roots: [FieldPath] = []
        var calls: Set<FieldPath> = []
        message.forEachFieldValue(withLiterals: false) { leaf in
            // A message stands at the top of a body, or in a batch or a stream.
            guard leaf.field.keys.count == 1 else { return }
            let root = FieldPath(Message.side, leaf.field.part, leaf.field.steps.dropLast())
            if leaf.field.name == "jsonrpc" { roots.append(root) }
            if leaf.field.name == "method" { calls.insert(root) }
        }
        var fields: Set<FieldPath> = []
        for root in roots {
            var paths = [["params", "progressToken"], ["params", "_meta", "progressToken"]]
            // The ids of the client are in its own calls, and in the server's answers to them.
            if calls.contains(root) == (Message.side == .request) { paths.append(["id"]) }
            for path in paths { fields.insert(FieldPath(root.side, root.part, root.steps + path.map { .key($0) })) }
        }
        return fields
    }
}
