import CassetteCore

/// What the server of a conversation said after each message of the client's, by type of message.
///
/// Timing alone can move a message from one turn to the next. So an answer counts as lost only if the whole
/// conversation also has fewer messages of its type.
package struct ServerAnswers {
    /// A client that takes turns may send this many messages for each answer, such as a setting and then a question.
    private static let mostMessagesPerAnswer: Int = 2
    /// A conversation counts as having at least this many answers, so that a short one is not taken for an upload.
    private static let fewestAnswers: Int = 2
    /// This many messages of a series may have been on their way when the client spoke.
    private static let mostInFlight: Int = 2

    private let types: [Int: [String]]
    private let counts: [String: Int]
    /// The types of which one turn has several, such as ticks or the pieces of a text.
    private let repeated: Set<String>
    /// Whether most of the client's messages get no answer, as when it streams audio. It then does not take turns.
    package let isUpload: Bool

    package init(of conversation: Interaction) {
        let sent = conversation.request.messages
        var types: [Int: [String]] = [:]
        for message in (conversation.response?.messages ?? []).filter(\.isData).flatMap(\.records) {
            // A client that has closed waits for nothing.
            let followsClose = sent.prefix(message.turn).last?.kind == .close
            guard !followsClose, case let type = message.type, !KeepAlive.isType(type) else { continue }
            types[message.turn, default: []].append(type)
        }
        self.types = types
        counts = Self.counts(of: types.values.joined())
        repeated = Set(types.values.flatMap { Self.counts(of: $0).filter { $0.value > 1 }.keys })
        isUpload = sent.count(where: \.isData) > Self.mostMessagesPerAnswer * max(types.count, Self.fewestAnswers)
    }

    /// Whether an `optional` rule says that the server need not send its messages again.
    package static func areOptional(under optional: FieldSet) -> Bool { optional.names(FieldPath(.response, .events)) }

    /// The type of the message that a client waits for once it has sent `turn` messages, if there is one.
    package func awaited(in turn: Int) -> String? {
        guard let all = types[turn], let last = all.last else { return nil }
        if let single = all.last(where: { !repeated.contains($0) }) { return single }
        let isLeftOver = all.count <= Self.mostInFlight && (types[turn - 1] ?? []).count { $0 == last } > 1
        return isLeftOver && last != Message.jsonRPCResult ? nil : last
    }

    /// The turns whose answer `new` has lost, in order.
    func turns(unansweredIn new: ServerAnswers) -> [Int] {
        types.keys.sorted().filter { turn in
            let before = types[turn] ?? []
            let after = new.types[turn] ?? []
            func isScarcer(_ type: String) -> Bool {
                isUpload && type != Message.jsonRPCResult
                    ? new.counts[type] == nil : new.counts[type, default: 0] < counts[type, default: 0]
            }
            if new.hasError(in: turn), !hasError(in: turn), before.contains(where: isScarcer) { return true }
            let results = [before, after].map { $0.count { $0 == Message.jsonRPCResult } }
            if results[1] < results[0], isScarcer(Message.jsonRPCResult) { return true }
            return awaited(in: turn).map { isScarcer($0) && !after.contains($0) } ?? false
        }
    }

    func hasError(in turn: Int) -> Bool {
        (types[turn] ?? []).contains(where: DriftWords.failures.occurs)
    }

    private static func counts(of types: some Sequence<String>) -> [String: Int] {
        Dictionary(types.lazy.map { ($0, 1) }, uniquingKeysWith: +)
    }
}
