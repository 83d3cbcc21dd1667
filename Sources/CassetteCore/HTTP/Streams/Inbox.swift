/// What a client has sent and nobody has read yet. One thread fills it from the connection, and others take from it.
package final class Inbox: Sendable {
    private struct State {
        var messages: ArraySlice<Message> = []
        var size: Int = 0
        var isClosed: Bool = false
    }

    private let state: Locked<State> = Locked(State())

    package init() {}

    /// Whether the client has gone. What it sent before can still be taken.
    package var isClosed: Bool { state.withLock { $0.isClosed } }

    /// - Returns: False if the messages that wait would pass `limit` bytes.
    package func add(_ message: Message, limit: Int) -> Bool {
        state.signal { state in
            guard state.messages.isEmpty || state.size + Self.size(of: message) <= limit else { return false }
            state.messages.append(message)
            state.size += Self.size(of: message)
            return true
        }
    }

    package func close() {
        state.signal { $0.isClosed = true }
    }

    /// The next message. It waits that long for one, unless the client has gone.
    package func take(withinMilliseconds milliseconds: Int) -> Message? {
        var taken: Message?
        state.wait(milliseconds: milliseconds) { state in
            taken = state.messages.popFirst()
            state.size -= taken.map(Self.size) ?? 0
            return taken != nil || state.isClosed
        }
        return taken
    }

    /// Waits that long, or until the client has gone.
    package func pause(milliseconds: Int) {
        state.wait(milliseconds: milliseconds) { $0.isClosed }
    }

    /// An empty message takes memory too.
    package static func size(of message: Message) -> Int { message.bytes.count + MemoryLayout<Message>.stride }
}
