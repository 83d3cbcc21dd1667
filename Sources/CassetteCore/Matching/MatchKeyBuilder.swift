/// Reads a request into a `MatchKey`, as the rules and the known protocols say.
struct MatchKeyBuilder {
    private(set) var key: MatchKey = MatchKey()
    private let ignore: FieldSet
    private let redact: FieldSet
    private let unordered: FieldSet
    private let generated: FieldSet
    /// How many strings the value that is being read is inside of.
    private var stringDepth: Int = 0

    /// How many more steps the fields of the body's terms may have, in all. A term itself costs as much as `termWeight`
    /// steps. So about 100,000 values are held one by one, or fewer if they are deeply nested.
    private var room: Int = 550_000
    private var folded: FoldedTerms = FoldedTerms()

    private static let termWeight: Int = 3
    /// An ignored value is kept only so that the answer can echo it.
    private static let mostIgnoredValues: Int = 100_000
    /// The wire types that a number or a text has unless its term says otherwise.
    private static let usualWireTypes: [String] = ["varint", "length-delimited", "string"]

    init(_ request: HTTPRequest, rules: Rules) {
        let url = request.url
        let body = ParsedBody(of: rules.typed(request, of: request))
        ignore = FieldSet(rules.ignoredInMatching, for: request)
        redact = FieldSet(rules[.redact], for: request)
        unordered = FieldSet(rules[.unordered], for: request)
        generated = KnownFields.generated(in: request, body: body)
        key.clock = request.clock

        key.terms.append(MatchKey.Term(field: FieldPath(.request, .method), value: Bytes(request.method), literal: nil))
        add(FieldPath(.request, .origin), Bytes(url.isLoopback ? url.scheme + "://" + url.host : url.origin))
        FieldValue.forEachSegment(in: url.path, at: 0..<url.path.count, side: .request) { add($0.field, $0.value) }
        let isPresigned = url.signatureParameter != nil
        let pairs = url.queryPairs.filter { !isPresigned || !RequestFields.signingDates.contains($0.name.lowercased()) }
        add(
            BodyCursor(
                .object(pairs.map { ($0.name, .value($0.value, .form)) }), in: url.text, at: FieldPath(.request, .query)
            ))
        addHeaders(of: request, watch: FieldSet(rules[.watch], for: request))

        guard let content = body.contentCursor else { return }
        if request.headers.mediaType == "application/graphql", let document = GraphQLOperation.canonical(body.content) {
            add(body.root, document)
            return
        }
        add(content)
        if body.codec.hasFields, !ignore.covers(body.root) {
            addForm(body.codec.name, at: FieldPath(.request, .header, [.key("content-type")]))
        }
        key.terms += folded.terms
    }

    private var termCount: Int { key.terms.count + folded.count }

    private mutating func append(_ term: MatchKey.Term) {
        guard term.field.part == .body else { return key.terms.append(term) }
        guard room > 0 else { return folded.add(term) }
        room -= Self.termWeight + term.field.steps.count
        key.terms.append(term)
    }

    /// Equal values do not match in another format, another wire type or another order.
    private mutating func addForm(_ form: String, at field: FieldPath) {
        guard !ignore.covers(field) else { return }
        append(MatchKey.Term(field: field, value: Bytes(form), literal: nil, isSecondary: true))
    }

    /// - Parameter literal: How a number, a boolean or null was spelled.
    private mutating func add(_ field: FieldPath, _ value: Bytes, literal: Bytes? = nil) {
        func count(_ value: Bytes, literal: Bytes? = nil) {
            var term = MatchKey.Term(field: field, value: Placeholder.withoutClaims(value), literal: literal)
            if term.value.count != value.count { term.withClaims = value }
            append(term)
        }
        let text = literal ?? value
        let isIgnored = ignore.covers(field)
        if isIgnored || generated.covers(field) {
            let kind = isIgnored ? nil : KnownFields.kind(ofGenerated: field)
            if kind != nil || key.freeValues.count < Self.mostIgnoredValues {
                key.freeValues.append(MatchKey.FreeValue(field: field, value: text, kind: kind))
            }
            // An ignored field may also be absent, except for a segment of the path.
            if !isIgnored || field.part == .path { count("") }
        } else if case let ranges = ignore.ranges(in: text, of: field), !ranges.isEmpty {
            for part in ranges.map(text.slice) {
                let isTime = Timestamp.whole(part) != nil
                key.freeValues.append(MatchKey.FreeValue(field: field, value: part, kind: isTime ? nil : .madeUp))
            }
            count(ignore.masking(text, of: field), literal: literal)
        } else if field.steps.last == .key("query"), field.keys.count == 1,
            let document = GraphQLOperation.canonical(value)
        {
            count(document)
        } else if literal == nil, let document = document(in: value, at: field) {
            // The mark keeps a string that holds JSON from matching the same JSON outside a string.
            count("(a document in a string)")
            stringDepth += 1
            add(BodyCursor(document, in: value, at: field))
            stringDepth -= 1
        } else {
            count(value, literal: literal)
        }
    }

