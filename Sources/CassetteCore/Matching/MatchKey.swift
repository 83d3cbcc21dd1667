/// The parts of a request that count in matching, in a canonical order and spelling.
struct MatchKey {
    struct Term {
        let field: FieldPath
        let value: Bytes
        /// How a JSON number, literal or empty container was spelled. It is nil for text.
        let literal: Bytes?

        var shown: String {
            literal?.string ?? (value.isUTF8 ? JSONString.quote(value).string : value.sizeAndFingerprint)
        }
    }

    private(set) var all: [Term] = []
    private let ignore: FieldSet
    private let redact: FieldSet

    /// The parameters of a presigned URL that change each time it is signed.
    private static let signingDates: Set<String> = ["x-amz-date", "x-goog-date", "expires", "se", "st", "skt", "ske"]

    init(_ request: HTTPRequest, rules: Rules) {
        ignore = FieldSet(rules[.ignore], for: request)
        redact = FieldSet(rules[.redact], for: request)
        let url = request.url
        add(FieldPath(.request, .method), Bytes(request.method))
        add(FieldPath(.request, .origin), Bytes(url.isLoopback ? url.scheme + "://" + url.host : url.origin))
        FieldValue.forEachSegment(in: url.path, at: 0..<url.path.count, side: .request) { leaf in
            // An ignored segment adds an empty term, so that a path without that segment does not match.
            all.append(
                Term(
                    field: leaf.field,
                    value: ignore.covers(leaf.field) ? "" : Placeholder.withoutClaims(leaf.value),
                    literal: nil))
        }
        let isPresigned = url.signatureParameter != nil
        let pairs = url.queryPairs.filter { !isPresigned || !Self.signingDates.contains($0.name.lowercased()) }
        add(.object(pairs.map { ($0.name, .value($0.value, .form)) }), in: url.text, at: FieldPath(.request, .query))
        addHeaders(of: request, watch: FieldSet(rules[.watch], for: request))
        addBody(of: request)
    }

    /// Whether only the method and the URL of the request count in matching.
    static func isBare(_ request: HTTPRequest, rules: Rules) -> Bool {
        rules[.watch].isEmpty && request.body.isEmpty && request.headers["Range"] == nil
    }

    /// The fields whose values hold a placeholder.
    var placeholderFields: Set<FieldPath> {
        Set(all.lazy.filter { Placeholder.occurs(in: $0.value) }.map(\.field))
    }

    /// Returns bytes that are equal for two requests exactly when they match, apart from the values of the masked
    /// fields.
    ///
    /// Negative numbers mark a key's length and the end of a field, so that they cannot be confused with an index.
    func key(masking masked: Set<FieldPath> = []) -> Bytes {
        var key: [UInt8] = []
        key.reserveCapacity(256)
        func append(_ number: Int) { withUnsafeBytes(of: number) { key.append(contentsOf: $0) } }
        for term in all {
            key.append(text: term.field.part.rawValue)
            for step in term.field.steps {
                if case .key(let name) = step {
                    append(-2 - name.utf8.count)
                    key.append(text: name)
                } else if case .index(let index) = step {
                    append(index)
                }
            }
            append(-1)
            guard masked.isEmpty || !masked.contains(term.field) else { continue }
            append(term.value.count * 2 + (term.literal == nil ? 0 : 1))
            key.append(term.value)
        }
        return Bytes(key)
    }

    func values(of fields: Set<FieldPath>) -> [Bytes] {
        fields.isEmpty ? [] : all.filter { fields.contains($0.field) }.map(\.value)
    }

    /// Returns the reasons why `incoming` does not match this recording. There are none if it matches.
    func differences(to incoming: MatchKey, plainValues: Bool = true) -> [Difference] {
        var others = Dictionary(grouping: incoming.all, by: \.field).mapValues { $0[...] }
        var found: [Difference] = []
        for term in all {
            guard let other = others[term.field]?.popFirst() else {
                found.append(Difference(term.field, .removed, old: term.shown))
                continue
            }
            let isSameKind = (term.literal == nil) == (other.literal == nil) || Placeholder.occurs(in: term.value)
            if !isSameKind || !Placeholder.accepts(term.value, other.value, plainValues: plainValues) {
                found.append(Difference(term.field, .changed, old: term.shown, new: other.shown))
            }
        }
        for term in incoming.all {
            if let extra = others[term.field]?.popFirst() {
                found.append(Difference(term.field, .added, new: extra.shown))
            }
        }
        return found
    }

