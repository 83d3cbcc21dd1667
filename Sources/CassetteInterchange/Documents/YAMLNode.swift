import CassetteCore

/// A value in a YAML file. An alias is the same object as its anchor.
final class YAMLNode {
    let shape: Node.Shape
    let place: Place
    let text: Bytes
    let isBinary: Bool
    /// Whether it has the tag `!file`, with which Betamax names the file that holds a body.
    let namesFile: Bool
    /// Whether it is a scalar with no quotes and no tag, which may stand for a number or a boolean.
    let isBare: Bool
    /// A list's elements, or a map's keys and values in turn.
    private(set) var children: [YAMLNode] = []
    /// About how many bytes it would take with its aliases written out.
    private(set) var weight: Int
    /// How deep it nests with its aliases written out.
    private(set) var height: Int = 0

    init(
        _ shape: Node.Shape, at place: Place, text: Bytes = Bytes(), isBinary: Bool = false, isBare: Bool = false,
        namesFile: Bool = false
    ) {
        self.shape = shape
        self.place = place
        self.text = text
        self.isBinary = isBinary
        self.isBare = isBare
        self.namesFile = namesFile
        weight = text.count + 16
    }

    func append(_ child: YAMLNode) {
        children.append(child)
        weight += child.weight
        height = max(height, child.height + 1)
    }

    /// A map's members, including those that a merge key (`<<`) brings in and the map does not have itself.
    var members: [(name: String, value: YAMLNode)] {
        guard shape == .map else { return [] }
        let pairs = stride(from: 1, to: children.count, by: 2).map {
            (name: children[$0 - 1].text.string, value: children[$0])
        }
        guard let merged = pairs.first(where: { $0.name == "<<" })?.value else { return pairs }
        var seen = Set(pairs.map(\.name))
        let brought = (merged.shape == .list ? merged.children : [merged]).flatMap(\.members)
        return pairs.filter { $0.name != "<<" } + brought.filter { seen.insert($0.name).inserted }
    }
}
