/// What the comparison of shapes found at one place of a document. All elements of an array or map share a place.
final class ShapePlace {
    var isMap: Bool = false
    var fields: [Bytes: ShapePlace] = [:]
    var element: ShapePlace?
    /// If the objects here have a shape for each tag, `variants` holds what was found for each.
    var tag: TypeTag?
    var variants: [String: ShapePlace] = [:]
    /// The difference that explains a change of type here.
    var typeChange: Int?
    /// The difference that explains a null here.
    var nullChange: Int?
    /// The differences that explain keys coming and going here.
    var keyChanges: [Bytes: Int] = [:]
    /// For a key that may come, go or be null with no change of shape, the reason, unless the recording shows it.
    var excuses: [Bytes: Evidence] = [:]
    /// Old keys by their new names.
    var renames: [Bytes: Bytes] = [:]
    /// Whether the shape may have changed here or below.
    var hasChangedShape: Bool = false

    /// Why the shape has not changed though an object here has gained or lost this key.
    func excuse(for key: Bytes) -> Evidence {
        if isMap { return .keysAreData }
        return excuses[key] ?? .recordedAsOptional
    }

    /// The place that describes two objects. It is nil if they have different tags.
    func variant(for old: JSONValue, _ new: JSONValue) -> ShapePlace? {
        guard let tag else { return self }
        let name = tag.value(in: old)
        return name == tag.value(in: new) ? name.flatMap { variants[$0] } : nil
    }
}
