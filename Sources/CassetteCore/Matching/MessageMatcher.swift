/// Matches a client's messages against those of one recorded conversation, as request bodies are matched.
package struct MessageMatcher: Sendable {
    package let opening: HTTPRequest
    let rules: Rules
    /// The time that clock values are measured from.
    package var now: Int = HTTPDate.now
    /// The clock values of the incoming messages, if they are recordings too.
    var incomingClock: [Bytes: ClockDistance] = [:]

    /// The subprotocols of GraphQL, in which the client makes up an id for each subscription.
    private static let graphQLProtocols: [String] = ["graphql-transport-ws", "graphql-ws"]
    private static let subscribing: [String] = ["subscribe", "start"]
    private static let unsubscribing: [String] = ["complete", "stop"]

    package init(_ request: HTTPRequest, rules: Rules) {
        opening = request.opening
        self.rules = rules
    }

    /// A matcher for the messages of two recordings.
    package init(_ old: HTTPRequest, and new: HTTPRequest, rules: Rules) {
        self.init(old, rules: rules)
        incomingClock = new.clock
    }

    /// The rules that hold for one recorded message.
    package func rules(for recorded: Message) -> Rules {
        guard subscriptionID(of: recorded, in: Self.subscribing + Self.unsubscribing) != nil else { return rules }
        return rules + Rules([Rule(.ignore, FieldPath(.request, .body, [.key("id")]))])
    }

    /// The bindings for the values that a message has in place of the recorded ones.
    package func echoes(of recorded: Message, in live: Message, run: Bindings) -> [Binding] {
        guard recorded.isData else { return [] }
        let recording = Interaction(request: recorded.asRequest(in: opening), response: nil)
        return Echoes(of: recording, in: request(of: live), rules: rules(for: recorded), run: run, now: now).bindings
    }

    /// Whether a message ends another subscription than its recording does. The client may choose each id, but must
    /// then keep to it.
    /// - Parameter earlier: What the client has sent before it.
    package func endsOtherSubscription(_ message: Message, after earlier: ArraySlice<Message>, in recorded: [Message])
        -> Bool
    {
        guard earlier.count < recorded.count,
            let recordedID = subscriptionID(of: recorded[earlier.count], in: Self.unsubscribing),
            let sentID = subscriptionID(of: message, in: Self.unsubscribing)
        else { return false }
        let start = recorded.prefix(earlier.count).lastIndex {
            subscriptionID(of: $0, in: Self.subscribing) == recordedID
        }
        return sentID != start.map { subscriptionID(of: earlier[$0], in: Self.subscribing) } ?? recordedID
    }

    /// It is nil unless the message is GraphQL's, and has one of those types.
    private func subscriptionID(of message: Message, in types: [String]) -> Bytes? {
        guard opening.headers.list(Subprotocols.header).contains(where: Self.graphQLProtocols.contains),
            let json = JSONValue(container: message.bytes), json["type"]?.string.map(types.contains) == true
        else { return nil }
        return json["id"]?.raw ?? ""
    }

    /// Why `incoming` does not match a recorded message. It is empty if it does match.
    /// - Parameter plainValues: Whether a recorded placeholder also matches a real value.
    package func differences(from recorded: Message, to incoming: Message, plainValues: Bool = true) -> [Difference] {
        guard recorded.kind == incoming.kind else {
            return [Difference(FieldPath(.request, .body), .retyped, old: recorded.noun, new: incoming.noun)]
        }
        guard recorded.isData, recorded.bytes != incoming.bytes else { return [] }
        let rules = rules(for: recorded)
        return MatchKey(recorded.asRequest(in: opening), rules: rules).differences(
            to: MatchKey(request(of: incoming), rules: rules), plainValues: plainValues, now: now)
    }

    private func request(of incoming: Message) -> HTTPRequest {
        var request = incoming.asRequest(in: opening)
        request.clock = incomingClock
        return request
    }

    /// How the client's side of a conversation has changed.
    package func differences(from old: [Message], to new: [Message]) -> [Difference] {
        let field = FieldPath(.request, .body)
        let changed = zip(old, new).flatMap { before, after in
            before.closeCode == after.closeCode || before.kind != after.kind
                ? differences(from: before, to: after, plainValues: false)
                : [Difference(field, .changed, old: before.noun, new: after.noun)]
        }
        let otherIDs = new.indices.filter { endsOtherSubscription(new[$0], after: new[..<$0], in: old) }.map { _ in
            Difference(field.appending(.key("id")), .changed, old: "one subscription", new: "another")
        }
        return changed + otherIDs + old.dropFirst(new.count).map { Difference(field, .removed, old: $0.noun) }
            + new.dropFirst(old.count).map { Difference(field, .added, new: $0.noun) }
    }
}
