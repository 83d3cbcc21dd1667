import CassetteCore

/// Compares what the server said in two conversations. Its messages are compared as the events of a stream are, so each
/// type of message has a shape of its own.
struct MessageComparison {
    private(set) var differences: [Change] = []
    /// The new messages, with the old times and the old spelling of all that does not count as a change.
    private(set) var merged: [Message] = []

    private static let field: FieldPath = FieldPath(.response, .events)
    /// The codes up to "going away" report no fault (RFC 6455, section 7.4.1).
    private static let highestOrdinaryCloseCode: Int = 1001

    init(old: Interaction, new: Interaction, context: ComparisonContext) {
        guard let before = old.response.map({ context.rules.typed($0, of: old.request) }),
            let after = new.response.map({ context.rules.typed($0, of: old.request) }),
            !before.messages.isEmpty || !after.messages.isEmpty
        else { return }
        let oldData = before.messages.filter(\.isData)
        let newData = after.messages.filter(\.isData)
        let events = BodyComparison(messagesOf: before.inRecords, and: after.inRecords, context: context)
        if oldData.isEmpty, !newData.isEmpty {
            differences = [Change(Self.field, .added, because: .added, new: counted(newData.count, "message"))]
        } else if newData.isEmpty, !oldData.isEmpty {
            let evidence: Evidence = ServerAnswers.areOptional(under: context.optional) ? .optionalByRule : .answerLost
            differences = [Change(Self.field, .removed, because: evidence, old: counted(oldData.count, "message"))]
        } else {
            differences = Self.kindChanges(old: oldData, new: newData)
            if differences.isEmpty { differences = Self.lostAnswers(old: old, new: new, context: context) }
            differences += events.differences
        }
        differences += Self.closeDifferences(old: old, new: new)

        var records = (events.merged.chunks ?? [])[...]
        var recorded = oldData[...]
        merged = after.messages.map { message in
            var kept = message
            let counterpart = message.isData ? recorded.popFirst() : before.messages.last { $0.kind == message.kind }
            kept.milliseconds = counterpart?.milliseconds ?? message.milliseconds
            if message.isData {
                kept.bytes = Bytes(joining: message.records.compactMap { _ in records.popFirst()?.bytes })
            }
            return kept
        }
    }

    /// A client gets text and binary messages as values of different types.
    private static func kindChanges(old: [Message], new: [Message]) -> [Change] {
        guard Set((old + new).map(\.kind)).count > 1 else { return [] }
        let byTag = [old, new].map { Dictionary(grouping: $0, by: \.tag).mapValues { Set($0.map(\.kind)) } }
        let byContent = Dictionary(grouping: old, by: \.bytes).mapValues { Set($0.map(\.kind)) }
        let changed = new.filter { message in
            byContent[message.bytes]?.contains(message.kind) == false
                || byTag[0][message.tag]?.isDisjoint(with: byTag[1][message.tag] ?? []) == true
        }
        guard let first = changed.first else { return [] }
        let former = Message(first.kind == .text ? .binary : .text)
        return [
            Change(
                field, .retyped, because: .messageKindChanged, old: former.noun, new: first.noun, count: changed.count)
        ]
    }

    /// Reports the first message of the client's that now gets no answer, or an error in place of its answer.
    private static func lostAnswers(old: Interaction, new: Interaction, context: ComparisonContext) -> [Change] {
        let answers = ServerAnswers(of: new)
        guard !ServerAnswers.areOptional(under: context.optional),
            let turn = ServerAnswers(of: old).turns(unansweredIn: answers).first
        else { return [] }
        // A client that has said something else, or has left sooner, cannot expect the same answers.
        let hasClosed = new.response?.ownClose(after: new.request) != nil
        let asked = [old, new].map { Array($0.request.messages.prefix(hasClosed ? turn : turn + 1)) }
        let matcher = MessageMatcher(old.request, and: new.request, rules: context.rules)
        guard matcher.differences(from: asked[0], to: asked[1]).isEmpty else { return [] }
        let answer = turn == 0 ? "the server's greeting" : "the answer to message \(turn)"
        return [
            answers.hasError(in: turn)
                ? Change(field, .changed, because: .answerLost, old: answer, new: "an error")
                : Change(field, .removed, because: .answerLost, old: answer)
        ]
    }

    /// A close code is to a WebSocket what a status is to a response.
    private static func closeDifferences(old: Interaction, new: Interaction) -> [Change] {
        func shown(_ close: Message?) -> String {
            close.map { $0.noun + ($0.bytes.isEmpty ? "" : " (\($0.bytes))") } ?? "no close"
        }
        let field = FieldPath(.response, .status)
        let before = old.response?.messages.last { $0.kind == .close }
        let after = new.response?.messages.last { $0.kind == .close }
        if let close = new.response?.ownClose(after: new.request), goesOn(old, after: close.turn) {
            return [Change(field, .changed, because: .closeChanged, old: "open for more messages", new: shown(close))]
        }
        guard before?.noun != after?.noun || before?.bytes != after?.bytes else { return [] }
        let isError = after?.closeCode ?? 0 > highestOrdinaryCloseCode
        let hasOtherCode = before?.closeCode != after?.closeCode && (before != nil && after != nil || isError)
        return [
            Change(
                field, .changed, because: hasOtherCode ? .closeChanged : .valueChanged, old: shown(before),
                new: shown(after))
        ]
    }

    /// Whether the client had more to say after that many messages. One that only crossed the server's close does not
    /// count.
    private static func goesOn(_ conversation: Interaction, after turn: Int) -> Bool {
        guard let response = conversation.response,
            conversation.request.messages.dropFirst(turn).contains(where: \.isData)
        else { return false }
        return response.ownClose(after: conversation.request) == nil
            || response.messages.contains { $0.isData && $0.turn > turn }
    }
}

extension HTTPResponse {
    /// The response with only its text and binary messages, and with one record in each.
    fileprivate var inRecords: HTTPResponse {
        var copy = self
        copy.messages = messages.filter(\.isData).flatMap(\.records)
        return copy
    }
}
