/// A test may ask for stubs and for a cassette in two calls, which gives it two engines. The one with only stubs then
/// joins the other as its guest. The host answers every request, with the stubs and rules of both, and both log it.
extension Engine {
    struct Joins {
        /// The latest one answers.
        var hosts: [Engine] = []
        var guests: [Engine] = []
    }

    /// The engine that answers this one's requests.
    package var answering: Engine { joins.withLock { $0.hosts.last } ?? self }

    /// The engine that answers, and all its guests.
    package var withJoined: [Engine] {
        let host = answering
        return [host] + host.joins.withLock { $0.guests }
    }

    package var hasNoStubs: Bool { stubs.isEmpty && joins.withLock { $0.hosts.isEmpty && $0.guests.isEmpty } }

    package func join(_ host: Engine) {
        host.joins.withLock { $0.guests.append(self) }
        joins.withLock { $0.hosts.append(host) }
    }

    package func leave(_ host: Engine) {
        joins.withLock { $0.hosts.removeAll { $0 === host } }
        host.joins.withLock { $0.guests.removeAll { $0 === self } }
    }

    /// Whether a `block` or `passThrough` rule of any joined engine decides the request.
    package func applies(_ kind: RuleKind, to request: HTTPRequest) -> Bool {
        withJoined.contains { $0.cassettes.applies(kind, to: request) }
    }
}
