/// Finds what is hidden with no proof: values in doubt, and personal data.
extension SecretFinder {

    /// Base64 and escapes are undone this many times over.
    private static let deepestUnwrapping: Int = 2
    /// A longer run of base64 is a file, and is not opened.
    private static let longestWrapped: Int = 1 << 20
    /// Each kind of escape, and how it spells a quote.
    private static let escapedQuotes: [(DecodedLayer.Escape, Bytes)] = [
        (.backslash, "\\\""), (.percent, "%22"), (.characterReference, "&quot;"),
    ]

    func guess(at leaf: FieldValue, context: Context) {
        let value = leaf.value
        guard !value.isEmpty, leaf.field.part != .cookie else { return }
        let name = Self.name(of: leaf) ?? leaf.field.part.rawValue
        if context.route.isStore, leaf.isStoredContent {
            return add(value, named: name, in: leaf.field, because: .stored)
        }
        if context.route.isLogin, leaf.isNameless, !leaf.spelling.holdsUnknownBytes,
            leaf.field.side == .request || name.utf8.allSatisfy(\.isDigit) || Words.looksGenerated(value)
        {
            return add(value, named: "LOGIN", in: leaf.field, because: .login)
        }
        searchKeys(of: leaf.field)
        if !leaf.spelling.holdsUnknownBytes { searchForContacts(in: leaf, name: name) }
        guard value.count >= Doubt.shortestAccused else { return }
        let hint = hint(for: leaf, name: name, context: context)
        let whole = leaf.field.steps.isEmpty ? value.trimmed : value
        let isWord = whole.skip(from: 0, while: \.isInToken) == whole.count
        // A client sends the same headers to every route, so the route says nothing about them.
        let route = leaf.field.part == .header && leaf.field.side == .request ? RouteHints() : context.route
        if isWord, hint == .identifier || leaf.field.part == .path {
            if whole.count >= Words.shortestKey, Words.hasRandomPart(whole) {
                found.append(.publicValue(whole, isID: leaf.field.part != .path))
            }
        } else if isWord, var cause = Doubt.cause(for: whole, named: hint, route: route) {
            // Base64 of readable text is judged by that text.
            guard hint.accuses || !unwrap(leaf, name: name, context: context) else { return }
            // Such a header names the request. If the client sends it back, it is judged there.
            if cause == .random, leaf.field.part == .header, leaf.field.side == .response { cause = .field }
            return add(whole, named: name, in: leaf.field, because: cause)
        }
        if hint == .identifier || hint == .isPublic || !unwrap(leaf, name: name, context: context) {
            searchText(of: leaf, name: name, hint: hint, context: context)
        }
    }

    private func hint(for leaf: FieldValue, name: String, context: Context) -> NameHint {
        if leaf.field.part == .header {
            if let known = headerHints[leaf.field] { return known }
            let made = NameHint(header: name, side: leaf.field.side)
            if headerHints.count < Self.rememberedNames { headerHints[leaf.field] = made }
            return made
        }
        if leaf.field.steps.isEmpty, context.route.givesDigest { return .hash }
        return hints(for: name).hint
    }

    /// Searches the keys on the way to a value, since a map may have tokens or addresses for keys.
    private func searchKeys(of field: FieldPath) {
        var parent = ""
        for (depth, step) in field.steps.enumerated() {
            guard case .key(let name) = step else { continue }
            defer { parent = name }
            guard name.utf8.count >= TokensInText.shortestToken || name.includes(byte: UInt8(ascii: "@")) else {
                continue
            }
            let key = Bytes(name)
            let object = FieldPath(field.side, field.part, Array(field.steps[..<depth]))
            searchForContacts(in: FieldValue(object, in: key, at: 0..<key.count), name: "")
            if DoubtWords.issuingRoutes.ends(parent),
                Doubt.cause(for: key, named: .secretID, route: RouteHints()) != nil
            {
                add(key, named: parent, in: object, because: .name)
            }
        }
    }

    /// It must follow the search of the request, since a request that has a credential needs none in its path.
    func searchPath(of url: HTTPURL, context: Context) {
        guard !context.rules.keep.covers(FieldPath(.request, .path)) else { return }
        var accused = TokensInLink.accused(inPath: url.path)
        if let key = TokensInLink.keyAfterVersion(inPath: url.path), !found.contains(where: \.isWholeSecret) {
            accused.append((key, "KEY"))
        }
        guard !accused.isEmpty else { return }
        FieldValue.forEachSegment(in: url.path, at: 0..<url.path.count, side: .request) { segment in
            guard let (value, name) = accused.first(where: { $0.value == segment.raw }),
                !context.rules.keep.covers(segment.field)
            else { return }
            add(value, named: name, in: segment.field, because: .name)
        }
    }

