/// A value inside a JSON text. It points at its tokens, so key order, duplicate keys and spelling all survive.
package struct JSONValue: Sendable {
    package enum Kind: UInt8, Sendable, CaseIterable {
        case null, boolean, number, string, array, object
    }

    package struct Member: Sendable {
        package let key: JSONValue
        package let value: JSONValue

        package var name: String { key.document.string(at: key.index) }
    }

    package let document: JSONDocument
    package let index: Int

    /// Reads strict JSON (RFC 8259). A leading byte order mark is skipped.
    package init(parsing text: Bytes, depthLimit: Int = Limits.jsonDepth) throws(JSONError) {
        self.init(document: try JSONParser.parse(text, depthLimit: depthLimit, unreadDepth: nil), index: 0)
    }

    /// The object or array that `text` holds, or nil if it holds anything else.
    package init?(container text: Bytes) {
        let first = text.skip(from: text.count > 3 && text[0] == 0xEF ? 3 : 0) { $0.isSpace }
        guard first < text.count, text[first].isOne(of: "{["), let value = try? JSONValue(parsing: text) else {
            return nil
        }
        self = value
    }

    init(document: JSONDocument, index: Int) {
        self.document = document
        self.index = index
    }

    package var kind: Kind { document.nodes[index].kind }
    package var isContainer: Bool { kind == .array || kind == .object }
    /// Where the value stands in the text that was parsed.
    package var range: Range<Int> { document.nodes[index].start..<document.nodes[index].end }
    /// The value as it is spelled.
    package var raw: Bytes { document.text.slice(from: document.nodes[index].start, to: document.nodes[index].end) }

    /// A string's characters with the escapes decoded. For any other kind it is the same as `raw`.
    package var content: Bytes {
        let node = document.nodes[index]
        guard node.kind == .string else { return raw }
        let inner = document.text.slice(from: node.start + 1, to: node.end - 1)
        return node.hasEscapes ? JSONString.unescape(inner) : inner
    }

    package var string: String? { kind == .string ? document.string(at: index) : nil }
    package var integer: Int? { kind == .number ? Int(raw.string) : nil }
    package var double: Double? { kind == .number ? Double(raw.string) : nil }
    package var boolean: Bool? { kind == .boolean ? raw.count == 4 : nil }

    /// An array's elements. Other kinds have none.
    package var elements: [JSONValue] {
        var elements: [JSONValue] = []
        forEachElement { elements.append($1) }
        return elements
    }

    func forEachElement(_ body: (_ position: Int, JSONValue) -> Void) {
        var position = 0
        var at = index + 1
        let end = kind == .array ? document.nodes[index].next : at
        while at < end {
            body(position, JSONValue(document: document, index: at))
            position = position + 1
            at = document.nodes[at].next
        }
    }

    /// An object's members in order, including duplicates. Other kinds have none.
    package var members: [Member] {
        var members: [Member] = []
        forEachMember { members.append($0) }
        return members
    }

    package func forEachMember(_ body: (Member) throws -> Void) rethrows {
        var at = index + 1
        let end = kind == .object ? document.nodes[index].next : at
        while at < end {
            try body(
                Member(
                    key: JSONValue(document: document, index: at), value: JSONValue(document: document, index: at + 1)))
            at = document.nodes[at + 1].next
        }
    }

    /// The last member of that name.
    package subscript(name: String) -> JSONValue? {
        guard let found = document.indexOfValue(named: name, inObjectAt: index) else { return nil }
        return JSONValue(document: document, index: found)
    }

    /// The sum of how deep each key and value inside it stands.
    var totalDepth: Int {
        (index..<document.nodes[index].next).reduce(0) { sum, at in sum + document.nodes[at].next - at - 1 }
    }

    /// Visits every key, string, number and literal inside, in the order of the text.
    package func forEachToken(_ body: (JSONValue) -> Void) {
        for at in index..<document.nodes[index].next {
            let token = JSONValue(document: document, index: at)
            if !token.isContainer { body(token) }
        }
    }
}

/// Why a text is not JSON, and the byte offset where that shows.
package struct JSONError: Error, Sendable {
    package let offset: Int
    package let reason: String

    package func located(in path: String, text: Bytes) -> CassetteError {
        CassetteError(.badInput, reason, at: FilePosition(path: path, text: text, offset: offset))
    }
}

extension JSONValue: Equatable {
    /// Values are equal if they are spelled alike. `canonical` tells whether they mean the same.
    package static func == (left: JSONValue, right: JSONValue) -> Bool { left.raw == right.raw }
}
