extension Message {
    /// The `type` of a ping in SignalR's hub protocol.
    private static let signalRPing: Int = 6

    /// What kind of message it is: its tag, or else whether it is text or binary.
    package var type: String {
        tag ?? (kind == .text && KeepAlive.isText(bytes) ? KeepAlive.type : kind.rawValue)
    }

    /// The kind that a JSON message says it is, if it says so.
    package var tag: String? {
        guard isData, !bytes.isEmpty else { return nil }
        let record = SignalRCodec.records(in: bytes)?.first?.json
        guard let json = record ?? JSONValue(container: bytes) else { return socketIOEvent }
        if record?["type"]?.integer == Self.signalRPing { return KeepAlive.type }
        if let name = TypeTag.value(in: json) ?? DriftWords.messageTags.lazy.compactMap({ json[$0]?.string }).first {
            return name
        }
        if json["error"].map({ $0.kind == .object || $0.string?.isEmpty == false }) == true { return "error" }
        if json["jsonrpc"] != nil { return Self.jsonRPCResult }
        return ["type", "op"].lazy.compactMap { key in json[key]?.integer.map { "\(key) \($0)" } }.first
    }

    /// Whether a message may say its kind under that key.
    package static func isTagKey(_ key: String) -> Bool {
        DriftWords.typeTags.contains(key) || DriftWords.messageTags.contains(key)
    }

    /// The type of the one answer that each JSON-RPC call gets.
    package static let jsonRPCResult: String = "JSON-RPC result"

    /// The message as one for each of its records. A SignalR server puts together those that are ready at once.
    package var records: [Message] {
        guard isData, let records = SignalRCodec.records(in: bytes), records.count > 1 else { return [self] }
        return records.map { record in
            var single = self
            single.bytes = bytes.slice(record.range)
            return single
        }
    }

    private var socketIOEvent: String? {
        guard case .object(let members)? = SocketIOCodec().tree(of: BodySource(bytes, headers: [:], side: .response)),
            case .constant(let event)? = members.first(where: { $0.name == "event" })?.node
        else { return nil }
        return event.string
    }
}
