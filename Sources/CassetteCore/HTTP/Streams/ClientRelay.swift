/// Passes a client's messages to the API on a thread of its own, while the caller reads the API's.
package final class ClientRelay: Sendable {
    private let state: Locked<(isStopping: Bool, hasStopped: Bool)> = Locked((false, false))

    /// The longest that `stop` waits for a client that is silent.
    private static let pollMilliseconds: Int = 20

    /// - Parameter forward: Sends one message, and returns whether more can follow.
    package init(from client: any PartStream, forward: @escaping @Sendable (Message) -> Bool) throws(RequestFailure) {
        // A stream's `receive` and `isCancelled` may be called from another thread.
        nonisolated(unsafe) let client = client
        do {
            try startThread { [state] in
                while !state.withLock({ $0.isStopping }) {
                    if let message = client.receive(withinMilliseconds: Self.pollMilliseconds) {
                        guard forward(message) else { break }
                    } else {
                        // A client that has gone makes `receive` return at once.
                        state.wait(milliseconds: 1) { $0.isStopping }
                    }
                }
                state.signal { $0.hasStopped = true }
            }
        } catch {
            throw .refused("\(error)")
        }
    }

    /// Waits that long for the client's last message to have been passed on.
    package func drain(withinMilliseconds milliseconds: Int) {
        state.wait(milliseconds: milliseconds) { $0.hasStopped }
    }

    /// Returns once the client's stream is no longer used. End the connection to the API first, so that no write blocks.
    package func stop() {
        state.signal { $0.isStopping = true }
        state.wait { $0.hasStopped }
    }
}
