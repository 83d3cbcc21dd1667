/// A cassette's `models`, which states each type once. Interactions name the ones that read their responses.
///
/// Two tests may know different types by one name. The later one then has a label such as `Coin#2`, in the file only.
package struct ModelTable {
    private struct Entry: Equatable {
        var shape: Shape
        /// Only a type that a decoder was asked for has one. The others are only inside such a type.
        var heading: Heading?
    }

    private struct Heading: Equatable {
        var keyStrategy: SavedModel.KeyStrategy
        var fingerprint: String?
    }

    private var entries: [String: Entry] = [:]
    /// The models that have been added or read, by their names, each with its label.
    private var known: [String: [(model: SavedModel, label: String)]] = [:]

    // MARK: Writing

    init(of interactions: [Interaction] = []) {
        for interaction in interactions where !interaction.models.isEmpty {
            for (name, model) in interaction.models.sorted(by: { $0.key < $1.key })
            where !model.isList && label(of: model, named: name) == nil {
                add(model, named: name)
            }
        }
    }

    var output: JSONOutput? {
        guard !entries.isEmpty else { return nil }
        return .members(
            entries.sorted { $0.key < $1.key }.map { label, entry in
                let strategy = entry.heading?.keyStrategy ?? .exact
                let heading: [(key: String, value: JSONOutput?)] = [
                    ("fingerprint", entry.heading?.fingerprint.map(JSONOutput.string)),
                    ("keys", strategy == .exact ? nil : .string(strategy.rawValue)),
                ]
                return (label, entry.shape.output(heading: heading))
            })
    }

    /// An interaction's `readBy`.
    func readers(among models: [String: SavedModel]) -> JSONOutput? {
        let readers = models.filter { !$0.value.isList }.sorted { $0.key < $1.key }.map { name, model -> JSONOutput in
            let label = JSONOutput.string(label(of: model, named: name) ?? name)
            if model.eventTypes == nil, !model.isTentative, model.test == nil { return label }
            return .object([
                "model": label, "events": model.eventTypes.map(JSONOutput.strings),
                "tentative": model.isTentative ? .boolean(true) : nil, "test": model.test.map(JSONOutput.string),
            ])
        }
        return readers.isEmpty ? nil : JSONOutput.array(readers).onOneLine
    }

    /// Whether the text that an interaction was read from still names its models rightly.
    func agrees(with source: JSONValue, on models: [String: SavedModel]) -> Bool {
        guard let written = source["readBy"] else { return true }
        let labels = written.elements.map { ($0["model"] ?? $0).content.string }
        return Set(labels) == Set(models.compactMap { label(of: $0.value, named: $0.key) })
    }

    private func label(of model: SavedModel, named name: String) -> String? {
        known[name]?.first { other, _ in
            other.fingerprint == model.fingerprint && other.keyStrategy == model.keyStrategy && other.root == model.root
                && other.types == model.types
        }?.label
    }

    private mutating func add(_ model: SavedModel, named name: String) {
        var own = model.types.mapValues { Entry(shape: $0) }
        own[name] = Entry(
            shape: model.root, heading: Heading(keyStrategy: model.keyStrategy, fingerprint: model.fingerprint))
        var numbers: [String: Int] = [:]
        var labels: [String: String] = [:]
        // A type that gets another label changes the types that refer to it, which may then need one too.
        while let taken = own.keys.sorted().first(where: { isTaken(labels[$0] ?? $0, against: own[$0], labels: labels) }
        ) {
            numbers[taken, default: 1] += 1
            labels[taken] = "\(taken)#\(numbers[taken, default: 1])"
        }
        for (typeName, entry) in own {
            let label = labels[typeName] ?? typeName
            let heading = entry.heading ?? entries[label]?.heading
            entries[label] = Entry(shape: entry.shape.renamingReferences(labels), heading: heading)
        }
        known[name, default: []].append((model, labels[name] ?? name))
    }

    private func isTaken(_ label: String, against entry: Entry?, labels: [String: String]) -> Bool {
        guard let entry, let existing = entries[label] else { return false }
        if existing.heading != nil, entry.heading != nil, existing.heading != entry.heading { return true }
        return existing.shape != entry.shape.renamingReferences(labels)
    }

    // MARK: One model

    /// The text in which a model goes from one process to another.
    package static func text(of model: SavedModel, named name: String) -> Bytes {
        var table = ModelTable()
        table.add(model, named: name)
        return table.output?.rendered(.compact) ?? ""
    }

    package static func model(in text: Bytes, named name: String) -> SavedModel? {
        let file = JSONObjectReader(path: name, text: text)
        var table = try? ModelTable(file.root(), in: file)
        return table?.model(labelled: name)
    }

    // MARK: Reading

    init(_ object: JSONValue, in file: JSONObjectReader) throws {
        guard object.kind == .object else { throw file.failure("\"models\" must be an object", at: object) }
        let names = Set(object.members.map(\.name))
        for member in object.members {
            let shape = try file.shape(member.value, names: names, headingKeys: ["fingerprint", "keys"])
            let heading = Heading(
                keyStrategy: try file.word("keys", in: member.value) ?? .exact,
                fingerprint: try member.value["fingerprint"].map { try file.string($0, "fingerprint").string })
            entries[member.name] = Entry(shape: shape, heading: heading)
        }
    }

    /// Reads an interaction's `readBy`.
    mutating func models(readBy list: JSONValue, in file: JSONObjectReader) throws -> [String: SavedModel] {
        var models: [String: SavedModel] = [:]
        for reader in try file.array(list, "readBy") {
            var labelValue = reader
            if reader.kind != .string {
                try file.checkKeys(
                    of: reader, "an element of \"readBy\"", allowed: ["model", "events", "tentative", "test"])
                labelValue = try file.required("model", in: reader)
            }
            let label = try file.string(labelValue, "model").string
            guard var model = model(labelled: label) else {
                throw file.failure("\"models\" has no type \"\(label.shortened(to: 60).printable)\"", at: labelValue)
            }
            model.eventTypes = try reader["events"].map { try file.strings($0, "events").map(\.content.string) }
            model.isTentative = try file.flag("tentative", in: reader)
            model.test = try reader["test"].map { try file.string($0, "test").string }
            let name = Self.name(of: label)
            models[models[name] == nil ? name : label] = model
        }
        return models
    }

    private mutating func model(labelled label: String) -> SavedModel? {
        if let read = known[label]?.first { return read.model }
        guard let root = entries[label] else { return nil }
        let labels = SavedModel.names(reachedFrom: root.shape) { entries[$0]?.shape }
        // A merge by hand may have put two types of one name into one model. They keep their labels.
        let byName = Dictionary(grouping: Set(labels + [label]), by: Self.name(of:))
        let names = Dictionary(
            uniqueKeysWithValues: byName.filter { $0.value.count == 1 }.map { ($0.value[0], $0.key) })
        var model = SavedModel(root: root.shape.renamingReferences(names))
        for inner in labels { model.types[names[inner] ?? inner] = entries[inner]?.shape.renamingReferences(names) }
        model.keyStrategy = root.heading?.keyStrategy ?? .exact
        model.fingerprint = root.heading?.fingerprint
        known[label] = [(model, label)]
        return model
    }

    private static func name(of label: String) -> String { String(label.prefix { $0 != "#" }) }
}
