/// Replaces some values by others wherever they stand in a message, each spelled as its place needs.
struct Substitution {
    struct Entry {
        let source: LinkableValue
        let replacement: Bytes
        /// The route of the request that the link came from, if it came from one.
        var route: Route?
        /// A client may send one time in several requests by chance, so a time is no handle on an earlier request.
        var isTime: Bool = false
    }

    private var entries: [Bytes: [Entry]] = [:]
    /// The long values, which are also found inside other text.
    private var longValues: PatternSet<Bytes> = PatternSet()
    /// False while each value would be spelled the same in any place, so that one scan can rule a message out.
    private var needsParsing: Bool = false
    /// JSON-RPC ids, as JSON text. They are short, so they are replaced only where the protocol puts them.
    var jsonRPCIDs: [Bytes: Bytes] = [:]

    var isEmpty: Bool { entries.isEmpty && jsonRPCIDs.isEmpty }
    var hasEntries: Bool { !entries.isEmpty }
    var count: Int { entries.count + jsonRPCIDs.count }
    var all: [Entry] { entries.values.flatMap { $0 } }

    /// A later entry for the same value replaces an earlier one. So a value that stands for itself ends its link.
    mutating func add(_ entry: Entry) {
        let value = entry.source.value
        guard value != entry.replacement || entries[value] != nil else { return }
        entries[value, default: []].removeAll { $0.source.idKinds == entry.source.idKinds }
        entries[value, default: []].append(entry)
        longValues[value] = value
        if value.count < Words.shortestDistinctive || !value.allSatisfy(\.isWord) { needsParsing = true }
    }

    func entries(for value: Bytes) -> [Entry] { entries[value] ?? [] }

    /// The message with the replacements, or nil if it needs none.
    /// - Parameter accepts: Is shown each entry that fits, and says whether to use it.
    func applying<Message: HTTPMessage>(
        to message: Message, url: HTTPURL, where accepts: (Entry) -> Bool = { _ in true }
    ) -> Message? {
        let withIDs = replacingJSONRPCIDs(in: message)
        let hasMatch =
            needsParsing || message.containsText { !longValues.matches(in: $0).isEmpty || Placeholder.occurs(in: $0) }
        guard !entries.isEmpty, hasMatch else { return withIDs }
        let isHTML = message.headers.mediaType?.includes("html") == true
        return LinkableValue.rewriting(withIDs ?? message, url: url) { found in
            // Every object has an `id`, so that name alone does not make two short values the same thing.
            let entry = entries(for: found.value).last {
                found.value.count >= Words.shortestDistinctive
                    || !$0.source.idKinds.intersection(found.idKinds).subtracting(["id"]).isEmpty
            }
            return entry.flatMap { accepts($0) ? $0.replacement : nil }
        } inText: { leaf in
            splices(in: leaf.value, isMarkup: isHTML && leaf.field.part == .body, accepts: accepts)
                + splicesInClaims(of: leaf.value, accepts: accepts)
        } ?? withIDs
    }

    private func splices(in text: Bytes, isMarkup: Bool, accepts: (Entry) -> Bool) -> [Splice] {
        longValues.wholeMatches(in: text).compactMap { range, value in
            guard let entry = entries(for: value).last, accepts(entry) else { return nil }
            let isInURL = text.slice(0..<range.lowerBound).suffix(2000).reversed().prefix {
                !$0.isSpace && !$0.isOne(of: "\"'<>")
            }.contains(.slash)
            let new = isInURL && value.allSatisfy(\.isWord) ? entry.replacement.percentEncoded() : entry.replacement
            return Splice(range, with: isMarkup ? Spelling.xml.encode(new, value) : new)
        }
    }

    /// An OpenID provider echoes the client's nonce inside its token.
    private func splicesInClaims(of text: Bytes, accepts: (Entry) -> Bool) -> [Splice] {
        Placeholder.all(in: text).compactMap { token in
            guard let range = token.claimsRange, let claims = text.slice(range).base64Decoded else { return nil }
            let edits = ParsedBody(claims, headers: Headers(), side: .response).splices { leaf in
                guard leaf.value.count >= Words.shortestDistinctive || leaf.field.name == "nonce",
                    let entry = entries(for: leaf.value).last,
                    !entry.isTime, accepts(entry)
                else { return nil }
                return leaf.splice(entry.replacement)
            }
            return edits.isEmpty ? nil : Splice(range, with: claims.applying(edits).base64URLEncoded)
        }
    }

    private func replacingJSONRPCIDs<Message: HTTPMessage>(in message: Message) -> Message? {
        guard !jsonRPCIDs.isEmpty else { return nil }
        return message.rewriting { place, text in
            guard case .body = place, text.find("\"jsonrpc\"") != nil else { return [] }
            return ParsedBody(text, headers: message.headers, side: Message.side).jsonRPCSplices { part in
                // The ids of the client are in its own calls, and in the server's answers to them.
                let isClients = (part["method"] != nil) == (Message.side == .request)
                let ids = [
                    isClients ? part["id"] : nil, part["params"]?["progressToken"],
                    part["params"]?["_meta"]?["progressToken"],
                ]
                return ids.compactMap { id in id.flatMap { id in jsonRPCIDs[id.raw].map { Splice(id.range, with: $0) } }
                }
            }
        }
    }
}

extension ParsedBody {
    /// The splices on the body for the edits that `change` makes to each JSON-RPC message, in events too.
    fileprivate func jsonRPCSplices(_ change: (JSONValue) -> [Splice]) -> [Splice] {
        func splices(of node: BodyNode, in text: Bytes) -> [Splice] {
            switch node {
            case .json(let json, let offset):
                return json.jsonRPCMessages.flatMap(change).map { $0.shifted(by: offset) }
            case .events(let events): return events.flatMap { splices(of: $0.node, in: text) }
            case .embedded(let range, let spelling, let inner):
                let outer = FieldValue(root, in: text, at: range, spelling: spelling)
                let edits = splices(of: inner, in: outer.value)
                return edits.isEmpty ? [] : [outer.splice(outer.value.applying(edits))]
            case .value, .constant, .object, .array, .container, .headers: return []
            }
        }
        return tree.map { splices(of: $0, in: bytes) } ?? []
    }
}