    /// Searches the text that the pieces of a stream add up to.
    func search(_ joined: JoinedEvents, context: Context) {
        let text = joined.text
        let countBefore = found.count
        let leaf = FieldValue(joined.field, in: text, at: 0..<text.count)
        search(inside: leaf, context: context)
        let inText = found[countBefore...].compactMap { finding -> Finding? in
            switch finding {
            case .secret(let value, let name, _, _): .acrossEvents(value, name: name, field: joined.field)
            case .wholeValue(let leaf, let name, _, _, isDoubtful: false):
                .acrossEvents(leaf.value, name: name, field: joined.field)
            default: nil
            }
        }
        found.replaceSubrange(countBefore..., with: inText)
        // Values that are whole in each event run into each other, and prose has spaces.
        guard text.contains(.space) || text.hasPrefix("{") else { return }
        searchForContacts(in: leaf, name: "")
        for (value, name) in TokensInText.accused(in: text, isBinary: false) {
            add(value, named: name, in: joined.field, because: .name)
        }
    }

    func searchForIdentifyingNumber(_ leaf: FieldValue, neighbours: inout Neighbours) {
        guard leaf.raw.count >= 3, leaf.field.part != .cookie, !leaf.spelling.holdsUnknownBytes else { return }
        let value = leaf.value
        let name = Self.name(of: leaf) ?? ""
        let kind = hints(for: name).personal
        if kind == .cardCode, PersonalData.isCardCode(value) {
            neighbours.cardCodes.append(leaf)
        } else if PersonalData.isTestCard(value) {
            neighbours.hasTestCard = true
        } else if PersonalData.isNumber(value, in: leaf.field, named: kind) {
            found.append(.local(leaf, name: name, reason: .identifying, isDoubtful: false))
        } else if !leaf.isLiteral, value.count > Words.shortestDistinctive {
            for (number, name) in PersonalData.numbers(in: value) {
                found.append(.secret(number, name: name, field: leaf.field, reason: .identifying))
            }
        }
    }

    func take(_ neighbours: Neighbours, of message: some HTTPMessage, context: Context) {
        found += neighbours.findings(in: message, route: context.route)
        guard context.route.isLogin, context.depth == 0,
            message.headers.isGRPC || ProtobufCodec.isNamed(by: message.headers.mediaType),
            !context.rules.keep.covers(FieldPath(type(of: message).side, .body)), message.body.messageType == nil
        else { return }
        // With no schema, some text reads as a message by chance, and so is no value.
        _ = message.parsedBody(message.body.bytes).cursor?.textSplices(acrossParts: false) { text, isBinary in
            if !isBinary, text.count >= Words.shortestDistinctive, text.isText, !text.hasControlBytes {
                add(text, named: "LOGIN", in: FieldPath(type(of: message).side, .body), because: .login)
            }
            return []
        }
    }

    private func add(_ value: Bytes, named name: String, in field: FieldPath, because cause: DoubtCause) {
        if let doubt = Doubt(value, named: name, in: field, because: cause) { found.append(.doubt(doubt)) }
    }

    private func hints(for name: String) -> (hint: NameHint, personal: PersonalData.NameKind) {
        if let known = hints[name] { return known }
        let made = (NameHint(name), PersonalData.NameKind(name))
        if hints.count < Self.rememberedNames { hints[name] = made }
        return made
    }

    /// A JWT keeps its claims, which may hold an address.
    func searchClaims(of token: Bytes, in field: FieldPath) {
        guard field.side == .response, JOSE.startsObject(in: token, at: 0),
            case let parts = token.ranges(separatedBy: .dot),
            parts.count == 3, let claims = token.slice(parts[1]).base64Decoded
        else { return }
        searchForContacts(in: FieldValue(field, in: claims, at: 0..<claims.count), name: "")
    }

