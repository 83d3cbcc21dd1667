/// A part of a body's tree. Ranges are in the bytes that the codec was given.
package indirect enum BodyNode {
    /// A member with no name is the object's own value, such as the content of a file beside its name.
    package typealias Member = (name: String?, node: BodyNode)

    case value(Range<Int>, Spelling)
    /// Text that counts in matching and drift, but has no single place where it could be edited.
    case constant(Bytes)
    /// A name may repeat.
    case object([Member])
    case array([BodyNode])
    /// An object or a list to which children can be added, and from which they can be removed.
    case container(BodyContainer)
    /// A series of events, each with the name of its type if the format gives it one.
    case events([Member])
    /// JSON that starts at an offset. It keeps its own tree, which is much cheaper to build.
    case json(JSONValue, offset: Int)
    /// A value that itself holds a body. The ranges of the inner tree refer to the decoded value.
    case embedded(Range<Int>, Spelling, BodyNode)
    /// Header lines inside a body, each with the range of its value. They are treated like the message's own.
    case headers([(header: Header, value: Range<Int>)])

    /// The name of a last event that is cut short, or the first word of it.
    package static let unfinishedEvent: String = "unfinished"

    /// Returns a JSON node if the range holds an object or an array, and otherwise one plain value.
    static func jsonOrText(in bytes: Bytes, at range: Range<Int>) -> BodyNode {
        JSONValue(container: bytes.slice(range)).map { .json($0, offset: range.lowerBound) } ?? .value(range, .plain)
    }

    var hasImplicitLists: Bool {
        if case .container(let container) = self { container.kind.hasImplicitLists } else { false }
    }
}

package struct BodyContainer {
    enum Kind {
        case map, list
        /// A name that repeats is a list, as in protobuf.
        case fields
        /// A name that repeats is a list, and the order of the names counts, as in XML.
        case elements

        var hasImplicitLists: Bool { self == .fields || self == .elements }
    }

    struct Child {
        let name: String?
        let node: BodyNode
        /// All that goes when the child is removed, such as its key, its tag or its markup.
        let range: Range<Int>
        /// What counts in matching beside its name and its value, such as that its key is a number.
        var form: String?
        /// Whether it says only what its absence would say, as a default value does in protobuf.
        var isImplicit: Bool = false
    }

    let kind: Kind
    let children: [Child]
    let syntax: any ContainerSyntax

    /// The steps from the container to each child. A name that stands once has no index.
    var steps: [[FieldPath.Step]] {
        guard kind != .list else { return children.indices.map { [.index($0)] } }
        guard kind.hasImplicitLists, children.count > 1 else {
            return children.map { $0.name.map { [.key($0)] } ?? [] }
        }
        var totals: [String?: Int] = [:]
        for child in children { totals[child.name, default: 0] += 1 }
        var positions: [String?: Int] = [:]
        return children.map { child in
            let key: [FieldPath.Step] = child.name.map { [.key($0)] } ?? []
            guard totals[child.name] != 1 else { return key }
            defer { positions[child.name, default: 0] += 1 }
            return key + [.index(positions[child.name, default: 0])]
        }
    }
}

/// How one container writes its children.
protocol ContainerSyntax {
    /// Whether the bytes between the values are not text, so that no edit there may change a length.
    var isBinary: Bool { get }

    /// Returns the splice that gives a child this value, or nil if the format cannot hold the value there.
    func replacing(_ child: BodyContainer.Child, with value: JSONValue, in text: Bytes) -> Splice?
    /// Returns the splice that adds a child, or nil if the format cannot hold it.
    func adding(_ name: String, value: JSONValue, in text: Bytes) -> Splice?
    func removing(_ indices: Set<Int>, of children: [BodyContainer.Child]) -> [Splice]
    /// Returns the splice that states a new number of children, if the format states one.
    func stating(count: Int) -> Splice?
}

extension ContainerSyntax {
    var isBinary: Bool { true }

    func removing(_ indices: Set<Int>, of children: [BodyContainer.Child]) -> [Splice] {
        indices.map { Splice(children[$0].range, with: "") }
    }

    func stating(count _: Int) -> Splice? { nil }
}
