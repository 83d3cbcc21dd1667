extension CassetteWriter {
    /// The value of `messages`, or nil if the interaction has none.
    static func messages(of interaction: Interaction) -> JSONOutput? {
        let all = interaction.allMessages.map { side, message -> JSONOutput in
            // A message never goes into a side file.
            var writer = CassetteWriter(sideFolder: nil)
            let content = writer.bodyMembers(of: HTTPResponse(status: 200, body: Body(message.bytes)))
            let impliedKind: Message.Kind = content.contains { $0.0 == "base64" } ? .binary : .text
            let output = JSONOutput.members(
                [
                    ("from", .string(side == .request ? "client" : "server")),
                    ("ms", .integer(message.milliseconds)),
                    ("type", message.kind == impliedKind ? nil : .string(message.kind.rawValue)),
                    ("code", message.closeCode.map(JSONOutput.integer)),
                ] + content)
            return content.contains { $0.0 == "json" } ? output : output.onOneLine
        }
        return all.isEmpty ? nil : .array(all)
    }
}

extension CassetteReader {
    private static let keysOfMessage: [Bytes] = ["from", "ms", "type", "code", "layout", "json", "text", "base64"]

    /// Reads `messages`, and gives each to the side that sent it.
    func readMessages(_ list: JSONValue, into interaction: inout Interaction) throws {
        var client: [Message] = []
        var server: [Message] = []
        for object in try file.array(list, "messages") {
            try file.checkKeys(of: object, "a message", allowed: Self.keysOfMessage)
            let sender = try file.required("from", in: object)
            guard sender.string == "client" || sender.string == "server" else {
                throw file.failure("\"from\" must be \"client\" or \"server\"", at: sender)
            }
            let isClients = sender.string == "client"
            var message = Message(try kind(of: object, isClients: isClients), try body(of: object).bytes)
            message.milliseconds = try object["ms"].map(milliseconds) ?? 0
            if let code = object["code"] {
                guard message.kind == .close else { throw file.failure("only a close has a \"code\"", at: code) }
                message.closeCode = try file.integer(code, "code", in: 1000...4999)
            }
            message.turn = isClients ? 0 : client.count
            if isClients { client.append(message) } else { server.append(message) }
        }
        guard interaction.request.opensConversation, interaction.response?.body.isEmpty ?? server.isEmpty else {
            let kinds = "a WebSocket, whose request has Sec-WebSocket-Version, or a gRPC call, and neither has a body"
            throw file.failure("\"messages\" belong to \(kinds)", at: list)
        }
        interaction.request.messages = client
        interaction.response?.messages = server
    }

    private func kind(of object: JSONValue, isClients: Bool) throws -> Message.Kind {
        guard let value = object["type"] else { return object["base64"] == nil ? .text : .binary }
        let allowed: [Message.Kind] = [.text, .binary, .close] + (isClients ? [.end] : [.ping, .head])
        guard let kind = allowed.first(where: { $0.rawValue == value.string }) else {
            let names = allowed.map(\.rawValue).joined(separator: ", ")
            throw file.failure("\"type\" must be one of \(names) for this side", at: value)
        }
        return kind
    }
}
