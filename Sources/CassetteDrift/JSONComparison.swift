import CassetteCore

/// Compares two JSON documents, and writes the new one with all that does not count as a change taken from the old.
struct JSONComparison {
    private(set) var differences: [Change] = []
    /// The text that stands for the new root value.
    private(set) var merged: Bytes = ""

    private let context: ComparisonContext
    private var place: FieldPath
    /// `place` with wildcards for the elements of arrays and maps.
    private var generalPlace: FieldPath
    private var tallies: [Tally: Int] = [:]
    /// Whether each element on the way to `place` is the same thing on both sides.
    private var isInSameElement: Bool = true
    private let events: (old: EventTypes, new: EventTypes)?

    private struct Tally: Hashable {
        let field: FieldPath
        let kind: Difference.Kind
    }

    /// - Parameter events: For a stream, the elements of the root by type. Each type has a shape of its own.
    init(
        old: JSONValue, new: JSONValue, root: FieldPath, context: ComparisonContext,
        events: (old: EventTypes, new: EventTypes)? = nil
    ) {
        self.context = context
        self.events = events
        place = root
        generalPlace = root
        let shapes = ShapeComparison(old: old, new: new, root: root, context: context, events: events)
        differences = shapes.changes
        merged = walk(old, new, findings: shapes.findings, ignore: context.ignore.cursor(at: root)) ?? new.raw

        let ignore = context.ignore
        differences =
            differences.enumerated().filter { index, difference in
                index >= shapes.changes.count || difference.severity > .values || !ignore.covers(difference.field)
            }.map(\.element).combiningRepeats
        for index in differences.indices where differences[index].count == 1 {
            guard let example = differences[index].example, differences[index].severity == .values else { continue }
            differences[index].difference.field = example
            differences[index].example = nil
        }
    }

    /// - Parameter excuse: Why the value may have become null, if the recording does not show it.
    /// - Returns: The text to put in place of `new`, or nil to leave it.
    private mutating func walk(
        _ old: JSONValue, _ new: JSONValue, findings: ShapeFindings?, ignore: FieldCursor, excuse: Evidence? = nil
    ) -> Bytes? {
        guard old.raw != new.raw else { return nil }
        let isKept = ignore.isCovered && !holdsUsedValue(new, unlike: old)
        if isKept, findings?.hasChangedShape != true { return old.raw }
        guard old.kind == new.kind else {
            if new.kind == .null, let index = findings?.nullChange {
                explainLoss(index)
            } else if let index = findings?.typeChange {
                explain(index)
            } else if new.kind == .null, let excuse {
                note(.changed, old, new, because: excuse)
            } else {
                note(.changed, old, new, because: .valueChanged)
            }
            return nil
        }
        if new.kind == .object {
            return walkObject(old, new, findings: findings?.variant(for: old, new), ignore: ignore)
        }
        if new.kind == .array { return walkArray(old, new, findings: findings, ignore: ignore) }
        let isSame =
            new.kind == .number && JSONNumber.canonical(old.raw) == JSONNumber.canonical(new.raw)
            || context.isSameText(old.content, new.content, at: place)
        if isSame || isKept { return old.raw }
        guard let inner = DocumentComparison(old, new, at: place, context: context) else {
            note(.changed, old, new, because: .valueChanged)
            return nil
        }
        for difference in inner.differences { note(inner: difference) }
        return inner.differences.isEmpty && !holdsUsedValue(new, unlike: old) ? old.raw : inner.merged
    }

    /// Notes a difference inside a string. Equal ones in the elements of a list are counted together.
    private mutating func note(inner: Change) {
        var change = inner
        change.difference.field.steps.replaceSubrange(
            ..<min(place.steps.count, inner.field.steps.count), with: generalPlace.steps)
        change.example = inner.example ?? (place == generalPlace ? nil : inner.field)
        let tally = Tally(field: change.field, kind: change.kind)
        if let index = tallies[tally] { return differences[index].count += change.count }
        tallies[tally] = differences.count
        differences.append(change)
    }

    private mutating func walkObject(_ old: JSONValue, _ new: JSONValue, findings: ShapeFindings?, ignore: FieldCursor)
        -> Bytes?
    {
        let oldMembers = old.members
        let newMembers = new.members
        var waiting = Dictionary(grouping: oldMembers.indices) { oldMembers[$0].key.content }.mapValues { $0[...] }
        let isMap = findings?.layout == .map
        var children: [Child] = []
        for member in newMembers {
            let key = member.key.content
            let oldIndex = waiting[findings?.renames[key] ?? key]?.popFirst()
            let step = FieldPath.Step.key(member.name)
            let inner = ignore.advanced(by: step)
            let text = visit(step, general: isMap ? .anyKey : step) { this -> Bytes? in
                if let oldIndex {
                    return this.walk(
                        oldMembers[oldIndex].value, member.value,
                        findings: isMap ? findings?.element : findings?.fields[key],
                        ignore: inner, excuse: findings?.excuses[key])
                }
                if let index = findings?.keyChanges[key] {
                    this.explain(index)
                } else if !inner.isCovered {
                    this.note(.added, nil, member.value, because: findings?.excuse(for: key) ?? .elementsChanged)
                }
                return nil
            }
            let lead = new.document.text.slice(member.key.range.lowerBound..<member.value.range.lowerBound)
            children.append(
                Child(
                    range: member.key.range.lowerBound..<member.value.range.upperBound, oldIndex: oldIndex,
                    text: text.map { Bytes(joining: [lead, $0]) }))
        }
        for member in waiting.values.joined().sorted().map({ oldMembers[$0] }) {
            let step = FieldPath.Step.key(member.name)
            visit(step, general: isMap ? .anyKey : step) { this in
                if let index = findings?.keyChanges[member.key.content] {
                    this.explainLoss(index)
                } else if !ignore.advanced(by: step).isCovered {
                    this.note(
                        .removed, member.value, nil,
                        because: findings?.excuse(for: member.key.content) ?? .elementsChanged
                    )
                }
            }
        }
        // Keys that both sides have go back into their old order. New ones stay where they are.
        var paired = children.filter { $0.oldIndex != nil }.sorted { $0.oldIndex ?? 0 < $1.oldIndex ?? 0 }[...]
        return text(
            of: new, filling: children, with: children.map { $0.oldIndex == nil ? $0 : paired.popFirst() ?? $0 })
    }

