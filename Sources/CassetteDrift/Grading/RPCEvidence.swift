import CassetteCore

/// What gRPC, Connect and protobuf's JSON say about the changes of a response.
struct RPCEvidence {
    let old: Interaction
    let new: Interaction

    func weigh(_ changes: [Change]) -> [Change] {
        guard let before = old.response, let after = new.response else { return changes }
        if after.headers.isGRPC, Self.hasStatus(before), !Self.hasStatus(after), !new.isOpen, new.error == nil {
            // Every client fails such a call, whatever its messages were.
            return [
                Change(
                    FieldPath(.response, .status), .changed, because: .outcomeChanged, old: old.outcome,
                    new: "no grpc-status")
            ]
        }
        if let lostCount = countOfEmptiedStream(from: before, to: after) {
            let emptied = Change(
                FieldPath(.response, .events), .removed, because: .eventAbsent, old: counted(lostCount, "message"))
            return [emptied] + changes.filter { $0.field.part != .body && $0.field.part != .events }
        }
        guard isProtobufJSON(before) else { return changes }
        return changes.map { change in
            var weighed = change
            if Self.mayBeDefault(change) { weighed.evidence = .protobufDefault }
            return weighed
        }
    }

    private static func hasStatus(_ response: HTTPResponse) -> Bool {
        response.trailers["grpc-status"] != nil || response.headers["grpc-status"] != nil
    }

    /// The number of messages that a stream had, if it now ends well with none. A call that had a single message may
    /// be unary, and then needs it.
    private func countOfEmptiedStream(from before: HTTPResponse, to after: HTTPResponse) -> Int? {
        guard FramedCodec.isNamed(by: before.headers.mediaType), FramedCodec.isNamed(by: after.headers.mediaType),
            Self.messageCount(of: after) == 0, !after.body.isEmpty || Self.hasStatus(after)
        else { return nil }
        let count = Self.messageCount(of: before)
        let isAlwaysStream = before.headers.mediaType?.hasPrefix("application/connect+") == true
        return count >= (isAlwaysStream ? 1 : 2) ? count : nil
    }

    private static func messageCount(of response: HTTPResponse) -> Int {
        response.messages.count(where: \.isData) + FramedCodec.messageCount(in: response.body.bytes)
    }

    private func isProtobufJSON(_ response: HTTPResponse) -> Bool {
        guard let type = response.headers.mediaType, type.hasSuffix("json") else { return false }
        // A unary call of Connect has the plain media type, and so has one that a gRPC gateway translates.
        return FramedCodec.isNamed(by: type) || old.request.headers["Connect-Protocol-Version"] != nil
            || response.headers["Grpc-Metadata-Content-Type"] != nil
    }

    /// A zero or a false in every message is common. An empty text, list or message in all of many is not.
    private static func mayBeDefault(_ change: Change) -> Bool {
        guard change.field.part == .body || change.field.part == .events, change.field.name != nil,
            change.severity > .values,
            change.field.name != FramedCodec.endName
        else { return false }
        if change.kind == .missing { return true }
        let isNumberOrFlag = change.old?.utf8.first?.isOne(of: "\"[{") == false
        return change.kind == .removed && (isNumberOrFlag || change.count < TreeComparison.manyMessages)
    }
}
