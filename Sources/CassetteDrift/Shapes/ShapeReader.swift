import CassetteCore

/// Finds the shape that recorded values show. A reader stands at one place of a document.
struct ShapeReader {
    /// The `maps` rules, advanced to this place.
    private var maps: FieldCursor
    /// Only the elements of a list and the entries of a map have variants. Elsewhere a tag is a field like any other.
    private var isInElement: Bool = false
    private let hasImplicitLists: Bool
    /// Whether objects may be taken for maps or for variants. Otherwise each is a record.
    var guessesLayouts: Bool = true

    init(at root: FieldPath, maps: FieldSet) {
        self.maps = maps.cursor(at: root)
        hasImplicitLists = root.hasImplicitLists
    }

    /// Whether a rule says that the objects here are maps, so that it is no guess.
    var isMapByRule: Bool { maps.isNamed }

    func advanced(by step: FieldPath.Step) -> ShapeReader {
        var inner = self
        inner.maps = maps.advanced(by: step)
        inner.isInElement = isInElement || step == .anyIndex || step == .anyKey
        return inner
    }

    /// - Parameter values: All that was recorded at this place.
    func shape(of values: [JSONValue]) -> Shape {
        let kinds = values.kinds
        var found = Shape(kinds: kinds)
        if kinds.contains(.object) {
            let objects = values.objects
            found = shape(of: objects, as: layout(of: objects))
        }
        if kinds.contains(.array) { found.children.append(child(.anyIndex, of: values.flatMap(\.elements))) }
        found.kinds = kinds
        found.samples = values
        return found
    }

    /// The shape of one event of a stream, with a variant for each type.
    func shape(ofEvents events: EventTypes) -> Shape {
        var found = Shape(kinds: [])
        for (type, values) in events.byType.sorted(by: { $0.key < $1.key }) {
            let variant = shape(of: values)
            found.kinds.formUnion(variant.kinds)
            found.variants.append(Shape.Variant(name: type, shape: variant))
        }
        return found
    }

    /// The shape of the recorded objects, read again if the live ones show that they are laid out in another way.
    func shape(ofObjectsIn recorded: Shape, beside live: [JSONValue]) -> Shape {
        let objects = recorded.samples.objects
        let guessed = ObjectLayout(of: recorded)
        let shown = layout(of: objects, guessed: guessed, beside: live)
        guard shown == guessed else { return shape(of: objects, as: shown) }
        var found = recorded
        found.samples = objects
        return found
    }

    private func layout(of objects: [JSONValue]) -> ObjectLayout {
        guard guessesLayouts else { return .record }
        if isMapByRule || MapDetection.isMap(objects) && !hasFieldNumbers(objects) { return .map }
        guard isInElement, let tag = TypeTag(old: objects, new: objects) else { return .record }
        return .variants(tag)
    }

    private func layout(of recorded: [JSONValue], guessed: ObjectLayout, beside live: [JSONValue]) -> ObjectLayout {
        guard guessed != .map else { return .map }
        // An empty object does not show what it is, so the other side has to.
        if recorded.allSatisfy(\.members.isEmpty) {
            return MapDetection.isMap(live) && !hasFieldNumbers(live) ? .map : .record
        }
        if live.allSatisfy(\.members.isEmpty), MapDetection.isSometimesEmptyMap(recorded), !hasFieldNumbers(recorded) {
            return .map
        }
        if MapDetection.isShownToBeMap(recorded, by: live), !hasFieldNumbers(recorded) { return .map }
        guard guessed != .record, let tag = TypeTag(old: recorded, new: live) else { return .record }
        // If the sides have no tag in common and the live objects have no field of their own, the tag is just a value.
        let sharesTag = !Set(recorded.map(tag.value)).isDisjoint(with: live.map(tag.value))
        return sharesTag || !live.allKeys.isSubset(of: recorded.allKeys) ? .variants(tag) : .record
    }

    private func shape(of objects: [JSONValue], as layout: ObjectLayout) -> Shape {
        var found = Shape(kinds: [.object], samples: objects)
        switch layout {
        case .map:
            found.children = [child(.anyKey, of: objects.flatMap(\.members).map(\.value))]
        case .record:
            let columns = Columns(objects)
            for key in columns.keys {
                var field = child(.key(key.string), of: columns[key])
                field.shape.mayBeAbsent = field.shape.samples.count < objects.count
                found.children.append(field)
            }
        case .variants(let tag):
            let groups = Dictionary(grouping: objects, by: tag.value)
            found.tag = tag.key
            for name in objects.compactMap(tag.value).distinct(by: { $0 }) {
                found.variants.append(Shape.Variant(name: name, shape: shape(of: groups[name] ?? [], as: .record)))
            }
        }
        return found
    }

    private func child(_ step: FieldPath.Step, of values: [JSONValue]) -> Shape.Child {
        Shape.Child(step: step, shape: advanced(by: step).shape(of: values))
    }

    /// Protobuf with no schema has numbers for names. They are fields, and not the keys of a map.
    private func hasFieldNumbers(_ objects: [JSONValue]) -> Bool {
        hasImplicitLists && objects.allKeys.allSatisfy { key in key.allSatisfy(\.isDigit) }
    }
}

/// What the keys of the objects at one place mean.
enum ObjectLayout: Equatable {
    /// Each key is a field with a shape of its own.
    case record
    /// The keys are data, and all values share one shape.
    case map
    /// The objects are records of several types.
    case variants(TypeTag)

    init(of shape: Shape) {
        if let tag = shape.tag {
            self = .variants(TypeTag(key: tag))
        } else {
            self = shape.child(.anyKey) == nil ? .record : .map
        }
    }
}