    /// A string that is secret as a whole is stored as one placeholder, so it is not read as a document.
    private func document(in value: Bytes, at field: FieldPath) -> BodyNode? {
        guard field.part == .body,
            let document = FieldValue(field, in: value, at: 0..<value.count).document(depth: stringDepth),
            !redact.covers(field), SecretNames.verdict(forName: field.name ?? "") == .plain
        else { return nil }
        return document
    }

    private mutating func addHeaders(of request: HTTPRequest, watch: FieldSet) {
        let counted = request.headers.all.filter {
            KnownFields.namesOperation($0)
                || !watch.isEmpty && watch.covers(FieldPath(.request, .header, [.key($0.name)]))
        }
        for name in Set(counted.map { $0.name.lowercased() }).sorted() where name != "soapaction" {
            let value = Bytes(request.headers.joined(name) ?? "")
            // A header such as WebDAV's Destination may name the base URL, whose port is new in each run.
            let local = HTTPURL(value).flatMap { $0.isLoopback ? Bytes("\($0.scheme)://\($0.host)\($0.target)") : nil }
            add(FieldPath(.request, .header, [.key(name)]), local ?? value)
        }
        // Clients differ on the quotes around the action, and on whether to send an empty one.
        if let action = request.headers.soapAction?.filter({ $0 != "\"" }), !action.isEmpty {
            add(FieldPath(.request, .header, [.key("soapaction")]), Bytes(action))
        }
    }

    private mutating func add(_ cursor: BodyCursor) {
        let field = cursor.field
        switch cursor.node {
        case .json(let json, _): add(json, at: field)
        case .value(let range, let spelling):
            let value = spelling.decode(cursor.text.slice(range))
            if spelling.isLiteral, let json = try? JSONValue(parsing: value) {
                add(json, at: field)
            } else {
                add(field, value)
            }
            if let type = spelling.wireType, !Self.usualWireTypes.contains(type) { addForm(type, at: field) }
        case .constant(let value): add(field, value)
        case .headers(let lines):
            for (header, _) in lines where KnownFields.namesOperation(header) {
                add(field.appending(.key("@" + header.name.lowercased())), Bytes(header.value))
            }
            // A part with no type is plain text.
            if let type = Headers(lines.map(\.header)).mediaType, type != "text/plain" {
                addForm(type, at: field.appending(.key("@content-type")))
            }
        case .embedded: if let inner = cursor.embedded { add(inner) }
        case .events(let events):
            // The name of an event counts, so it becomes a part of the field.
            addChildren(of: cursor.moved(to: .array(events.map { .object([$0]) }), at: field))
        case .object, .array: addChildren(of: cursor)
        case .container(let container): add(container, at: cursor)
        }
    }

    /// The order of an object's members counts only among those of one name.
    private mutating func addChildren(of cursor: BodyCursor) {
        for group in cursor.groups.sorted(by: { $0.name ?? "" < $1.name ?? "" }) {
            addEach(of: group.nodes, at: group.field, areNumbered: group.isNumbered) { builder, node, field in
                builder.add(cursor.moved(to: node, at: field))
            }
        }
    }

    /// A container with nothing in it that counts is a value itself.
    private mutating func add(_ container: BodyContainer, at cursor: BodyCursor) {
        let field = cursor.field(below: [])
        let countBefore = termCount
        if container.kind == .elements { addOrder(of: container, at: field) }
        addForms(of: container, at: cursor)
        addChildren(of: withoutImplicitChildren(container, at: cursor))
        guard termCount == countBefore, !ignore.covers(field) else { return }
        switch container.kind {
        case .elements: add(field, "")
        case .list: add(field, "[]", literal: "[]")
        case .map, .fields: add(field, "{}", literal: "{}")
        }
    }

