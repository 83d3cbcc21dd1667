/// Cuts long arrays and dictionaries down to the elements that show something new, so that experiments are cheap.
struct ModelSample {
    /// An object with no more keys than this is cheap to probe whole, even if it is a map.
    private static let fewKeys: Int = 16
    /// An object with more keys than this is taken for a map, since nobody writes a type with so many.
    private static let mostFields: Int = 200
    /// A field with no more distinct values than this may be a tag even if none of them repeats.
    private static let fewValues: Int = 8

    private let whole: ModelProbe
    /// For each node of the document, whether it is the first example of a field, a type or a case.
    private var isExample: [Bool]
    /// The nodes of the containers whose other children are left out.
    private var lists: Set<Int> = []

    /// What the model needs of a body that it decodes. The result is nil if the body is not JSON.
    static func needs(of model: Model, in body: Bytes) -> Shape? {
        guard let probe = probe(of: model, on: body), let root = try? JSONValue(parsing: body) else { return nil }
        return probe.needs.markingUnseen(from: [probe.root], to: [root])
    }

    /// Returns a probe on a sample of the body, or on all of it if the model does not decode the sample.
    /// - Parameter body: A body that the model decodes. The result is nil if it is not JSON.
    static func probe(of model: Model, on body: Bytes) -> ModelProbe? {
        guard let root = try? JSONValue(parsing: body) else { return nil }
        let whole = ModelProbe(model: model, root: root)
        var sample = ModelSample(
            whole: whole, isExample: [Bool](repeating: false, count: root.document.nodes[root.index].next))
        sample.findExamples(among: [root])
        let text = sample.text(of: root)
        guard text != body, model.failure(of: text) == nil, let small = try? JSONValue(parsing: text) else {
            return whole
        }
        return ModelProbe(model: model, root: small)
    }

    private mutating func findExamples(among values: [JSONValue]) {
        for value in values.distinct(by: { $0.kind }) { isExample[value.index] = true }
        let arrays = values.filter { $0.kind == .array }
        if !arrays.isEmpty {
            // A short array of plain values may be a pair of coordinates, which needs all of them.
            let long = arrays.filter {
                $0.elements.count > ModelProbe.longestTuple || $0.elements.allSatisfy(\.isContainer)
            }
            lists.formUnion(long.map(\.index))
            findExamples(among: arrays.flatMap(\.elements))
        }
        let objects = values.filter { $0.kind == .object }
        guard !objects.isEmpty else { return }
        let columns = objects.valuesByKey
        if columns.count > Self.fewKeys, columns.count > Self.mostFields || MapDetection.isMap(objects) {
            // A model may pick a few keys out of what looks like a map, and then none of them may be left out.
            guard whole.readsAsDictionaries(objects) || whole.tolerates(columns.flatMap(\.values)) else {
                for object in objects.prefix(ModelProbe.mostCases) { isExample[object.index] = true }
                return
            }
            lists.formUnion(objects.map(\.index))
            return findExamples(among: columns.flatMap(\.values))
        }
        let shapes = objects.distinct { Bytes(joining: $0.members.map(\.key.raw)) }
        for object in shapes.prefix(ModelProbe.mostCases) { isExample[object.index] = true }
        for column in columns {
            findExamples(among: column.values)
            findTagExamples(among: column.values, isUsualTag: TypeTag.keys.contains(column.key))
        }
    }

    /// A field that has few distinct values may choose the case of an enum, so each of them needs an example.
    private mutating func findTagExamples(among values: [JSONValue], isUsualTag: Bool) {
        guard values.first?.isContainer == false else { return }
        let examples = values.distinct { $0.raw }
        guard examples.count <= ModelProbe.mostCases,
            isUsualTag || examples.count <= max(Self.fewValues, values.count / 2)
        else {
            return
        }
        for value in examples { isExample[value.index] = true }
    }

    private func text(of value: JSONValue) -> Bytes {
        guard value.isContainer else { return value.raw }
        let isObject = value.kind == .object
        let children: [(lead: Bytes, value: JSONValue)] =
            isObject
            ? value.members.map { (Bytes(joining: [$0.key.raw, ":"]), $0.value) } : value.elements.map { ("", $0) }
        var pieces: [Bytes] = [isObject ? "{" : "["]
        for (position, child) in children.enumerated() {
            let nodes = child.value.index..<value.document.nodes[child.value.index].next
            guard position == 0 || !lists.contains(value.index) || isExample[nodes].contains(true) else { continue }
            pieces += [position == 0 ? "" : ",", child.lead, text(of: child.value)]
        }
        pieces.append(isObject ? "}" : "]")
        return Bytes(joining: pieces)
    }
}
