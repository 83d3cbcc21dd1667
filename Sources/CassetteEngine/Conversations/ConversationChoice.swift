import CassetteCore

/// Which recording a connection is playing.
///
/// Connections to one URL open alike, and may come in any order. So each starts on the next recording, and moves to
/// another once its messages show that it is that one. No recording is played to two connections.
struct ConversationChoice {
    /// A connection's hold on a recording.
    struct Claim {
        let owner: Int
        /// How many of the client's messages it has been through.
        var progress: Int
        var hasEnded: Bool = false
        /// Whether it has ended in a miss, or in an error that the recording has.
        var hasFailed: Bool = false
    }

    private(set) var index: Int
    private let cassette: OpenCassette
    /// The recording that matching gave the request.
    private let given: Int
    private let owner: Int
    /// Whether every recording had been played, so that this connection is one that the `repeat` rule allows.
    private var isRepeat: Bool = false

    init(_ given: Int, of cassette: OpenCassette) {
        self.given = given
        self.cassette = cassette
        index = given
        owner = cassette.state.withLock { state in
            state.connectionCount += 1
            return state.connectionCount
        }
        isRepeat = !advance(to: 0) { _ in true }
    }

    /// Holds a recording that fits, and that no other connection has played this far.
    /// - Parameter message: The client's message that it must have last. The recordings that have it are tried first.
    /// - Returns: False if there is none.
    mutating func advance(to progress: Int, by message: @autoclosure () -> Message? = nil, where fits: (Int) -> Bool)
        -> Bool
    {
        if fits(index), claim(index, progress: progress) { return true }
        guard let group = cassette.conversationGroup(of: given) else { return false }
        let likely = message().map { group.indices(with: $0, at: progress - 1) } ?? []
        for other in [likely, group.indices].joined() where other != index {
            let isFree = cassette.state.withLock { self.isFree(other, at: progress, in: $0) }
            if isFree, fits(other), claim(other, progress: progress) {
                index = other
                return true
            }
        }
        return false
    }

    func finish(hasFailed: Bool) {
        guard !isRepeat else { return }
        let isGivenUnused = cassette.state.signal { state in
            if state.claims[index]?.owner == owner {
                state.claims[index]?.hasEnded = true
                state.claims[index]?.hasFailed = hasFailed
            }
            return state.claims[given] == nil
        }
        cassette.matcher.markPlayed([index])
        if isGivenUnused { cassette.matcher.markPlayed([given], as: false) }
    }

    private func isFree(_ other: Int, at progress: Int, in state: OpenCassette.State) -> Bool {
        isRepeat || state.claims[other].map { $0.owner == owner || !$0.hasEnded && $0.progress < progress } ?? true
    }

    private func claim(_ other: Int, progress: Int) -> Bool {
        cassette.state.signal { state in
            if isRepeat, state.claims[other]?.hasEnded == true, state.claims[other]?.progress ?? 0 < progress {
                state.claims[other]?.progress = progress
            }
            guard !isRepeat, isFree(other, at: progress, in: state) else { return isRepeat }
            if state.claims[index]?.owner == owner { state.claims[index] = nil }
            state.claims[other] = Claim(owner: owner, progress: progress)
            return true
        }
    }
}

extension OpenCassette {
    /// A message that a client sent just before the run ended gets this long to be read.
    private static let settlingMilliseconds: Int = 1000

    /// For each conversation that a client has left early with no miss, how many of its messages it has sent.
    func settledUnfinishedConversations() -> [Int: Int] {
        func unfinished(in state: State) -> [Int: ConversationChoice.Claim] {
            state.claims.filter {
                !$0.value.hasFailed && $0.value.progress < matcher.interactions[$0.key].expectedMessageCount
            }
        }
        state.wait(milliseconds: Self.settlingMilliseconds) { unfinished(in: $0).values.allSatisfy(\.hasEnded) }
        return state.withLock { unfinished(in: $0).mapValues(\.progress) }
    }

    /// For each conversation that a client has begun and not finished, how many of its messages the client has sent.
    var unfinishedConversations: [Int: (sent: Int, expected: Int)] {
        state.withLock { $0.claims }.reduce(into: [:]) { found, claim in
            let expected = matcher.interactions[claim.key].expectedMessageCount
            if claim.value.progress < expected { found[claim.key] = (claim.value.progress, expected) }
        }
    }
}

extension Interaction {
    /// How many messages a client must send to play all of a conversation. It may leave without its last heartbeats,
    /// without a close, without what crossed the server's close, and without an end that no answer waits for.
    fileprivate var expectedMessageCount: Int {
        let heard = response?.ownClose(after: request).map { request.messages.prefix($0.turn) } ?? request.messages[...]
        let last = heard.indices.last { position in
            let message = heard[position]
            guard message.kind == .end else { return message.isData && !KeepAlive.isHeartbeat(message) }
            return response?.messages.contains { $0.isData && $0.turn > position } == true
        }
        return last.map { $0 + 1 } ?? 0
    }

    /// Whether the server said the same in both conversations, apart from generated values, before the client's message
    /// at that position. Only then can a client that has heard one go on with the other.
    func answersAlike(_ other: Interaction, upTo position: Int) -> Bool {
        func values(of interaction: Interaction) -> [FieldValue] {
            guard let response = interaction.response else { return [] }
            var values: [FieldValue] = []
            for message in response.messages where message.turn <= position && message.isData {
                message.asResponse(in: response).forEachFieldValue { values.append($0) }
            }
            return values.filter { $0.field.part != .header }
        }
        return values(of: self).elementsEqual(values(of: other)) {
            $0.field == $1.field && ($0.value == $1.value || GeneratedPart.differing($0.value, $1.value) != nil)
        }
    }
}