    func searchForContacts(in leaf: FieldValue, name: String) {
        guard leaf.raw.count >= Words.shortestDistinctive - 1, leaf.field.part != .user else { return }
        let value = leaf.value
        if Words.mayBePhoneNumber(value), isPhoneName(name, of: leaf.field) {
            return found.append(.contact(value, isPhone: true, field: leaf.field))
        }
        for text in value.find("%40") == nil ? [value] : [value, value.percentDecoded()] {
            for address in Words.emailAddresses(in: text).map(text.slice)
            where !PersonalData.belongsToNobody(address: address) {
                if !Placeholder.occurs(in: address) {
                    found.append(.contact(address, isPhone: false, field: leaf.field))
                }
            }
        }
        for range in Words.phoneNumbers(in: value) {
            found.append(.contact(value.slice(range), isPhone: true, field: leaf.field))
        }
    }

    private func isPhoneName(_ name: String, of field: FieldPath) -> Bool {
        guard PersonalWords.bareNumbers.contains(name) else { return hints(for: name).personal == .phone }
        return field.keys.dropLast().last.map { hints(for: $0).personal == .phone } ?? false
    }

    private func searchText(of leaf: FieldValue, name: String, hint: NameHint, context: Context) {
        let text = leaf.value
        let isBinary = leaf.spelling.holdsUnknownBytes
        // One long run of base64 is a file.
        guard
            text.count <= Doubt.longestUnaccused
                || text.skip(from: 0, while: { $0.isBase64 || $0 == .equals }) < text.count
        else { return }
        if isBinary {
            guard !ContentKind.hasMark(text) else { return }
            searchReadableRuns(of: leaf, context: context)
        }
        let inTable = context.isTable && leaf.field.part == .body ? TokensInText.accused(inTable: text) : []
        for (value, word) in TokensInText.accused(in: text, isBinary: isBinary, fieldName: name) + inTable {
            add(value, named: word, in: leaf.field, because: .name)
        }
        if !isBinary, hint == .neutral, leaf.field.part == .body, context.kind == .data {
            for value in TokensInText.unaccused(in: text) { add(value, named: name, in: leaf.field, because: .random) }
        }
        if text.hasPrefix("http") || text.hasPrefix("/") {
            leaf.forEachInner(paths: true) { inner in
                guard inner.field.part != .user, inner.raw.count >= Words.shortestKey, Words.hasRandomPart(inner.raw)
                else { return }
                found.append(.publicValue(inner.value, isID: false))
            }
        }
        guard !isBinary, context.depth < Self.deepestUnwrapping else { return }
        var inner = context
        inner.depth += 1
        for (escape, quote) in Self.escapedQuotes where text.find(quote) != nil {
            guard let layer = DecodedLayer(text, escape: escape) else { continue }
            search(inside: FieldValue(leaf.field, in: layer.text, at: 0..<layer.text.count), context: inner)
        }
    }

    private func searchReadableRuns(of leaf: FieldValue, context: Context) {
        let bytes = leaf.value
        var end = 0
        while case let start = bytes.skip(from: end, while: { $0 < .space || $0 > 0x7E }), start < bytes.count {
            end = bytes.skip(from: start) { $0 >= .space && $0 <= 0x7E }
            if end - start >= Words.shortestKey {
                search(inside: FieldValue(leaf.field, in: bytes, at: start..<end), context: context)
            }
        }
    }

    /// Searches what a value decodes to, if it is the base64 of readable text.
    /// - Returns: Whether it is.
    private func unwrap(_ leaf: FieldValue, name: String, context: Context) -> Bool {
        let value = leaf.value
        guard context.depth < Self.deepestUnwrapping, value.count <= Self.longestWrapped,
            let decoded = value.readableBase64
        else {
            return false
        }
        var inner = context
        inner.depth += 1
        let countBefore = found.count
        if leaf.field.side == .request, let url = HTTPURL("http://payload.invalid/") {
            search(HTTPRequest(url: url, body: Body(decoded)), context: inner)
        } else {
            search(HTTPResponse(status: 200, body: Body(decoded)), context: inner)
        }
        if found.count > countBefore { found.append(.wrapped(Bytes([UInt8](value)))) }
        return true
    }
}

extension Bytes {
    /// What it decodes to, if it is the base64 of text.
    var readableBase64: Bytes? {
        guard skip(from: 0, while: { $0.isBase64 || $0.isOne(of: "=\r\n") }) == count, let decoded = base64Decoded
        else {
            return nil
        }
        return !decoded.isEmpty && decoded.isText && !decoded.hasControlBytes ? decoded : nil
    }
}
