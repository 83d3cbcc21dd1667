/// Tells with a few decodes whether a model has come to need more than a cassette says.
extension ModelProbe {
    /// The first field of which the model needs more than `stored` says, if there is one.
    func firstDemand(beyond stored: Shape) -> FieldPath? {
        let unread = stored.unreadValues(inside: root)
        let changes: [JSONValue.Kind?] = [nil] + JSONValue.Kind.allCases.map { $0 }
        let isSuspect = !unread.isEmpty && !ignores(unread) || failsOnAllowedChanges(of: stored, to: changes)
        // Changes that are harmless one by one may fail together, so only a full probe can confirm it.
        return isSuspect ? needs.firstDemand(beyond: stored) : nil
    }

    /// Whether the model fails if all fields change at once, as far as the needs allow it.
    /// - Parameter changes: The new types to try. Nil stands for removing the fields.
    func failsOnAllowedChanges(of allowed: Shape, to changes: [JSONValue.Kind?]) -> Bool {
        for change in changes {
            var spoiling = Spoiling(change: change)
            repeat {
                let splices = spoiling.nextRound(in: root, needs: allowed)
                if !splices.isEmpty, !decodes(after: splices) { return true }
            } while spoiling.hidesFields
        }
        return false
    }
}

/// Makes one kind of change to every field for which the stored needs allow it.
private struct Spoiling {
    /// The new type, or nil to remove the fields.
    let change: JSONValue.Kind?
    /// Whether the last round changed a field that has read fields inside. The next round then goes one level deeper.
    private(set) var hidesFields: Bool = false
    private var round: Int = 0

    init(change: JSONValue.Kind?) {
        self.change = change
    }

    mutating func nextRound(in root: JSONValue, needs: Shape) -> [Splice] {
        defer { round += 1 }
        hidesFields = false
        return splices(inside: root, needs: needs, levelsToSpare: round)
    }

    private mutating func splices(inside value: JSONValue, needs: Shape, levelsToSpare: Int) -> [Splice] {
        var found: [Splice] = []
        var removed: Set<Int> = []
        for (_, child, own) in needs.needs(ofChildrenOf: value) where own?.isUnknown != true {
            guard let own else {
                if change == nil { removed.insert(child.index) }
                continue
            }
            let isAllowed =
                change.map { own.kinds.contains($0) && child.kind != $0 && child.kind != .null } ?? own.mayBeAbsent
            guard isAllowed, levelsToSpare == 0 || !child.isContainer else {
                found += splices(inside: child, needs: own, levelsToSpare: levelsToSpare - (isAllowed ? 1 : 0))
                continue
            }
            hidesFields = hidesFields || child.isContainer
            if let change {
                found.append(Splice(child.range, with: child.converted(to: change)))
            } else {
                removed.insert(child.index)
            }
        }
        return found + value.splicesRemovingMembers { removed.contains($0.value.index) }
    }
}
