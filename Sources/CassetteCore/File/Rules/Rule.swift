/// One rule, such as `ignore` with the text `GET /users/* request.path[1]`.
package struct Rule: Hashable, Sendable, CustomStringConvertible {
    package let kind: RuleKind
    /// The requests that the rule applies to. Without a pattern it applies to all of them.
    package private(set) var pattern: RequestPattern?
    package private(set) var field: FieldPath?
    /// The parts of the field's value that the rule is about. Without one it is about the whole value.
    package private(set) var part: ValuePattern?
    package private(set) var choice: String?
    var descriptor: DescriptorReference?

    package init(_ kind: RuleKind, _ field: FieldPath, part: ValuePattern? = nil, where pattern: RequestPattern? = nil)
    {
        self.kind = kind
        self.field = field
        self.part = part
        self.pattern = pattern
    }

    package init(_ kind: RuleKind, parsing text: String) throws {
        self.kind = kind
        switch kind.syntax {
        case .field: try parseField(text)
        case .fieldOrPart: try parseFieldOrPart(text)
        case .requestPattern: pattern = try RequestPattern(parsing: text)
        case .descriptorSet: try parseDescriptorSet(text)
        case .header:
            guard !text.isToken || text.includes(".") else {
                let fields = "request.header.\(text) or response.header.\(text)"
                throw CassetteError(.badInput, "\(kind.key) needs to know the side: write \(fields)")
            }
            try parseField(text)
            if let field, field.part != .header {
                throw CassetteError(
                    .badInput, "\(kind.key) takes a header, as in request.header.X-Tenant, not \(field)")
            }
        case .choice(let words):
            choice = words.first(where: text.trimmed.equalsIgnoringCase)
            guard choice != nil else {
                let list = words.dropLast().joined(separator: ", ") + " or " + words.suffix(1).joined()
                throw CassetteError(.badInput, "\(kind.key) is \(list), not '\(text.printable)'")
            }
        }
    }

    /// It lets a client send other headers than the recorded ones. Those that name the operation still count, and all
    /// still choose among recordings that are otherwise equal.
    package static let excusingHeaders: Rule = Rule(.ignore, FieldPath(.request, .header, [.anyKey]))

    var excusesHeaders: Bool { kind === RuleKind.ignore && field == Self.excusingHeaders.field && part == nil }

    /// The text of the rule as a file holds it.
    package var description: String {
        [pattern?.description, field?.description, part.map { "~ \($0)" }, choice, descriptor?.description].compactMap {
            $0
        }.joined(
            separator: " ")
    }

    package func applies(to request: HTTPRequest) -> Bool { pattern?.matches(request) ?? true }

    /// A path may hold spaces, so a request pattern before it is told by its method.
    private mutating func parseDescriptorSet(_ text: String) throws {
        let words = text.split(separator: " ", maxSplits: 2).map(String.init)
        let hasPattern = words.count == 3 && RequestPattern.methods.contains(words[0])
        pattern = hasPattern ? try RequestPattern(parsing: words[0] + " " + words[1]) : nil
        descriptor = try DescriptorReference(parsing: hasPattern ? words[2] : text)
    }

    private mutating func parseFieldOrPart(_ text: String) throws {
        let bytes = Bytes(text)
        // A path or a quoted key may hold a tilde too, but there no kind follows it.
        var from = 0
        while let tilde = bytes.find("~", from: from) {
            from = tilde + 1
            let name = bytes.slice(0..<tilde).trimmed.string
            let side = FieldPath.Side.allCases.first { name == $0.rawValue || name.hasSuffix(" " + $0.rawValue) }
            if let side {
                field = FieldPath(side, .all)
                let requests = String(name.dropLast(side.rawValue.count)).trimmed
                pattern = requests.isEmpty ? nil : try RequestPattern(parsing: requests)
            } else if (try? parseField(name)) == nil {
                continue
            }
            part = try ValuePattern.parse(bytes.slice(from: from).trimmed.string)
            return
        }
        try parseField(text)
    }

    /// Reads a field, and the request pattern that may stand before it.
    private mutating func parseField(_ text: String) throws {
        let bytes = Bytes(text).trimmed
        let folded = Bytes([.space] + bytes.map { $0.isSpace ? .space : $0.lowercased })
        let start = [folded.find(" request."), folded.find(" response.")].compactMap { $0 }.min() ?? 0
        field = try FieldPath(parsing: bytes.slice(from: start).string)
        pattern = start == 0 ? nil : try RequestPattern(parsing: bytes.slice(0..<start).string)
    }
}
