/// Checks a JSON text in one pass, without recursion, and notes where its tokens are.
///
/// Tests load cassettes in debug builds, where `switch`, `for … in`, generics and computed properties each cost
/// several times a plain comparison. So the loops here are `while` and `if` on a raw pointer and byte literals,
/// and every step is `mutating`, which spares it a copy of the parser.
struct JSONParser {
    private let text: Bytes
    private let base: UnsafePointer<UInt8>
    private let end: Int
    private var nodes: UnsafeMutablePointer<JSONDocument.Node>
    private var nodeCount: Int = 0
    private var capacity: Int
    private var sawEscape: Bool = false

    /// - Parameters:
    ///   - unreadDepth: Containers under a key named `json` at this depth are checked but get no inner
    ///     nodes. That is how a cassette's bodies stay byte ranges.
    ///   - elements: A range that holds values with commas between them. It is read alone, as an array of those.
    static func parse(_ text: Bytes, depthLimit: Int, unreadDepth: Int?, elements: Range<Int>? = nil) throws(JSONError)
        -> JSONDocument
    {
        try text.withPointer { base, count -> Result<JSONDocument, JSONError> in
            var parser = JSONParser(text: text, base: base, end: elements?.upperBound ?? count)
            do throws(JSONError) {
                try parser.run(
                    depthLimit: depthLimit, unreadDepth: unreadDepth ?? -1, elementsFrom: elements?.lowerBound)
                return .success(JSONDocument(text: text, owning: parser.nodes))
            } catch {
                free(parser.nodes)
                return .failure(error)
            }
        }.get()
    }

    private init(text: Bytes, base: UnsafePointer<UInt8>, end: Int) {
        self.text = text
        self.base = base
        self.end = end
        capacity = min(1 + end / 2, 16 + end / 6, 1024)
        nodes = malloc(capacity * MemoryLayout<JSONDocument.Node>.stride).assumingMemoryBound(
            to: JSONDocument.Node.self)
    }

    private mutating func run(depthLimit: Int, unreadDepth: Int, elementsFrom: Int?) throws(JSONError) {
        let base = self.base
        let end = self.end
        // These two stacks hold the closing byte and the node of each open container.
        let closers = malloc(depthLimit + 1).assumingMemoryBound(to: UInt8.self)
        let owners = malloc((depthLimit + 1) * MemoryLayout<Int>.stride).assumingMemoryBound(to: Int.self)
        defer {
            free(closers)
            free(owners)
        }
        var at = end >= 3 && base[0] == 0xEF && base[1] == 0xBB && base[2] == 0xBF ? 3 : 0
        var depth = 0
        var notedDepth = Int.max
        var wantsKey = false
        var wantsValue = true
        var mayClose = false
        if let elementsFrom {
            // The array has no brackets. A space never reaches the comparison with a closing byte, so nothing closes it.
            at = elementsFrom
            note(.array, at, end)
            depth = 1
            closers[1] = 0x20
        }
        while true {
            var byte: UInt8 = 0
            while at < end {
                byte = base[at]
                if byte > 0x20 || byte != 0x20 && byte != 0x0A && byte != 0x0D && byte != 0x09 { break }
                // Half of a cassette is indentation.
                at = byte == 0x0A ? JSONScanning.skipSpaces(base, from: at &+ 1, end: end) : at &+ 1
            }
            if at == end {
                if depth == 0 && !wantsValue { return }
                if elementsFrom != nil && depth == 1 && !wantsValue {
                    nodes[0].next = nodeCount
                    return
                }
                throw JSONError(offset: at, reason: nodeCount == 0 ? "the text is empty" : "the text ends too early")
            }
            let start = at
            if mayClose && byte == closers[depth] {
                at &+= 1
                if depth &- 1 <= notedDepth {
                    nodes[owners[depth]].end = at
                    nodes[owners[depth]].next = nodeCount
                }
                depth &-= 1
                wantsKey = false
                wantsValue = false
                mayClose = depth > 0
            } else if wantsKey {
                if byte != 0x22 { throw unexpected(at, wanted: "a key in double quotes") }
                at = try scanString(from: at)
                if depth <= notedDepth {
                    note(.string, start, at)
                    let isUnread = depth == unreadDepth && at &- start == 6 && memcmp(base + start, "\"json", 5) == 0
                    notedDepth = isUnread ? depth : Int.max
                }
                while at < end && base[at] != 0x3A && base[at].isSpace { at &+= 1 }
                if at == end || base[at] != 0x3A { throw unexpected(at, wanted: "':'") }
                at &+= 1
                wantsKey = false
                wantsValue = true
                mayClose = false
            } else if !wantsValue {
                if depth == 0 { throw unexpected(at, wanted: "the end of the text") }
                wantsKey = closers[depth] == 0x7D
                if byte != 0x2C { throw unexpected(at, wanted: wantsKey ? "',' or '}'" : "',' or ']'") }
                at &+= 1
                wantsValue = !wantsKey
                mayClose = false
            } else if byte == 0x7B || byte == 0x5B {
                if depth == depthLimit {
                    throw JSONError(offset: at, reason: "nesting is deeper than the limit of \(Limits.jsonDepth)")
                }
                at &+= 1
                owners[depth &+ 1] = nodeCount
                if depth <= notedDepth { note(byte == 0x7B ? .object : .array, start, at) }
                depth &+= 1
                closers[depth] = byte &+ 2
                wantsKey = byte == 0x7B
                wantsValue = byte == 0x5B
                mayClose = true
            } else {
                var kind = JSONValue.Kind.string
                if byte == 0x22 {
                    at = try scanString(from: at)
                } else if byte == 0x2D || byte >= 0x30 && byte <= 0x39 {
                    at = try scanNumber(from: at)
                    kind = .number
                } else {
                    at = try scanLiteral(from: at)
                    kind = byte == 0x6E ? .null : .boolean
                }
                if depth <= notedDepth { note(kind, start, at) }
                wantsValue = false
                mayClose = depth > 0
            }
        }
    }

