import CassetteCore

/// A test may ask for stubs and for a cassette in two calls, which gives it two engines. The one with only stubs then
/// joins the other as its guest. The host answers every request, with the stubs and rules of both, and both log it.
///
/// A guest that lasts for one closure concerns only the requests from inside that closure.
extension Engine {
    struct Joins {
        /// The latest one answers.
        var hosts: [Engine] = []
        var guests: [Engine] = []
        /// The engines of the sessions around this one's.
        var outer: [Engine] = []
        /// Whether it lasts for one closure, beside which others of the same test may run.
        var isForClosure: Bool = false
    }

    /// The engine that answers this one's requests.
    package var answering: Engine { joins.withLock { $0.hosts.last } ?? self }

    /// The engine that answers, and the guests that it asks about this one's requests.
    package var withJoined: [Engine] { [answering] + guests(askedFor: nil) }

    /// The guests whose stubs and rules apply to a request that has come to this engine.
    /// - Parameter sender: The engine of the session whose code sent the request, if that is known.
    func guests(askedFor sender: Engine?) -> [Engine] {
        let all = answering.joins.withLock { $0.guests }
        if all.isEmpty { return [] }
        let closures = all.filter { guest in guest.joins.withLock { $0.isForClosure } }
        return all.filter { guest in
            guard closures.contains(where: { $0 === guest }), !isWithin(guest) else { return true }
            if let sender, sender.isWithin(self) { return sender.isWithin(guest) }
            // The request may come from any closure inside this session. It is clear which only if none run in parallel.
            let candidates = closures.filter { $0.isWithin(self) }
            return guest.isWithin(self) && candidates.allSatisfy { $0.isWithin(guest) || guest.isWithin($0) }
        }
    }

    /// Says where this engine's session stands among the others of its test.
    package func nest(inside outer: [Engine], isForClosure: Bool) {
        joins.withLock { joins in
            joins.outer = outer
            joins.isForClosure = isForClosure
        }
    }

    private func isWithin(_ other: Engine) -> Bool {
        other === self || joins.withLock { joins in joins.outer.contains { $0 === other } }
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
