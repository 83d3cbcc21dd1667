import CassetteCore

/// Where the live values did not fit the recorded shape, at one place of a document. All elements of an array or map
/// share a place. Each number is a position in `ShapeComparison.changes`.
final class ShapeFindings {
    var layout: ObjectLayout = .record
    var fields: [Bytes: ShapeFindings] = [:]
    var element: ShapeFindings?
    var variants: [String: ShapeFindings] = [:]
    /// The change that explains another type here.
    var typeChange: Int?
    /// The change that explains a null here.
    var nullChange: Int?
    /// The changes that explain keys coming and going here.
    var keyChanges: [Bytes: Int] = [:]
    /// For a key that may come, go or be null with no change of shape, the reason, unless the recording shows it.
    var excuses: [Bytes: Evidence] = [:]
    /// Old keys by their new names.
    var renames: [Bytes: Bytes] = [:]
    /// Whether the shape may have changed here or below.
    var hasChangedShape: Bool = false

    var tag: TypeTag? {
        guard case .variants(let tag) = layout else { return nil }
        return tag
    }

    /// Why the shape has not changed though an object here has gained or lost this key.
    func excuse(for key: Bytes) -> Evidence {
        if layout == .map { return .keysAreData }
        return excuses[key] ?? .recordedAsOptional
    }

    /// The findings that hold for two objects. They are nil if the objects have different tags.
    func variant(for old: JSONValue, _ new: JSONValue) -> ShapeFindings? {
        guard let tag else { return self }
        guard let name = tag.value(in: old), name == tag.value(in: new) else { return nil }
        return variants[name]
    }
}
