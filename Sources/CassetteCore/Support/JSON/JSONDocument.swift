/// The tokens of one JSON text in document order. Each node records where its subtree ends, so that it can be skipped.
package final class JSONDocument: @unchecked Sendable {
    struct Node {
        var start: Int
        var end: Int
        var next: Int
        var kind: JSONValue.Kind
        var hasEscapes: Bool
    }

    package let text: Bytes
    /// The nodes are never written after parsing, so threads can share them.
    let nodes: UnsafeMutablePointer<Node>

    init(text: Bytes, owning nodes: UnsafeMutablePointer<Node>) {
        self.text = text
        self.nodes = nodes
    }

    deinit {
        free(nodes)
    }

    /// The content of a string. Every walk of a body reads each key, so most are made straight from the text.
    func string(at index: Int) -> String {
        guard !nodes[index].hasEscapes else { return JSONValue(document: self, index: index).content.string }
        return text.string(from: nodes[index].start + 1, to: nodes[index].end - 1)
    }

    /// Opening a cassette calls this for every key, so only a key of the right length is read.
    func indexOfValue(named name: String, inObjectAt index: Int) -> Int? {
        let quotedLength = name.utf8.count + 2
        let end = nodes[index].kind == .object ? nodes[index].next : 0
        var found: Int?
        var at = index + 1
        while at < end {
            if nodes[at].hasEscapes || nodes[at].end - nodes[at].start == quotedLength, isKey(at, named: name) {
                found = at + 1
            }
            at = nodes[at + 1].next
        }
        return found
    }

    @inline(never)
    private func isKey(_ index: Int, named name: String) -> Bool {
        guard nodes[index].hasEscapes else { return text.has(name, at: nodes[index].start + 1) }
        return JSONValue(document: self, index: index).content.equals(name)
    }
}