    private mutating func add(_ field: FieldPath, _ value: Bytes, literal: Bytes? = nil) {
        guard !ignore.covers(field) else { return }
        all.append(Term(field: field, value: Placeholder.withoutClaims(value), literal: literal))
    }

    private mutating func addHeaders(of request: HTTPRequest, watch: FieldSet) {
        let counted = request.headers.all.filter {
            $0.isNamed("Range") || !watch.isEmpty && watch.covers(FieldPath(.request, .header, [.key($0.name)]))
        }
        for name in Set(counted.map { $0.name.lowercased() }).sorted() {
            add(FieldPath(.request, .header, [.key(name)]), Bytes(request.headers.joined(name) ?? ""))
        }
    }

    private mutating func addBody(of request: HTTPRequest) {
        let body = ParsedBody(request.body.bytes, headers: request.headers, side: .request)
        guard let tree = body.tree else { return }
        add(tree, in: body.bytes, at: body.root)
        // The tree of XML leaves out markup such as empty elements, so the text between the values is matched too.
        if case .object = tree, !body.codec.hasFields {
            add(body.root, body.bytes.applying(body.splices { $0.splice("") }))
        }
    }

    /// The order of an object's members counts only among those of one name.
    private mutating func add(_ node: BodyNode, in text: Bytes, at field: FieldPath) {
        switch node {
        case .value(let range, let spelling): add(field, spelling.decode(text.slice(range)))
        case .object(let members):
            for (name, child) in members.sorted(by: { $0.name ?? "" < $1.name ?? "" }) {
                add(child, in: text, at: name.map { field.appending(.key($0)) } ?? field)
            }
        case .array(let elements):
            for (index, child) in elements.enumerated() { add(child, in: text, at: field.appending(.index(index))) }
        case .events(let events): add(.array(events.map { .object([$0]) }), in: text, at: field)
        case .embedded(let range, let spelling, let inner):
            add(inner, in: spelling.decode(text.slice(range)), at: field)
        case .json(let json, _):
            var field = field
            add(json, at: &field)
        }
    }

    private mutating func add(_ value: JSONValue, at field: inout FieldPath) {
        switch value.kind {
        case .string: add(field, value.content)
        case .null, .boolean: add(field, value.raw, literal: value.raw)
        case .number:
            // A redacted number is stored as 0, so any number in that field has to match 0.
            add(field, redact.covers(field) ? "0" : JSONNumber.canonical(value.raw), literal: value.raw)
        case .array, .object:
            let members = value.members.map { (name: $0.name, value: $0.value) }.sorted { $0.name < $1.name }
            let children =
                members.map { (FieldPath.Step.key($0.name), $0.value) }
                + value.elements.enumerated().map { (.index($0), $1) }
            let countBefore = all.count
            for (step, child) in children {
                field.steps.append(step)
                add(child, at: &field)
                field.steps.removeLast()
            }
            let empty: Bytes = value.kind == .array ? "[]" : "{}"
            if all.count == countBefore { add(field, empty, literal: empty) }
        }
    }
}

extension HTTPURL {
    /// The signature of a presigned URL.
    var signatureParameter: Bytes? {
        guard let query, query.find("ig") != nil else { return nil }
        let item = query.formItems.last { $0.name.lowercased() == "sig" || $0.name.lowercased().hasSuffix("signature") }
        return item?.encodedValue.percentDecoded(plusIsSpace: true)
    }
}

extension Bytes {
    /// How bytes that are not text are shown.
    package var sizeAndFingerprint: String { "\(counted(count, "byte")) (\(fingerprint.suffix(8)))" }
}
