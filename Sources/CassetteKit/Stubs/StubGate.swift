import CassetteCore

/// Holds replies back until the test opens it, so that the test decides the order in which responses arrive.
///
///     let gate = StubGate()
///     replay.stub(.query("q", "te"), with: .json(["tea"]).held(until: gate))
///     // Let a later request overtake that one, and then:
///     gate.open()
public final class StubGate: Sendable {
    fileprivate let isOpen: Locked<Bool> = Locked(false)

    /// Makes a gate that is closed.
    ///
    ///     let gate = StubGate()
    public init() {}

    /// Lets every held reply go, and all later ones too.
    ///
    ///     gate.open()
    ///     let results = try await search.value
    public func open() {
        isOpen.signal { $0 = true }
    }
}

extension StubReply {
    /// This reply, once the gate is open. A wait past the request's timeout ends in `URLError.timedOut`.
    ///
    ///     replay.stub(.path("/cart"), with: .recorded.held(until: gate))
    public func held(until gate: StubGate) -> StubReply {
        wrapping { answer, _ in
            if case .failure(.miss) = answer { return answer }
            return .stream { client throws(RequestFailure) in
                client.wait(for: gate.isOpen) { $0 }
                // A refresh must verify the request even if the client has given up meanwhile.
                try answer.send(to: client)
            }
        }
    }
}

extension PartStream {
    /// Blocks until the value is ready or the client has gone. The wait counts towards the client's timeout.
    func wait<Value>(for value: Locked<Value>, until isReady: (Value) -> Bool) {
        // A wrapper may only take note of a pause, so the pauses go to the client's own stream.
        var own: any PartStream = self
        while let wrapper = own as? any ForwardingStream { own = wrapper.client }
        value.wait(milliseconds: 5) { isReady($0) }
        while !value.withLock({ isReady($0) }), !own.isCancelled { own.pause(milliseconds: 5) }
    }
}
