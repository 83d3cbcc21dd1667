import CassetteCore

/// JSON that a model is tried on. An edit shares all that it leaves alone with the original.
indirect enum Sample: Sendable {
    typealias Member = (key: String, value: Sample)

    case json(JSONValue)
    case object([Member])
    case array([Sample])

    static let null: Sample = Sample(json: "null")
    /// No model that reads a value accepts this for it.
    static let junk: Sample = Sample(json: "[[[true]]]")

    init(json text: Bytes) {
        guard let value = try? JSONValue(parsing: text) else {
            self = .object([])
            return
        }
        self = .json(value)
    }

    init(string: String) { self.init(json: JSONString.quote(Bytes(string))) }

    var kind: JSONValue.Kind {
        switch self {
        case .json(let value): value.kind
        case .object: .object
        case .array: .array
        }
    }

    /// The value, unless it is a container.
    var scalar: JSONValue? {
        guard case .json(let value) = self, !value.isContainer else { return nil }
        return value
    }

    var members: [Member] {
        switch self {
        case .json(let value): value.members.map { ($0.name, .json($0.value)) }
        case .object(let members): members
        case .array: []
        }
    }

    var elements: [Sample] {
        switch self {
        case .json(let value): value.elements.map(Sample.json)
        case .array(let elements): elements
        case .object: []
        }
    }

    var text: Bytes {
        guard case .json(let value) = self else { return output.rendered(.compact) }
        return value.raw
    }

    subscript(path: some Sequence<FieldPath.Step>) -> Sample? {
        var value: Sample? = self
        for step in path {
            if case .index(let index) = step {
                value = value?.elements.dropFirst(index).first
            } else {
                value = value?.members.first { .key($0.key) == step }?.value
            }
        }
        return value
    }

    /// The sample with another value at a path. Nil removes a member, or cuts a list off before an element.
    func setting(_ path: some Collection<FieldPath.Step>, to value: Sample?) -> Sample {
        guard let step = path.first else { return value ?? .null }
        func replacement(of old: Sample?) -> Sample? {
            guard path.count > 1 else { return value }
            return (old ?? .null).setting(path.dropFirst(), to: value)
        }
        switch step {
        case .key(let key):
            var members = members
            let position = members.firstIndex { $0.key == key } ?? members.count
            let inner = replacement(of: members.dropFirst(position).first?.value)
            members.removeAll { $0.key == key }
            if let inner { members.insert((key, inner), at: position) }
            return .object(members)
        case .index(let index):
            var elements = elements
            guard let inner = replacement(of: elements.dropFirst(index).first) else {
                return .array(Array(elements.prefix(index)))
            }
            if index < elements.count { elements[index] = inner } else { elements.append(inner) }
            return .array(elements)
        default:
            return self
        }
    }

    func hash(into hasher: inout Hasher) {
        switch self {
        case .json(let value):
            hasher.combine(value.raw)
        case .object(let members):
            for (key, value) in members {
                hasher.combine(key)
                value.hash(into: &hasher)
            }
            hasher.combine(members.count)
        case .array(let elements):
            for element in elements { element.hash(into: &hasher) }
            hasher.combine(-1 - elements.count)
        }
    }

    private var output: JSONOutput {
        switch self {
        case .json(let value): .verbatim(value.raw)
        case .object(let members): .members(members.map { ($0.key, $0.value.output) })
        case .array(let elements): .array(elements.map(\.output))
        }
    }
}
