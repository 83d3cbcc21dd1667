/// Reads a request into a `MatchKey`, as the rules and the known protocols say.
struct MatchKeyBuilder {
    private(set) var key: MatchKey = MatchKey()
    private let ignore: FieldSet
    private let redact: FieldSet
    private let unordered: FieldSet
    private let generated: FieldSet
    /// How many strings the value that is being read is inside of.
    private var stringDepth: Int = 0

    /// The wire types that a number or a text has unless its term says otherwise.
    private static let usualWireTypes: [String] = ["varint", "length-delimited", "string"]

    init(_ request: HTTPRequest, rules: Rules) {
        let url = request.url
        let body = ParsedBody(of: rules.typed(request, of: request))
        ignore = FieldSet(rules[.ignore] + rules[.drop], for: request)
        redact = FieldSet(rules[.redact], for: request)
        unordered = FieldSet(rules[.unordered], for: request)
        generated = KnownFields.generated(in: request, body: body)

        key.terms.append(MatchKey.Term(field: FieldPath(.request, .method), value: Bytes(request.method), literal: nil))
        add(FieldPath(.request, .origin), Bytes(url.isLoopback ? url.scheme + "://" + url.host : url.origin))
        FieldValue.forEachSegment(in: url.path, at: 0..<url.path.count, side: .request) { add($0.field, $0.value) }
        let isPresigned = url.signatureParameter != nil
        let pairs = url.queryPairs.filter { !isPresigned || !KnownFields.signingDates.contains($0.name.lowercased()) }
        add(.object(pairs.map { ($0.name, .value($0.value, .form)) }), in: url.text, at: FieldPath(.request, .query))
        addHeaders(of: request, watch: FieldSet(rules[.watch], for: request))

        guard let tree = body.contentTree else { return }
        if request.headers.mediaType == "application/graphql", let document = GraphQLOperation.canonical(body.content) {
            add(body.root, document)
            return
        }
        add(tree, in: body.content, at: body.root)
        if body.codec.hasFields, !ignore.covers(body.root) {
            addForm(body.codec.name, at: FieldPath(.request, .header, [.key("content-type")]))
        }
    }

    /// Equal values do not match in another format, another wire type or another order.
    private mutating func addForm(_ form: String, at field: FieldPath) {
        guard !ignore.covers(field) else { return }
        key.terms.append(MatchKey.Term(field: field, value: Bytes(form), literal: nil, isSecondary: true))
    }

    /// - Parameter literal: How a number, a boolean or null was spelled.
    private mutating func add(_ field: FieldPath, _ value: Bytes, literal: Bytes? = nil) {
        func count(_ value: Bytes, literal: Bytes? = nil) {
            key.terms.append(MatchKey.Term(field: field, value: Placeholder.withoutClaims(value), literal: literal))
        }
        let text = literal ?? value
        let isIgnored = ignore.covers(field)
        if isIgnored || generated.covers(field) {
            key.freeValues.append(MatchKey.FreeValue(field: field, value: text))
            // An ignored field may also be absent, except for a segment of the path.
            if !isIgnored || field.part == .path { count("") }
        } else if case let ranges = ignore.ranges(in: text, of: field), !ranges.isEmpty {
            key.freeValues += ranges.map { MatchKey.FreeValue(field: field, value: text.slice($0)) }
            count(ignore.masking(text, of: field), literal: literal)
        } else if field.steps.last == .key("query"), field.keys.count == 1,
            let document = GraphQLOperation.canonical(value)
        {
            count(document)
        } else if literal == nil, let document = document(in: value, at: field) {
            // The mark keeps a string that holds JSON from matching the same JSON outside a string.
            count("(a document in a string)")
            stringDepth += 1
            add(document, in: value, at: field)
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

    /// The order of an object's members counts only among those of one name.
    private mutating func add(_ node: BodyNode, in text: Bytes, at field: FieldPath) {
        switch node {
        case .value(let range, let spelling):
            let value = spelling.decode(text.slice(range))
            if spelling.isLiteral, let json = try? JSONValue(parsing: value) {
                add(json, at: field)
            } else {
                add(field, value)
            }
            if let type = spelling.wireType, !Self.usualWireTypes.contains(type) { addForm(type, at: field) }
        case .constant(let value): add(field, value)
        case .container(let container): add(container, in: text, at: field)
        case .headers(let lines):
            for (header, _) in lines where KnownFields.namesOperation(header) {
                add(field.appending(.key("@" + header.name.lowercased())), Bytes(header.value))
            }
        case .object(let members):
            for (name, group) in Dictionary(grouping: members, by: \.name).sorted(by: { $0.key ?? "" < $1.key ?? "" }) {
                let inner = name.map { field.appending(.key($0)) } ?? field
                addEach(of: group, at: inner, areNumbered: false) { $0.add($1.node, in: text, at: $2) }
            }
        case .array(let elements): addEach(of: elements, at: field, areNumbered: true) { $0.add($1, in: text, at: $2) }
        case .events(let events): add(.array(events.map { .object([$0]) }), in: text, at: field)
        case .embedded(let range, let spelling, let inner):
            add(inner, in: spelling.decode(text.slice(range)), at: field)
        case .json(let json, _): add(json, at: field)
        }
    }

    private mutating func add(_ container: BodyContainer, in text: Bytes, at outer: FieldPath) {
        var field = outer
        field.hasImplicitLists = outer.hasImplicitLists || container.kind.hasImplicitLists
        let countBefore = key.terms.count
        if container.kind == .elements { addOrder(of: container, at: field) }
        if container.kind == .list {
            addEach(of: container.children, at: field, areNumbered: true) { $0.add($1.node, in: text, at: $2) }
        } else {
            for (name, group) in Dictionary(grouping: container.children, by: \.name).sorted(by: {
                $0.key ?? "" < $1.key ?? ""
            }) {
                let inner = name.map { field.appending(.key($0)) } ?? field
                addEach(of: group, at: inner, areNumbered: group.count > 1) { $0.add($1.node, in: text, at: $2) }
            }
        }
        guard key.terms.count == countBefore, !ignore.covers(field) else { return }
        let empty: Bytes? = container.kind == .elements ? nil : container.kind == .list ? "[]" : "{}"
        add(field, empty ?? "", literal: empty)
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

    private mutating func add(_ value: JSONValue, at field: FieldPath) {
        let countBefore = key.terms.count
        switch value.kind {
        case .string: return add(field, value.content)
        case .null, .boolean: return add(field, value.raw, literal: value.raw)
        case .number:
            // A redacted number is stored as 0.
            return redact.covers(field) || SecretNames.isSentPassword(field)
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
        if key.terms.count == countBefore, !ignore.covers(field) { add(field, empty, literal: empty) }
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
            key.terms += element.terms
            key.freeValues += element.freeValues
        }
    }
}
