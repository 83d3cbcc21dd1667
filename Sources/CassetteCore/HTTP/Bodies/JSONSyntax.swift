/// Writes the children of one JSON object or array.
struct JSONSyntax: ContainerSyntax {
    let isBinary: Bool = false
    /// The offset after the last child, or after the opening bracket if there is none.
    fileprivate let end: Int
    fileprivate let isEmpty: Bool

    func replacing(_ child: BodyContainer.Child, with value: JSONValue, in _: Bytes) -> Splice? {
        guard case .json(let old, let offset) = child.node else { return nil }
        return Splice(old.range.shifted(by: offset), with: value.raw)
    }

    func adding(_ name: String, value: JSONValue, in _: Bytes) -> Splice? {
        Splice(end..<end, with: Bytes(joining: [isEmpty ? "" : ",", JSONString.quote(Bytes(name)), ":", value.raw]))
    }

    /// Each child goes with one of the commas beside it.
    func removing(_ indices: Set<Int>, of children: [BodyContainer.Child]) -> [Splice] {
        let lastKept = children.indices.last { !indices.contains($0) }
        return indices.map { index in
            let range = children[index].range
            if let lastKept, index < lastKept {
                return Splice(range.lowerBound..<children[index + 1].range.lowerBound, with: "")
            }
            return Splice(
                (index == 0 ? range.lowerBound : children[index - 1].range.upperBound)..<range.upperBound, with: "")
        }
    }
}

extension BodyContainer {
    /// A JSON object or array as a container, for the edits that add or remove children.
    init(_ json: JSONValue, offset: Int) {
        let members = json.members.map {
            Child(
                name: $0.name, node: .json($0.value, offset: offset),
                range: ($0.key.range.lowerBound..<$0.value.range.upperBound).shifted(by: offset))
        }
        let children =
            members
            + json.elements.map {
                Child(name: nil, node: .json($0, offset: offset), range: $0.range.shifted(by: offset))
            }
        let syntax = JSONSyntax(
            end: children.last?.range.upperBound ?? json.range.lowerBound + offset + 1, isEmpty: children.isEmpty)
        self.init(kind: json.kind == .object ? .map : .list, children: children, syntax: syntax)
    }
}
