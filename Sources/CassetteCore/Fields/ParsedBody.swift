/// What a body holds, told from its bytes first, since content types are so often wrong or missing.
enum ParsedBody {
    case empty, form, xml, text, binary
    case json(JSONValue)
    case multipart([MultipartPart])
    case events([StreamEvent])

    init(_ bytes: Bytes, headers: Headers) {
        guard !bytes.isEmpty else {
            self = .empty
            return
        }
        let type = headers.mediaType
        if headers["Content-Encoding"] != nil, bytes.find(0) != nil {
            self = .binary
        } else if headers.isStream {
            self = .events(StreamEvent.all(in: bytes, headers: headers))
        } else if let json = JSONValue(container: bytes)
            ?? (type?.hasSuffix("json") == true ? try? JSONValue(parsing: bytes) : nil)
        {
            self = .json(json)
        } else if let parts = MultipartPart.all(in: bytes) {
            self = .multipart(parts)
        } else if bytes.find(0) != nil {
            self = .binary
        } else if bytes.hasPrefix("<?xml") || bytes.trimmed.hasPrefix("<") && type?.includes("html") != true {
            self = .xml
        } else {
            self = Self.isForm(bytes, type: type) ? .form : .text
        }
    }

    /// The word for it in a report.
    var name: String {
        switch self {
        case .empty: "no body"
        case .form: "a form"
        case .xml, .text: "text"
        case .binary: "bytes"
        case .json: "JSON"
        case .multipart: "multipart"
        case .events: "a stream"
        }
    }

    private static func isForm(_ bytes: Bytes, type: String?) -> Bool {
        guard bytes.find(.equals) != nil, bytes.isUTF8 else { return false }
        if type == "application/x-www-form-urlencoded" { return true }
        let nameEnd = bytes.skip(from: 0) { $0.isWord || $0.isOne(of: ".%[]") }
        return type == nil && bytes.hasPrefix("=", at: nameEnd) && !bytes.contains(where: \.isSpace)
    }

    /// Visits each value. Text and bytes with no structure are one value.
    func forEachFieldValue(
        in bytes: Bytes, side: FieldPath.Side, withLiterals: Bool = true, _ visit: (FieldValue) -> Void
    ) {
        var field = FieldPath(side, .body)
        switch self {
        case .empty: break
        case .text, .binary: visit(FieldValue(field, in: bytes, at: 0..<bytes.count))
        case .form: Self.forEachPair(in: bytes, at: 0..<bytes.count, under: field, visit)
        case .xml: XMLScanner.forEach(in: bytes, under: field, visit)
        case .json(let json):
            Self.forEachLeaf(of: json, in: bytes, offset: 0, field: &field, withLiterals: withLiterals, visit)
        case .multipart(let parts):
            for part in parts {
                Self.forEachValue(in: bytes, at: part.range, field: field.appending(.key(part.name)), visit)
            }
        case .events(let events):
            for (index, event) in events.enumerated() {
                for range in event.dataRanges {
                    Self.forEachValue(in: bytes, at: range, field: FieldPath(side, .events, [.index(index)]), visit)
                }
            }
        }
    }

    /// The pairs of a query or a form.
    static func forEachPair(
        in text: Bytes, at range: Range<Int>, under parent: FieldPath, _ visit: (FieldValue) -> Void
    ) {
        for pair in text.slice(range).ranges(separatedBy: .ampersand) where !pair.isEmpty {
            let pair = pair.shifted(by: range.lowerBound)
            let nameEnd = text.slice(pair).find(.equals).map { $0 + pair.lowerBound } ?? pair.upperBound
            let name = text.slice(pair.lowerBound..<nameEnd).percentDecoded(plusIsSpace: true).string
            let value = min(nameEnd + 1, pair.upperBound)..<pair.upperBound
            visit(FieldValue(parent.appending(.key(name)), in: text, at: value, spelling: .form))
        }
    }

    private static func forEachValue(
        in text: Bytes, at range: Range<Int>, field: FieldPath, _ visit: (FieldValue) -> Void
    ) {
        guard let json = JSONValue(container: text.slice(range)) else {
            return visit(FieldValue(field, in: text, at: range))
        }
        var field = field
        forEachLeaf(of: json, in: text, offset: range.lowerBound, field: &field, withLiterals: true, visit)
    }

    private static func forEachLeaf(
        of value: JSONValue, in text: Bytes, offset: Int, field: inout FieldPath, withLiterals: Bool,
        _ visit: (FieldValue) -> Void
    ) {
        func descend(_ step: @autoclosure () -> FieldPath.Step, to child: JSONValue) {
            guard withLiterals || child.kind == .string || child.isContainer else { return }
            field.steps.append(step())
            forEachLeaf(of: child, in: text, offset: offset, field: &field, withLiterals: withLiterals, visit)
            field.steps.removeLast()
        }
        if value.kind == .object {
            value.forEachMember { descend(.key($0.name), to: $0.value) }
        } else if value.kind == .array {
            value.forEachElement { descend(.index($0), to: $1) }
        } else {
            let spelling: FieldValue.Spelling = value.kind == .string ? .jsonString : .jsonLiteral
            visit(FieldValue(field, in: text, at: value.range.shifted(by: offset), spelling: spelling))
        }
    }
}
