import CassetteCore

/// Answers plain requests of many connections on one thread. Waking a thread for each request would cost as much as
/// answering it.
///
/// It never blocks on a client. Whatever it cannot finish at once goes back to the connection's own thread, which has
/// been waiting meanwhile.
final class EventLoop: Sendable {
    private struct State {
        var arriving: [PolledClient] = []
        /// A byte that is written here wakes the loop. It is nil while the loop has no thread.
        var wakeUp: Socket?
    }

    private let state: Locked<State> = Locked(State())

    /// A silent client goes back to its own thread after this long, so that only the busy ones are polled.
    private static let idleMilliseconds: Int = 250

    /// Serves the client, and blocks until its own thread has something to do.
    func serve(_ client: PolledClient) -> PolledClient.Handover {
        // On Darwin, no flag keeps `send` from waiting on a socket that blocks.
        client.socket.setBlocking(false)
        defer { client.socket.setBlocking(true) }
        let isAccepted = state.withLock { state in
            guard let wakeUp = state.wakeUp ?? start() else { return false }
            state.wakeUp = wakeUp
            guard !state.arriving.isEmpty || wakeUp.write("!") else { return false }
            state.arriving.append(client)
            return true
        }
        return isAccepted ? client.waitForHandover() : .received(Bytes())
    }

    /// Starts the loop's thread, which ends when no client is left.
    /// - Returns: The socket that wakes it, or nil if the system has no thread or no descriptor to spare.
    private func start() -> Socket? {
        guard let (sender, receiver) = Socket.pair() else { return nil }
        let started: Void? = try? startThread { [self] in run(wokenBy: receiver) }
        return started == nil ? nil : sender
    }

    private func run(wokenBy wakeUp: Socket) {
        let buffer = ReadBuffer()
        var clients: [PolledClient] = []
        var ready = ReadyAnswers()
        while true {
            var entries = clients.map { pollfd(fd: $0.socket.descriptor, events: Int16(POLLIN), revents: 0) }
            entries.append(pollfd(fd: wakeUp.descriptor, events: Int16(POLLIN), revents: 0))
            poll(&entries, nfds_t(entries.count), Int32(Self.idleMilliseconds))
            let idleSince = uptimeMilliseconds() - Self.idleMilliseconds
            clients = zip(clients, entries).compactMap { client, entry in
                if entry.revents == 0 { return client.stays(ifActiveAfter: idleSince) ? client : nil }
                let isKept = client.serveRequest(using: buffer, ready: &ready)
                return isKept ? client : nil
            }
            guard entries.last?.revents != 0 || clients.isEmpty else { continue }
            _ = wakeUp.receive(into: buffer.memory)
            state.withLock { state in
                clients += state.arriving
                state.arriving = []
                if clients.isEmpty { state.wakeUp = nil }
            }
            guard !clients.isEmpty else { return }
        }
    }
}
