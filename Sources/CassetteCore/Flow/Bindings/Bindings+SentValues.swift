/// What a request has in the place of a recorded value for which any other will do.
package struct SentValue: Equatable {
    /// Values of different kinds are equal only by chance.
    package enum Kind: Hashable {
        /// The recorded value is the name of a placeholder.
        case secret
        case madeUp
        /// The name is that of the field, since ids and progress tokens are counted apart.
        case jsonRPC(name: String)
    }

    package let kind: Kind
    package let field: FieldPath
    package let recorded: Bytes
    package let live: Bytes
    /// It is false for a signature, and for a JWT that the client may sign anew for each request.
    package var isBound: Bool = true
}

/// Holds a client to its own values. Equal recorded values need equal live ones, and different recorded values in
/// one field need different live ones.
extension Bindings {
    package enum Conflict {
        /// The recorded value stood for another live one in that field.
        case differs(from: FieldPath)
        /// The live value stands for another recorded one.
        case repeats
    }

    /// The placeholders for which the client has sent a value.
    package var sentSecretNames: [String] {
        byRecorded.byScope.keys.filter { $0.scope == .sent(.secret, in: nil) }.map(\.value.string)
    }

    /// What the client last sent in the place of a placeholder.
    package func sentSecret(named name: String) -> Bytes? { held(Bytes(name), ofKind: .secret)?.live }

    /// The values that a new connection holds its client to. It counts its JSON-RPC ids by itself.
    package var heldOnNewConnection: Bindings {
        var rest = Bindings()
        rest.byLive.byScope = byLive.byScope
        rest.byRecorded.byScope = byRecorded.byScope.filter { key, _ in
            key.scope == .sent(.secret, in: nil) || key.scope == .sent(.madeUp, in: nil)
        }
        return rest
    }

    /// - Parameter isRepeat: Whether the recording has been played before. It then binds afresh.
    package func firstConflict(among values: [SentValue], isRepeat: Bool) -> (value: SentValue, conflict: Conflict)? {
        if values.count == 1, holds(values[0]) { return nil }
        let rebound = isRepeat ? Set(values.map(\.recorded)) : []
        var own = Bindings()
        for value in values where value.isBound {
            if let conflict = own.conflict(of: value, except: []) ?? conflict(of: value, except: rebound) {
                return (value, conflict)
            }
            own.hold(value)
        }
        return nil
    }

    /// Holds the client to a value from now on.
    package mutating func hold(_ value: SentValue) {
        let field = value.field.folded.anyElement
        let cause = Binding.Cause.chosen(in: field)
        let earlier = held(value.recorded, ofKind: value.kind)
        if earlier?.live != value.live {
            if let earlier { forget(earlier, ofKind: value.kind, alsoIn: field) }
            let inAnyField = Binding(
                recorded: value.recorded, live: value.live, scope: .sent(value.kind, in: nil), cause: cause)
            bind(inAnyField, onlyTo: .live)
        }
        if value.isBound {
            let inField = Binding(
                recorded: value.recorded, live: value.live, scope: .sent(value.kind, in: field), cause: cause)
            bind(inField, onlyTo: .recorded)
        }
        lastHeld = value
    }

    /// Whether holding the client to the value would change nothing.
    package func holds(_ value: SentValue) -> Bool {
        if value == lastHeld { return true }
        guard held(value.recorded, ofKind: value.kind)?.live == value.live else { return false }
        return !value.isBound || recordedValue(behind: value) == value.recorded
    }

    private func held(_ recorded: Bytes, ofKind kind: SentValue.Kind) -> Binding? {
        binding(of: recorded, on: .recorded, in: .sent(kind, in: nil))
    }

    /// The recorded value for which the client has last sent that live value in that field.
    private func recordedValue(behind value: SentValue) -> Bytes? {
        binding(of: value.live, on: .live, in: .sent(value.kind, in: value.field.folded.anyElement))?.recorded
    }

    /// A recording that plays again and again gets a new value each time, so the old ones must not pile up.
    private mutating func forget(_ earlier: Binding, ofKind kind: SentValue.Kind, alsoIn field: FieldPath) {
        guard case .chosen(let firstField) = earlier.cause else { return }
        for each in [firstField, field] {
            let key = ScopedValue(value: earlier.live, scope: .sent(kind, in: each))
            if byLive.byScope[key]?.recorded == earlier.recorded { byLive.byScope[key] = nil }
        }
    }

    private func conflict(of value: SentValue, except rebound: Set<Bytes>) -> Conflict? {
        if let known = held(value.recorded, ofKind: value.kind), known.live != value.live,
            !rebound.contains(value.recorded), case .chosen(let field) = known.cause
        {
            return .differs(from: field)
        }
        guard let other = recordedValue(behind: value), other != value.recorded, !rebound.contains(other) else {
            return nil
        }
        return held(other, ofKind: value.kind)?.live == value.live ? .repeats : nil
    }
}