    private mutating func note(_ kind: JSONValue.Kind, _ start: Int, _ end: Int) {
        if nodeCount == capacity {
            capacity *= 2
            nodes = realloc(nodes, capacity * MemoryLayout<JSONDocument.Node>.stride)
                .assumingMemoryBound(to: JSONDocument.Node.self)
        }
        nodes[nodeCount] = JSONDocument.Node(
            start: start, end: end, next: nodeCount &+ 1, kind: kind, hasEscapes: sawEscape)
        nodeCount &+= 1
    }

    private mutating func scanString(from start: Int) throws(JSONError) -> Int {
        let base = self.base
        let end = self.end
        var at = start &+ 1
        var isASCII = true
        sawEscape = false
        while true {
            at = JSONScanning.skipPlainText(base, from: at, end: end)
            if at == end { break }
            let byte = base[at]
            if byte == 0x22 {
                if !isASCII { try checkUTF8(from: start, to: at) }
                return at &+ 1
            } else if byte == 0x5C {
                guard let length = JSONString.escapeLength(base, at: at, end: end) else {
                    if at &+ 6 > end { break }
                    throw JSONError(offset: at, reason: "this is not a JSON escape; write a backslash as \\\\")
                }
                sawEscape = true
                at &+= length
            } else if byte < 0x20 {
                throw JSONError(
                    offset: at, reason: "a string holds a line break or control character; is a quote missing?")
            } else {
                isASCII = false
                while at < end && base[at] >= 0x80 { at &+= 1 }
            }
        }
        throw JSONError(offset: end, reason: "the text ends too early, inside a string")
    }

    private mutating func checkUTF8(from start: Int, to end: Int) throws(JSONError) {
        guard !text.slice(from: start, to: end).isUTF8 else { return }
        throw JSONError(offset: start, reason: "this string is not UTF-8; save the file as UTF-8")
    }

    private mutating func scanNumber(from start: Int) throws(JSONError) -> Int {
        var at = base[start] == 0x2D ? start &+ 1 : start
        at = at < end && base[at] == 0x30 ? at &+ 1 : try scanDigits(from: at)
        if at < end && base[at] == 0x2E { at = try scanDigits(from: at &+ 1) }
        if at < end && base[at] | 0x20 == 0x65 {
            at &+= 1
            at = try scanDigits(from: at < end && (base[at] == 0x2B || base[at] == 0x2D) ? at &+ 1 : at)
        }
        return at
    }

    private mutating func scanDigits(from start: Int) throws(JSONError) -> Int {
        var at = start
        while at < end && base[at] >= 0x30 && base[at] <= 0x39 { at &+= 1 }
        if at == start { throw unexpected(at, wanted: "a digit") }
        return at
    }

    private mutating func scanLiteral(from start: Int) throws(JSONError) -> Int {
        let word: StaticString = base[start] == 0x74 ? "true" : base[start] == 0x66 ? "false" : "null"
        let length = word.utf8CodeUnitCount
        if start &+ length > end || memcmp(base + start, word.utf8Start, length) != 0 {
            throw unexpected(start, wanted: "a value")
        }
        return start &+ length
    }

    private func unexpected(_ at: Int, wanted: String) -> JSONError {
        let reason: String
        if at == end {
            reason = "the text ends too early"
        } else if ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].contains(where: { text.hasPrefix($0, at: at) }) {
            reason = "found a merge marker; resolve the conflict first"
        } else if text.hasPrefix("//", at: at) || text.hasPrefix("/*", at: at) {
            reason = "found a comment, and JSON has none"
        } else if base[at].isOne(of: "}]"), text.slice(from: 0, to: at).trimmed.last == .comma {
            reason = "a comma stands before this '\(text.slice(at..<at + 1))', and JSON allows none there"
        } else if at < 2 && (base[at] == 0 || base[at] >= 0xFE) {
            reason = "the text is not UTF-8 (it may be UTF-16); save the file as UTF-8"
        } else {
            let found = text.slice(from: at, to: min(end, at + 4)).string.unicodeScalars.prefix(1)
            reason = "expected \(wanted), found '\(String(found).printable)'"
        }
        return JSONError(offset: at, reason: reason)
    }
}
