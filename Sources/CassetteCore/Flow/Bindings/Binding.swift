/// A recorded value, and the live one that stands for it in this run.
package struct Binding {
    /// The terms in which a message may be written.
    package enum Side {
        case recorded, live
    }

    /// Where the one value stands for the other.
    package enum Scope: Hashable {
        /// A long value does so anywhere, even inside a text. A short one does so only as an id of these kinds.
        case value(idKinds: Set<String>)
        /// Only under the name of this field, and least deep. The same name deeper down, such as the `id` of each
        /// item in a list, most likely belongs to something else.
        case field(FieldPath)
        /// Only where JSON-RPC puts the client's ids. The values are JSON text.
        case jsonRPCID
        /// Wherever its characters stand in a value, as an origin does in a URL.
        case text
        /// The recorded value is a placeholder, and the live one its stand-in. That is found behind escapes too.
        case placeholder
        /// Wherever it stands as a whole word, in a key or between the values too. It must be long.
        case word
        /// Wherever a value has it as a time, however that place escapes its signs.
        case time
        /// Only as the id of these kinds at this position of a request. It is looked up, and translates no message.
        case place(Mention.Position, kinds: Set<String>)
        /// The client has sent the live value, and is held to it. That is looked up too: by its recorded value in any
        /// field, and by its live value in one.
        case sent(SentValue.Kind, in: FieldPath?)

        package static func place(of mention: Mention) -> Scope { .place(mention.position, kinds: mention.kinds) }

        package static let anywhere: Scope = .value(idKinds: [])
    }

    /// Why the two values differ.
    package enum Cause: Equatable {
        /// The client made the value up for a request on that route.
        case madeUp(on: Route)
        /// The client read the value from its clock. It may send one time in several requests by chance, so a time is
        /// no handle on an earlier request.
        case clock
        /// The live API handed out another value than the recorded one did.
        case issued
        /// Replay has moved an expiry time.
        case moved
        case hidden
        /// The client or the API runs at another origin.
        case origin
        /// A refresh sends a new value in place of one that the recorded client made up.
        case renewed
        /// Any value will do in that field, and the client chose this one.
        case chosen(in: FieldPath)
    }

    package let recorded: Bytes
    package let live: Bytes
    package let scope: Scope
    package let cause: Cause

    package init(recorded: Bytes, live: Bytes, scope: Scope, cause: Cause) {
        self.recorded = recorded
        self.live = live
        self.scope = scope
        self.cause = cause
    }

    subscript(side: Side) -> Bytes { side == .recorded ? recorded : live }

    /// The binding, and for two UUIDs the same in the other letter case too. Swift spells a UUID in capitals, and most APIs
    /// in small letters.
    package var inBothCases: [Binding] {
        guard Words.isUUID(recorded), Words.isUUID(live) else { return [self] }
        let isSmall = Words.comparable(recorded) == recorded
        let other = [recorded, live].map { Bytes(isSmall ? $0.string.uppercased() : $0.string.lowercased()) }
        guard other[0] != recorded, other[1] != live else { return [self] }
        return [self, Binding(recorded: other[0], live: other[1], scope: scope, cause: cause)]
    }

    /// Whether the client made it up on another route, so that a request on this one must repeat it.
    package func isMadeUp(outside route: Route) -> Bool {
        guard case .madeUp(let own) = cause else { return false }
        return own != route
    }
}