    private mutating func addForms(of container: BodyContainer, at cursor: BodyCursor) {
        guard container.children.contains(where: { $0.form != nil }) else { return }
        for (steps, child) in zip(container.steps, container.children).sorted(by: { $0.1.name ?? "" < $1.1.name ?? "" })
        {
            if let form = child.form { addForm(form, at: cursor.field(below: steps)) }
        }
    }

    /// A default value that is written out matches its absence. A hidden number is stored as 0 too, and stays.
    private func withoutImplicitChildren(_ container: BodyContainer, at cursor: BodyCursor) -> BodyCursor {
        guard container.children.contains(where: \.isImplicit) else { return cursor }
        let stated = container.children.filter { child in
            let field = cursor.field(below: [.key(child.name ?? "")])
            return !child.isImplicit || redact.covers(field) || SecretNames.isSentPassword(field)
        }
        let trimmed = BodyContainer(kind: container.kind, children: stated, syntax: container.syntax)
        return cursor.moved(to: .container(trimmed), at: cursor.field)
    }

    /// The order of XML elements counts, unless an `unordered` rule names their parent.
    private mutating func addOrder(of container: BodyContainer, at field: FieldPath) {
        guard container.children.count > 1, !unordered.names(field) else { return }
        let names = container.children.map { $0.name ?? BodyOutline.ownValueKey }.filter {
            !$0.hasPrefix("@") && (ignore.isEmpty || !ignore.covers(field.appending(.key($0))))
        }
        guard names.contains(where: { $0 != names[0] }) else { return }
        addForm(names.joined(separator: ", "), at: field)
    }

    /// Most requests are JSON, so this reads it with no cursors.
    private mutating func add(_ value: JSONValue, at field: FieldPath) {
        let countBefore = termCount
        switch value.kind {
        case .string: return add(field, value.content)
        case .null, .boolean: return add(field, value.raw, literal: value.raw)
        case .number:
            // A redacted number is stored as 0.
            let isHidden =
                redact.covers(field) || SecretNames.isSentPassword(field)
                || PersonalData.isHiddenNumber(value.raw, in: field)
            return isHidden
                ? add(field, "0", literal: "0") : add(field, JSONNumber.canonical(value.raw), literal: value.raw)
        case .array: addEach(of: value.elements, at: field, areNumbered: true) { $0.add($1, at: $2) }
        case .object:
            for (name, child) in value.members.map({ (name: $0.name, value: $0.value) }).sorted(by: {
                $0.name < $1.name
            }) {
                add(child, at: field.appending(.key(name)))
            }
        }
        let empty: Bytes = value.kind == .array ? "[]" : "{}"
        if termCount == countBefore, !ignore.covers(field) { add(field, empty, literal: empty) }
    }

    /// Adds the elements of a list. Under an `unordered` rule they are sorted first, each by its own key.
    private mutating func addEach<Element>(
        of elements: [Element], at field: FieldPath, areNumbered: Bool,
        _ add: (inout MatchKeyBuilder, Element, FieldPath) -> Void
    ) {
        func place(_ index: Int) -> FieldPath { areNumbered ? field.appending(.index(index)) : field }
        guard elements.count > 1, unordered.names(field) else {
            for (index, element) in elements.enumerated() { add(&self, element, place(index)) }
            return
        }
        let keys = elements.map { element -> (order: Bytes, key: MatchKey) in
            var single = self
            single.key = MatchKey()
            single.room = .max
            add(&single, element, place(0))
            return (single.key.bytes(), single.key)
        }
        for (index, var element) in keys.sorted(by: { $0.order < $1.order }).map(\.key).enumerated() {
            for at in element.terms.indices where areNumbered {
                element.terms[at].field.steps[field.steps.count] = .index(index)
            }
            for at in element.freeValues.indices where areNumbered {
                element.freeValues[at].field.steps[field.steps.count] = .index(index)
            }
            for term in element.terms { append(term) }
            key.freeValues += element.freeValues
        }
    }
}
