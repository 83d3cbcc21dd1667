import CassetteCore
import CassetteServer

/// An HTTP/2 session on a connection. One thread reads, and any may send.
final class HTTP2Link: @unchecked Sendable {
    private struct State {
        let session: HTTP2Session
        /// Whether a thread is writing. It goes on until nothing is left, so no other has to wait for it.
        var isWriting: Bool = false
        var isBroken: Bool = false
    }

    private let stream: any ByteStream
    private let state: Locked<State>
    private let buffer: ReadBuffer = ReadBuffer(size: 32 << 10)

    /// How much may wait for one stream's window before its sender waits too.
    private static let backlogLimit: Int = 256 << 10

    init(over stream: any ByteStream, isServer: Bool) {
        self.stream = stream
        state = Locked(State(session: HTTP2Session(isServer: isServer)))
    }

    /// Changes the session. What that gives to send waits for `flush`.
    func withSession<Result>(_ body: (HTTP2Session) -> Result) -> Result {
        state.withLock { body($0.session) }
    }

    /// Sends what waits, and reads. The list is empty if time ran out, and nil once the connection has ended.
    func read(deadline: Int?) -> [HTTP2Session.Event]? {
        flush()
        let (earlier, isAlive) = state.withLock { ($0.session.takeEvents(), $0.session.isAlive) }
        guard earlier.isEmpty else { return earlier }
        guard isAlive else { return nil }
        switch stream.read(into: buffer.memory, deadline: deadline) {
        case .bytes(let count): return receive(buffer.first(count))
        case .timedOut: return []
        case .ended: return nil
        }
    }

    func receive(_ bytes: UnsafeRawBufferPointer) -> [HTTP2Session.Event]? {
        let events = state.signal { $0.session.receive(bytes) }
        if events == nil { flush() }
        return events
    }

    func flush() {
        var isMine = false
        while true {
            let output: [UInt8] = state.signal { state in
                guard isMine || !state.isWriting else { return [] }
                let output = state.session.takeOutput()
                state.isWriting = !output.isEmpty
                return output
            }
            guard !output.isEmpty else { return }
            isMine = true
            if !output.withUnsafeBytes({ stream.write($0) }) { end() }
        }
    }

    /// Sends data, and blocks while the other end is too far behind.
    func send(_ bytes: Bytes, on stream: Int32) {
        withSession { $0.send(bytes, on: stream) }
        flush()
        state.wait { $0.isBroken || $0.session.outgoing[stream]?.size ?? 0 <= Self.backlogLimit }
    }

    /// Lets go of every sender that waits.
    func end() {
        state.signal { $0.isBroken = true }
    }
}
