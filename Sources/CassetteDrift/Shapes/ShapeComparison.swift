import CassetteCore

/// Asks whether all the live values at a place fit the shape that the recording shows there.
///
/// It does not know which live element is which recorded one. `JSONComparison` finds that out, and so can tell that the
/// same element has lost a field.
struct ShapeComparison {
    /// A place of the document, with the rules that hold there.
    struct Place {
        let field: FieldPath
        let reader: ShapeReader
        /// The `optional` rules, advanced to this place.
        let optional: FieldCursor

        func advanced(by step: FieldPath.Step) -> Place {
            Place(
                field: field.appending(step), reader: reader.advanced(by: step), optional: optional.advanced(by: step))
        }

        /// Whether a rule says that the objects here may lack this key.
        func isOptional(_ key: Bytes) -> Bool { optional.advanced(by: .key(key.string)).isNamed }
    }

    private(set) var changes: [Change] = []
    /// The findings at the root. For a stream, its `variants` hold those for each type of event.
    let findings: ShapeFindings = ShapeFindings()
    /// A stream may spread the same content over its events in any way, so only a field that none of them has is gone.
    let isStream: Bool

    /// - Parameter events: For a stream, the elements of the root by type. Each type has a shape of its own.
    init(
        old: JSONValue, new: JSONValue, root: FieldPath, context: ComparisonContext,
        events: (old: EventTypes, new: EventTypes)?
    ) {
        isStream = events != nil
        let place = Place(
            field: root, reader: ShapeReader(at: root, maps: context.maps), optional: context.optional.cursor(at: root))
        if let events {
            compareEvents(events.old, events.new, at: place.advanced(by: .anyIndex))
        } else {
            compare(place.reader.shape(of: [old]), [new], at: place, into: findings)
        }
        findings.hasChangedShape = !changes.isEmpty
    }

    mutating func compare(_ recorded: Shape, _ live: [JSONValue], at place: Place, into findings: ShapeFindings) {
        guard !recorded.samples.isEmpty, !live.isEmpty else { return }
        let isUnchanged = live.count == 1 && recorded.samples == live
        guard !isUnchanged else { return }
        let countBefore = changes.count
        compareKinds(recorded, live, at: place, into: findings)
        if recorded.kinds.contains(.object) { compareObjects(recorded, live.objects, at: place, into: findings) }
        compareElements(of: recorded, live.flatMap(\.elements), step: .anyIndex, at: place, into: findings)
        findings.hasChangedShape = changes.count > countBefore
    }

    /// - Parameter step: The wildcard for the elements of a list, or that for the entries of a map.
    mutating func compareElements(
        of container: Shape, _ live: [JSONValue], step: FieldPath.Step, at place: Place, into findings: ShapeFindings
    ) {
        guard !live.isEmpty, let recorded = container.child(step) else { return }
        let element = findings.element ?? ShapeFindings()
        findings.element = element
        compare(recorded, live, at: place.advanced(by: step), into: element)
    }

    /// Returns the position of the change.
    @discardableResult mutating func note(_ change: Change) -> Int {
        changes.append(change)
        return changes.count - 1
    }

    /// What it shows that some live elements lack a field, or have it as null, when all recorded ones had a value.
    func evidenceOfPartialLoss(from recorded: Shape) -> Evidence {
        if isStream { return .streamSplit }
        return recorded.samples.count >= Evidence.manyElements ? .lostAmongMany : .tooFewElements
    }

    private mutating func compareEvents(_ recorded: EventTypes, _ live: EventTypes, at place: Place) {
        let liveByType = live.byType
        for variant in place.reader.shape(ofEvents: recorded).variants {
            guard let events = liveByType[variant.name] else { continue }
            let ofType = ShapeFindings()
            findings.variants[variant.name] = ofType
            compare(variant.shape, events, at: place, into: ofType)
        }
    }

    private mutating func compareKinds(
        _ recorded: Shape, _ live: [JSONValue], at place: Place, into findings: ShapeFindings
    ) {
        func names(_ kinds: Set<JSONValue.Kind>) -> String {
            JSONValue.Kind.allCases.filter(kinds.contains).map { "\($0)" }.joined(separator: " or ")
        }
        guard !live.kinds.isSubset(of: recorded.kinds) else { return }
        let isOptional = place.optional.isNamed
        let unseen = live.filter { !recorded.kinds.contains($0.kind) }
        let nullCount = unseen.count { $0.kind == .null }
        if nullCount > 0, !isOptional {
            let evidence = nullCount == live.count ? .fieldNulled : evidenceOfPartialLoss(from: recorded)
            findings.nullChange = note(
                Change(place.field, .nulled, because: evidence, old: names(recorded.kinds), count: nullCount))
        }
        let otherCount = unseen.count - nullCount
        guard otherCount > 0 else { return }
        let newNames = names(unseen.kinds.subtracting([.null]))
        if recorded.kinds != [.null] {
            let oldNames = names(recorded.kinds.subtracting([.null]))
            findings.typeChange = note(
                Change(place.field, .retyped, because: .typeChanged, old: oldNames, new: newNames, count: otherCount))
        } else if !isOptional {
            findings.typeChange = note(
                Change(place.field, .filled, because: .nullFilled, new: newNames, count: otherCount))
        }
    }
}

extension JSONValue {
    /// A report shows only the start of a value, so a larger container is not worth laying out.
    private static let largestShownContainer: Int = 2000

    /// The value on one line, cut short if it is a large container.
    var shown: String {
        guard isContainer else { return raw.string }
        if raw.count < Self.largestShownContainer { return JSONLayout(isSpaced: true).render(raw).string }
        return kind == .array ? "[…]" : "{…}"
    }
}
