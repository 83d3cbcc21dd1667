import CassetteCore

/// Sends a cassette's requests in their order, as its client did: one at a time, but with its watches left open.
extension Refresher {
    /// One request to verify. `incoming` is the client's own, if a client has made it.
    typealias Step = (index: Int, incoming: HTTPRequest?)

    /// Each open watch takes a thread and a connection, and a cassette may come from a stranger.
    private static let mostOpenWatches: Int = 16
    /// How often an opening watch is looked at. Quiet is no event that could be waited for.
    private static let watchCheckMilliseconds: Int = 20

    func verifyInOrder(_ steps: [Step], clientOrigin: String?, progress: () -> Void = {}) {
        for step in steps {
            linkArrivingResponses()
            if !startWatch(step, clientOrigin: clientOrigin) {
                verify(step.index, incoming: step.incoming, clientOrigin: clientOrigin)
            }
            progress()
        }
        endWatches()
    }

    /// Returns nil unless the recording at `index` is a watch that a write follows.
    func watch(at index: Int) -> Watch? {
        guard let lastWrite = writes.indices.last, index < lastWrite else { return nil }
        return Watch(file.cassette.interactions[index], issuesValues: !flow.issued(at: index).isEmpty)
    }

    /// Returns nil unless the recording at `index` is a read whose answer has what the very next write was the first to
    /// send, though that write took no id from it.
    func longPoll(at index: Int) -> Watch? {
        let recorded = file.cassette.interactions[index]
        guard writes.indices.contains(index + 1), recorded.isRead, !flow.isSourceOfID(index),
            let response = recorded.response,
            writes.isFirstToSend(valueOf: response, write: index + 1)
        else { return nil }
        return Watch(longPoll: recorded)
    }

    /// Opens a watch on a thread of its own, and waits until the server listens or has ended it.
    /// - Returns: False if the step is still to be verified.
    private func startWatch(_ step: Step, clientOrigin: String?) -> Bool {
        let index = step.index
        guard let watch = watch(at: index) ?? longPoll(at: index),
            state.withLock({ $0.openWatches.count }) < Self.mostOpenWatches
        else {
            return false
        }
        state.withLock { _ = $0.openWatches.insert(index) }
        do {
            try startThread {
                self.verify(index, incoming: step.incoming, clientOrigin: clientOrigin)
                self.state.signal { _ = $0.openWatches.remove(index) }
            }
        } catch {
            state.withLock { _ = $0.openWatches.remove(index) }
            return false
        }
        let start = uptimeMilliseconds()
        while !state.wait(milliseconds: Self.watchCheckMilliseconds, until: { !$0.openWatches.contains(index) }) {
            guard let capture = state.withLock({ $0.arriving[index]?.capture }) else { continue }
            guard watch.isListening(capture, since: start) else { continue }
            if capture.activity == nil {
                state.withLock { $0.departures[index] = .overtaken }
            }
            break
        }
        return true
    }

    /// Waits for the open watches. One that waits for a write that was not sent is left without the whole timeout.
    private func endWatches() {
        let (open, attempts) = state.withLock { ($0.openWatches, $0.attempts) }
        guard !open.isEmpty else { return }
        let effects = MissingEffects(writes, attempts: attempts, stillOpen: open)
        let starved = open.filter { effects.firstWrite(after: $0) != nil }
        let longest = starved.map { file.cassette.interactions[$0].streamMilliseconds }.max() ?? 0
        state.wait(milliseconds: StreamLimit.patience(forRecorded: longest)) {
            $0.openWatches.isDisjoint(with: starved)
        }
        state.withLock { $0.abandonedWatches = starved }
        state.wait { $0.openWatches.isEmpty }
    }
}