    private mutating func walkArray(_ old: JSONValue, _ new: JSONValue, findings: ShapeFindings?, ignore: FieldCursor)
        -> Bytes?
    {
        let oldElements = old.elements
        let newElements = new.elements
        let events = place.steps.isEmpty ? events : nil
        let pairing =
            events.map { $0.new.pairing(with: $0.old, ignore: ignore.advanced(by: .anyIndex)) }
            ?? ElementPairing(
                oldElements, newElements,
                kinds: findings?.element?.tag.map { tag in
                    (oldElements.map { tag.value(in: $0) ?? "" }, newElements.map { tag.value(in: $0) ?? "" })
                }, ignore: ignore.advanced(by: .anyIndex))
        let oldIndices = pairing.oldIndices
        let wasInSameElement = isInSameElement
        defer { isInSameElement = wasInSameElement }
        var children: [Child] = []
        for (index, element) in newElements.enumerated() {
            let inner = ignore.advanced(by: .index(index))
            let ofElement = events.flatMap { findings?.variants[$0.new.types[index]] } ?? findings?.element
            // If a stream has another number of events, its content may have been cut in other places.
            isInSameElement =
                wasInSameElement && ofElement?.hasChangedShape == true && (events == nil || pairing.keepsCount)
                && pairing.isSameElement(index)
            let text = visit(.index(index), general: .anyIndex) { this -> Bytes? in
                if let oldIndex = oldIndices[index] {
                    return this.walk(oldElements[oldIndex], element, findings: ofElement, ignore: inner)
                }
                if !inner.isCovered || this.holdsUsedValue(element, unlike: old) {
                    this.note(.added, nil, element, because: .elementsChanged)
                }
                return nil
            }
            children.append(Child(range: element.range, oldIndex: oldIndices[index], text: text))
        }
        let order = oldIndices.compactMap { $0 }
        let kept = Set(order)
        for index in oldElements.indices where !kept.contains(index) && !ignore.advanced(by: .index(index)).isCovered {
            visit(.index(index), general: .anyIndex) {
                $0.note(.removed, oldElements[index], nil, because: .elementsChanged)
            }
        }
        guard ignore.isCovered || context.unordered.names(place) else {
            if order != order.sorted() { note(.reordered, nil, nil, because: .elementsChanged) }
            return text(of: new, filling: children, with: children)
        }
        return text(of: new, filling: children, with: children.sorted { $0.oldIndex ?? .max < $1.oldIndex ?? .max })
    }

    private struct Child {
        let range: Range<Int>
        let oldIndex: Int?
        /// The child's new text, or nil if it stays as it is spelled.
        let text: Bytes?
    }

    /// Returns the container's text with each child replaced by the one at the same position in `order`.
    private func text(of container: JSONValue, filling children: [Child], with order: [Child]) -> Bytes? {
        let splices = zip(children, order).filter { $1.text != nil || $0.range != $1.range }.map { place, child in
            Splice(
                place.range.shifted(by: -container.range.lowerBound),
                with: child.text ?? container.document.text.slice(child.range))
        }
        return splices.isEmpty ? nil : container.raw.applying(splices)
    }

    private func holdsUsedValue(_ new: JSONValue, unlike old: JSONValue) -> Bool {
        guard let used = context.usedValues else { return false }
        var found = false
        new.forEachToken { token in
            guard !found, used.contains(token.content, name: new.isContainer ? nil : place.name) else { return }
            found = new.isContainer ? old.raw.find(token.raw) == nil : true
        }
        return found
    }

    private mutating func visit<Result>(
        _ step: FieldPath.Step, general: FieldPath.Step, _ body: (inout JSONComparison) -> Result
    ) -> Result {
        place.steps.append(step)
        generalPlace.steps.append(general)
        defer {
            place.steps.removeLast()
            generalPlace.steps.removeLast()
        }
        return body(&self)
    }

    private mutating func note(
        _ kind: Difference.Kind, _ old: JSONValue?, _ new: JSONValue?, because evidence: Evidence
    ) {
        let tally = Tally(field: generalPlace, kind: kind)
        if let index = tallies[tally] {
            differences[index].count += 1
            if differences[index].replacement != nil, let old, let new,
                differences[index].replacement != Replacement(from: old.shown, to: new.shown)
            {
                differences[index].difference.replacement = nil
            }
            return
        }
        tallies[tally] = differences.count
        differences.append(Change(generalPlace, kind, because: evidence, old: old?.shown, new: new?.shown))
        explain(differences.count - 1)
    }

    /// Gives an example of a field that is gone or null. If the same element had it before, that is evidence.
    private mutating func explainLoss(_ index: Int) {
        if isInSameElement, differences[index].severity != .breaking {
            differences[index].evidence = .sameElementLost
            differences[index].example = nil
        }
        explain(index)
    }

    /// Gives a difference its first example.
    private mutating func explain(_ index: Int) {
        if differences[index].example == nil, place != generalPlace { differences[index].example = place }
    }
}
