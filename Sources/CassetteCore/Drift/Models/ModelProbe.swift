/// Finds what a model needs by experiment: it removes, nulls and retypes each field, and decodes again.
///
/// The values at one place of the document, such as all the names in a list, are always changed together.
struct ModelProbe {
    /// No model that reads a field accepts both of these for it.
    static let spoiledValues: [Bytes] = ["[[[true]]]", "0.5"]
    /// A longer array is a list. This many values still hold a candle of a price chart, or a 4 by 4 matrix.
    static let longestTuple: Int = 16
    /// From this length on, a string is taken for an id or a text, and not for the case of an enum.
    private static let longestEnumWord: Int = 32

    let model: Model
    /// A document that the model decodes.
    let root: JSONValue

    /// A model may fall back on a field of another object, which looks unread while the first is there. If so, the
    /// experiments are made again without the unread fields.
    var needs: Shape {
        let found = needsOfRoot
        guard failsOnAllowedChanges(of: found, to: [nil]),
            let bare = try? JSONValue(parsing: root.document.text.applying(found.removingUnreadMembers(inside: root))),
            model.failure(of: bare, after: []) == nil
        else { return found }
        return ModelProbe(model: model, root: bare).needsOfRoot
    }

    private var needsOfRoot: Shape { needs(of: [root], accepting: acceptedTypes(of: [root])) }

    func decodes(after splices: [Splice]) -> Bool { model.failure(of: root, after: splices) == nil }

    /// Whether the model decodes whatever stands in these places.
    func tolerates(_ values: [JSONValue]) -> Bool {
        Self.spoiledValues.allSatisfy { decodes(after: values.splices(writing: $0)) }
    }

    /// Whether the model also comes out the same. It does not if it reads them with `try?`, or skips bad elements.
    func ignores(_ values: [JSONValue]) -> Bool {
        let varied = values.compactMap { value in value.varied.map { Splice(value.range, with: $0) } }
        return tolerates(values) && [values.splices(writing: Self.spoiledValues[0]), varied].allSatisfy(isSame)
    }

    /// Whether the model decodes after these edits, and has the same contents as before.
    func isSame(after splices: [Splice]) -> Bool {
        let text = root.document.text
        return !ModelContents.differ(in: model, between: text, and: text.applying(splices))
    }

    /// Whether the model reads the objects as dictionaries. It then decodes the value of a key that it cannot know.
    func readsAsDictionaries(_ objects: [JSONValue]) -> Bool {
        func adding(_ value: (JSONValue) -> Bytes) -> [Splice] {
            objects.compactMap { object in
                let start = object.range.lowerBound + 1
                return object.members.first.map {
                    Splice(start..<start, with: Bytes(joining: ["\"987654321\":", value($0.value), ","]))
                }
            }
        }
        return !decodes(after: adding { _ in Self.spoiledValues[0] }) && decodes(after: adding { $0.raw })
    }

    /// Whether each position of these arrays has a meaning of its own, as in `[1700000000, "12.5"]` or in a point.
    private func readsAsTuples(_ arrays: [JSONValue]) -> Bool {
        guard let first = arrays.first?.elements, (1...Self.longestTuple).contains(first.count),
            arrays.allSatisfy({ $0.elements.count == first.count }), !decodes(after: arrays.splices(writing: "[]"))
        else { return false }
        if Set(first.map(\.kind)).subtracting([.null]).count > 1 { return true }
        // A list that must not be empty would also read one more element.
        let longer = arrays.map { array in
            let end = array.range.upperBound - 1
            return Splice(end..<end, with: Bytes(joining: [",", Self.spoiledValues[0]]))
        }
        return !first.contains(where: \.isContainer) && decodes(after: longer)
    }

    /// The types that all of these values may have at once.
    func acceptedTypes(of values: [JSONValue]) -> Set<JSONValue.Kind> {
        let isAlwaysNull = values.allSatisfy { $0.kind == .null }
        let accepted = JSONValue.Kind.allCases.filter { kind in
            let example = values.first { $0.kind == kind }?.raw
            let splices = values.filter { $0.kind != kind }.map {
                Splice($0.range, with: example ?? $0.converted(to: kind))
            }
            guard !splices.isEmpty, let failure = model.failure(of: root, after: splices) else { return true }
            // A made-up string is no date and no enum case, so the kind of error has to show the right type.
            return isAlwaysNull && !failure.isTypeMismatch
        }
        // An enum with payloads calls an empty object a type mismatch too.
        return Set(isAlwaysNull && accepted == [.null] ? [.null, .object] : accepted)
    }

    func needs(of values: [JSONValue], accepting kinds: Set<JSONValue.Kind>) -> Shape {
        guard kinds.count < JSONValue.Kind.allCases.count || !tolerates(values) else { return .unknown }
        let objects = values.filter { $0.kind == .object }
        let entries = objects.flatMap(\.members).map(\.value)
        var found = Shape(kinds: [])
        if !entries.isEmpty, readsAsDictionaries(objects) {
            // A model that needs some of the entries may need any of them.
            let needsEntries = !decodes(after: objects.splices(writing: "{}"))
            found.children =
                needsEntries ? [Shape.Child(step: .anyKey, shape: .unknown)] : child(.anyKey, of: entries)
        } else if !entries.isEmpty {
            found = needs(ofRecords: objects)
        }
        let arrays = values.filter { $0.kind == .array }
        if readsAsTuples(arrays) {
            let rows = arrays.map(\.elements)
            for position in rows[0].indices {
                found.children += child(.index(position), of: rows.map { $0[position] })
            }
        } else {
            found.children += child(.anyIndex, of: arrays.flatMap(\.elements))
        }
        found.kinds = kinds.union(values.map(\.kind))
        found.isEnum = isEnum(values.filter { $0.kind == .string })
        return found
    }

    /// Whether these are words, unlike dates and ids, and a made-up word fails or gives another case of an enum.
    private func isEnum(_ strings: [JSONValue]) -> Bool {
        let areWords = strings.map(\.content).allSatisfy {
            $0.count < Self.longestEnumWord && $0.first?.isLetter == true && !$0.contains(.slash)
        }
        guard areWords, !strings.isEmpty else { return false }
        let text = root.document.text
        let madeUp = text.applying(strings.splices(writing: "\"madeUp\""))
        return ModelContents(model, madeUp)?.caseCounts != ModelContents(model, text)?.caseCounts
    }

    /// Returns one child, or none if the model does not read the values.
    private func child(_ step: FieldPath.Step, of values: [JSONValue]) -> [Shape.Child] {
        guard !values.isEmpty, !ignores(values) else { return [] }
        return [Shape.Child(step: step, shape: needs(of: values, accepting: acceptedTypes(of: values)))]
    }
}
