import CassetteCore
import CassetteInterchange

/// A value in one of a spec's files.
struct SpecNode {
    let value: JSONValue
    let path: String

    /// It tells the node from every other of the spec.
    var identity: String { "\(path)@\(value.range.lowerBound)" }

    var members: [(name: String, node: SpecNode)] {
        value.members.map { ($0.name, SpecNode(value: $0.value, path: path)) }
    }

    var elements: [SpecNode] { value.elements.map { SpecNode(value: $0, path: path) } }

    subscript(key: String) -> SpecNode? { value[key].map { SpecNode(value: $0, path: path) } }

    func flag(_ key: String) -> Bool { value[key]?.boolean == true }

    func failure(_ message: String) -> CassetteError { CassetteError(.badInput, "\(path): \(message)".printable) }
}

/// The files of one spec. Each is read when a `$ref` first leads into it.
package final class SpecFiles {
    /// Gives the text of a file, from the disk or from a commit.
    package typealias Source = (_ path: String) throws -> Bytes

    /// The most that the files of one spec may have together. The largest public specs have half of it.
    private static let sizeLimit: Int = 128 << 20
    /// An object with more text than this gets an index of its keys, so that many references into it take linear time.
    private static let largeObject: Int = 4096

    private let source: Source
    private var roots: [String: SpecNode] = [:]
    private var indexes: [String: [String: SpecNode]] = [:]
    private var size: Int = 0

    init(source: @escaping Source) {
        self.source = source
    }

    func root(of path: String) throws -> SpecNode {
        if let known = roots[path] { return known }
        let text = try source(path)
        size += text.count
        guard size <= Self.sizeLimit else {
            throw CassetteError(
                .badInput, "\(path.printable): the spec is larger than the limit of \(byteCount(Self.sizeLimit))")
        }
        let root = SpecNode(value: try JSONValue(parsingJSONOrYAML: text, path: path), path: path)
        roots[path] = root
        return root
    }

    /// The node itself, or the one that its chain of references ends at.
    func resolved(_ start: SpecNode) throws -> SpecNode {
        var node = start
        var seen: Set<String> = []
        while let reference = node.value["$ref"]?.string {
            guard seen.insert(node.identity).inserted else {
                throw node.failure("the $ref \"\(reference)\" leads only to itself")
            }
            node = try target(of: reference, from: node)
        }
        return node
    }

    func target(of reference: String, from origin: SpecNode) throws -> SpecNode {
        let shown = reference.shortened(to: 200)
        let file = String(reference.prefix { $0 != "#" })
        guard !file.includes("://"), !file.hasPrefix("//") else {
            throw origin.failure(
                "the $ref \"\(shown)\" is a URL, and check uses no network; save that file beside the spec")
        }
        var node = try root(
            of: file.isEmpty ? origin.path : Self.path(of: Bytes(file).percentDecoded().string, beside: origin.path))
        let pointer = Bytes(String(reference.dropFirst(file.count + 1))).percentDecoded()
        guard pointer.isEmpty || pointer.hasPrefix("/") else {
            throw origin.failure("the $ref \"\(shown)\" is no JSON pointer")
        }
        for range in pointer.ranges(separatedBy: .slash).dropFirst() {
            let key = pointer.slice(range).replacingAll("~1", with: "/").replacingAll("~0", with: "~").string
            guard let next = child(key, of: node) else {
                throw origin.failure("the $ref \"\(shown)\" leads to nothing")
            }
            node = next
        }
        return node
    }

    private func child(_ key: String, of node: SpecNode) -> SpecNode? {
        if node.value.kind == .array { return UInt16(key).flatMap { node.elements.dropFirst(Int($0)).first } }
        guard node.value.range.count > Self.largeObject else { return node[key] }
        let identity = node.identity
        if indexes[identity] == nil {
            indexes[identity] = Dictionary(node.members.map { ($0.name, $0.node) }) { _, last in last }
        }
        return indexes[identity]?[key]
    }

    /// One file has one path, however references spell it.
    private static func path(of name: String, beside origin: String) -> String {
        let whole = name.hasPrefix("/") ? name : Paths.join(Paths.folder(of: origin), name)
        var parts: [Substring] = []
        for part in whole.split(separator: "/") where part != "." {
            if part == "..", let last = parts.last, last != ".." { parts.removeLast() } else { parts.append(part) }
        }
        return (whole.hasPrefix("/") ? "/" : "") + parts.joined(separator: "/")
    }
}
