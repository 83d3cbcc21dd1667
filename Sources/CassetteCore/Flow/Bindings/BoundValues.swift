/// What a request has in the place of a recorded value for which any other will do.
package struct SentValue {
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
package struct BoundValues {
    package enum Conflict {
        /// The recorded value stood for another live one in that field.
        case differs(from: FieldPath)
        /// The live value stands for another recorded one.
        case repeats
    }

    private struct Key: Hashable {
        let kind: SentValue.Kind
        let value: Bytes
        var field: FieldPath?
    }

    private var byRecorded: [Key: (live: Bytes, fields: [FieldPath])] = [:]
    private var byLive: [Key: Bytes] = [:]

    package init() {}

    package var secretNames: [String] { byRecorded.keys.filter { $0.kind == .secret }.map(\.value.string) }

    /// What the client last sent in the place of a placeholder.
    package func secret(named name: String) -> Bytes? {
        byRecorded[Key(kind: .secret, value: Bytes(name))]?.live
    }

    /// The table for a new connection, which counts its JSON-RPC ids by itself.
    package var withoutJSONRPCIDs: BoundValues {
        var rest = self
        rest.byRecorded = byRecorded.filter { $0.key.kind == .secret || $0.key.kind == .madeUp }
        return rest
    }

    /// - Parameter isRepeat: Whether the recording has been played before. It then binds afresh.
    package func firstConflict(among values: [SentValue], isRepeat: Bool) -> (value: SentValue, conflict: Conflict)? {
        // Most requests only repeat one credential.
        if values.count == 1, holds(values[0]) { return nil }
        let rebound = isRepeat ? Set(values.map(\.recorded)) : []
        var own = BoundValues()
        for value in values where value.isBound {
            if let conflict = own.conflict(of: value, except: []) ?? conflict(of: value, except: rebound) {
                return (value, conflict)
            }
            own.bind(value)
        }
        return nil
    }

    package mutating func bind(_ value: SentValue) {
        let key = Key(kind: value.kind, value: value.recorded)
        let field = value.field.folded.anyElement
        var fields = byRecorded[key]?.fields ?? []
        if let old = byRecorded[key]?.live, old != value.live {
            for field in fields { byLive[Key(kind: value.kind, value: old, field: field)] = nil }
            fields = []
        }
        guard !fields.contains(field) else { return }
        byRecorded[key] = (value.live, fields + [field])
        if value.isBound { byLive[Key(kind: value.kind, value: value.live, field: field)] = value.recorded }
    }

    /// Whether the value has been bound in its field, so that binding it again would change nothing.
    package func holds(_ value: SentValue) -> Bool {
        guard let known = byRecorded[Key(kind: value.kind, value: value.recorded)] else { return false }
        return known.live == value.live && known.fields.contains(value.field.folded)
    }

    private func conflict(of value: SentValue, except rebound: Set<Bytes>) -> Conflict? {
        if let known = byRecorded[Key(kind: value.kind, value: value.recorded)], known.live != value.live,
            !rebound.contains(value.recorded)
        {
            return .differs(from: known.fields[0])
        }
        guard let other = byLive[Key(kind: value.kind, value: value.live, field: value.field.folded.anyElement)],
            other != value.recorded, !rebound.contains(other)
        else { return nil }
        return byRecorded[Key(kind: value.kind, value: other)]?.live == value.live ? .repeats : nil
    }
}
