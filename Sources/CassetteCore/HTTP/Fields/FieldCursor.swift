/// Follows rules down a document one step at a time, so that a walk never has to spell out its path.
package struct FieldCursor {
    /// The remaining steps of each rule that has matched the path so far.
    let tails: [ArraySlice<FieldPath.Step>]
    private let ignoresCase: Bool
    /// Whether a rule names exactly this place.
    package let isNamed: Bool
    /// Whether a rule names this place or one above it.
    package let isCovered: Bool
    /// Whether a rule may leave out the index of a list, and give `[*]` or `[0]` where there is only one element.
    var hasImplicitLists: Bool = false

    init(tails: [ArraySlice<FieldPath.Step>], wasCovered: Bool, ignoresCase: Bool) {
        self.tails = tails
        self.ignoresCase = ignoresCase
        isNamed = tails.contains(where: \.isEmpty)
        isCovered = wasCovered || isNamed
    }

    package func advanced(by step: @autoclosure () -> FieldPath.Step) -> FieldCursor {
        guard !tails.isEmpty else { return self }
        let step = step()
        if hasImplicitLists, step == .key(BodyOutline.ownValueKey) { return self }
        var next: [ArraySlice<FieldPath.Step>] = []
        func keep(_ tail: ArraySlice<FieldPath.Step>) {
            if !next.contains(tail) { next.append(tail) }
        }
        for var tail in tails {
            if hasImplicitLists {
                if step.isIndex, tail.first?.isIndex != true { keep(tail) }
                if !step.isIndex, tail.first?.accepts(.index(0)) == true { tail = tail.dropFirst() }
            }
            if tail.first == .anyDepth {
                keep(tail)
                tail = tail.dropFirst()
            }
            if tail.first?.accepts(step, ignoringCase: ignoresCase) == true { keep(tail.dropFirst()) }
        }
        var cursor = FieldCursor(tails: next, wasCovered: isCovered, ignoresCase: ignoresCase)
        cursor.hasImplicitLists = hasImplicitLists
        return cursor
    }

    /// The cursor at a value that is the only one of its name, which a rule may also name as the first of a list.
    func atOnlyElement(of field: FieldPath) -> FieldCursor {
        hasImplicitLists && field.steps.last?.isIndex == false ? advanced(by: .index(0)) : self
    }
}

extension FieldPath.Step {
    var isIndex: Bool {
        if case .index = self { true } else { self == .anyIndex }
    }
}
