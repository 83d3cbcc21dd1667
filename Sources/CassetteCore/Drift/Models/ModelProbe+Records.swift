/// The experiments on objects whose keys the model knows, which it reads as a struct or as an enum with payloads.
extension ModelProbe {
    /// A field with more distinct values than this is not taken for a tag. Each value costs its own experiments.
    static let mostCases: Int = 32

    private typealias Column = (key: String, values: [JSONValue])

    private typealias Tolerance = (column: Column, kinds: Set<JSONValue.Kind>, mayBeAbsent: Bool)

    func needs(ofRecords objects: [JSONValue]) -> Shape {
        let columns = readColumns(among: objects.valuesByKey[...], of: objects).sorted { $0.key < $1.key }
        if let tag = columns.first(where: { isTag($0, of: objects) })?.key {
            return needs(ofVariants: Dictionary(grouping: objects) { $0[tag]?.content.string ?? "" }, tag: tag)
        }
        let results = tolerances(of: columns, in: objects)
        // If some objects do without what others need, the model tells its cases apart by those fields.
        let telling = results.filter { result in
            !result.kinds.isSuperset(of: result.column.values.map(\.kind))
                || !result.mayBeAbsent && result.column.values.count < objects.count
        }.map(\.column.key)
        let groups = Dictionary(grouping: objects) { object in
            telling.compactMap { key in object[key].map { "\(key): \($0.kind)" } }.joined(separator: ", ")
        }
        guard groups.count == 1 else { return needs(ofVariants: groups, tag: nil) }
        var found = Shape(kinds: [.object])
        for result in results {
            var inner = needs(of: result.column.values, accepting: result.kinds)
            // A value that may be anything, but must be there, is needed like any other.
            if inner.isUnknown, !result.mayBeAbsent { inner = Shape(kinds: Set(result.column.values.map(\.kind))) }
            inner.mayBeAbsent = result.mayBeAbsent
            found.children.append(Shape.Child(step: .key(result.column.key), shape: inner))
        }
        return found
    }

    /// A model may fall back on one field if another is missing. So a field counts as optional only if it can go
    /// together with the unread fields, and with those that were found optional before it. It must also be able to go
    /// alone, because a model may need it only while another field is there.
    private func tolerances(of columns: [Column], in objects: [JSONValue]) -> [Tolerance] {
        var removed = Set(objects.valuesByKey.map(\.key)).subtracting(columns.map(\.key))
        if !decodes(after: removing(removed, from: objects)) { removed = [] }
        var nulls: [Splice] = []
        return columns.map { column in
            var kinds = acceptedTypes(of: column.values)
            let ownNulls = column.values.splices(writing: "null")
            if kinds.contains(.null), !decodes(after: removing(removed, from: objects) + nulls + ownNulls) {
                kinds.remove(.null)
            }
            let mayBeAbsent =
                decodes(after: removing(removed.union([column.key]), from: objects) + nulls)
                && decodes(after: removing([column.key], from: objects))
            if mayBeAbsent {
                removed.insert(column.key)
            } else if kinds.contains(.null) {
                nulls += ownNulls
            }
            return (column, kinds, mayBeAbsent)
        }
    }

    /// Spoils many fields at once and halves the group if that fails, so that unread fields cost almost nothing.
    private func readColumns(among columns: ArraySlice<Column>, of objects: [JSONValue]) -> [Column] {
        if ignores(columns.flatMap(\.values)), isSame(after: removing(Set(columns.map(\.key)), from: objects)) {
            return []
        }
        guard columns.count > 1 else { return Array(columns) }
        let half = columns.count / 2
        return readColumns(among: columns.prefix(half), of: objects)
            + readColumns(among: columns.dropFirst(half), of: objects)
    }

    private func removing(_ keys: Set<String>, from objects: [JSONValue]) -> [Splice] {
        objects.flatMap { $0.splicesRemovingMembers { keys.contains($0.name) } }
    }

    /// A field is a tag if it has a usual name, if objects do not decode with each other's values of it, or if one
    /// value for all of them gives other cases of an enum.
    private func isTag(_ column: Column, of objects: [JSONValue]) -> Bool {
        guard let kind = column.values.first?.kind, [.string, .number, .boolean].contains(kind),
            objects.allSatisfy({ $0[column.key]?.kind == kind })
        else { return false }
        let names = objects.compactMap { $0[column.key] }.distinct(by: \.content)
        guard (2...Self.mostCases).contains(names.count) else { return false }
        let exchanged = column.values.map { value in
            let position = names.firstIndex { $0.content == value.content } ?? 0
            return Splice(value.range, with: names[(position + 1) % names.count].raw)
        }
        if TypeTag.keys.contains(column.key) || !decodes(after: exchanged) { return true }
        let text = root.document.text
        guard let uniform = ModelContents(model, text.applying(column.values.splices(writing: names[0].raw))) else {
            // The model may refuse an id that occurs twice.
            return false
        }
        return uniform.caseCounts != ModelContents(model, text)?.caseCounts
    }

    /// Probes each case by itself. What all of them need is then listed once, outside the cases.
    private func needs(ofVariants groups: [String: [JSONValue]], tag: String?) -> Shape {
        let all = groups.sorted { $0.key < $1.key }.map {
            (name: $0.key, objects: $0.value, shape: needs(ofRecords: $0.value))
        }
        var found = Shape(kinds: [.object])
        found.children = all.flatMap(\.shape.children).distinct(by: \.step).filter { child in
            guard case .key(let key) = child.step else { return false }
            return all.allSatisfy { each in
                each.shape.children.contains(child)
                    || child.shape.mayBeAbsent && each.objects.allSatisfy { $0[key] == nil }
            }
        }
        let variants = all.map { each in
            var own = each.shape
            own.children.removeAll(where: found.children.contains)
            return Shape.Variant(name: each.name, shape: own)
        }
        guard variants.contains(where: { !$0.shape.children.isEmpty || !$0.shape.variants.isEmpty }) else {
            return found
        }
        found.tag = tag
        found.variants = variants
        return found
    }
}
