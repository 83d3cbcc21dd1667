extension HTTPMessage {
    package func forEachFieldValue(withLiterals: Bool = true, _ visit: (FieldValue) -> Void) {
        _ = rewritingFieldValues(withLiterals: withLiterals) {
            visit($0)
            return nil
        }
    }

    /// Returns the message with the splices that `change` asks for, or nil if it asks for none.
    /// - Parameter withLiterals: Whether a body's numbers, booleans and nulls are shown too.
    package func rewritingFieldValues(withLiterals: Bool = true, _ change: FieldValue.Change) -> Self? {
        rewriting { place, text in
            switch place {
            case .url(let url): collectSplices(change, over: url.forEachFieldValue)
            case .header(let header):
                header.body(in: text, side: Self.side, schema: body.messageType?.schema)?.splices(
                    withLiterals: withLiterals, change)
                    ?? collectSplices(change) { header.forEachFieldValue(in: text, side: Self.side, $0) }
            case .body: parsedBody(text).splices(withLiterals: withLiterals, change)
            case .message(let number): splices(inMessage: text, number: number, withLiterals: withLiterals, change)
            }
        }
    }

    /// Returns the message with splices applied to all its text, or nil if there are none. Text in a compressed or
    /// binary body is shown decoded, and the lengths around it are corrected.
    /// - Parameter acrossParts: Whether binary data is also shown whole, as a search for secrets needs.
    package func rewritingText(acrossParts: Bool = false, _ change: TextChange) -> Self? {
        let changed = rewriting { place, text in
            if case .header(let header) = place, let body = header.body(in: text, side: Self.side) {
                return body.textSplices(acrossParts: acrossParts, change)
            }
            guard place.holdsBody else { return change(text, false) }
            if !ParsedBody.mayEncodeText(text, headers: headers) {
                let splices = change(text, false)
                if splices.isEmpty || text[0] == UInt8(ascii: "{") && !text.hasControlBytes { return splices }
            }
            return parsedBody(text).cursor?.textSplices(acrossParts: acrossParts, change) ?? []
        }
        guard var response = (changed ?? self) as? HTTPResponse, let reason = response.reason.map({ Bytes($0) }),
            case let splices = change(reason, false), !splices.isEmpty
        else { return changed }
        response.reason = reason.applying(splices).string
        return response as? Self
    }

    /// Returns the message with splices applied to its URL, header values and body, or nil if there are none.
    func rewriting(_ splices: (MessagePlace, Bytes) -> [Splice]) -> Self? {
        var copy = self
        var didChange = false
        if Self.side == .request, var request = self as? HTTPRequest,
            case let found = splices(.url(request.url), request.url.text),
            !found.isEmpty
        {
            // A splice can make the URL invalid, for example on its port. The text may be a secret, so a dummy URL is
            // used instead of the original.
            request.url =
                HTTPURL(request.url.text.applying(found)) ?? HTTPURL("http://redacted.invalid/") ?? request.url
            copy = request as? Self ?? copy
            didChange = true
        }
        for (index, header) in headers.all.enumerated() {
            let text = Bytes(header.value)
            guard case let found = splices(.header(header), text), !found.isEmpty else { continue }
            copy.headers.all[index].value = text.applying(found).string
            didChange = true
        }
        if case let bytes = body.bytes, !bytes.isEmpty, case let found = splices(.body, bytes), !found.isEmpty {
            copy.replaceBody(with: (body.chunks == nil ? Body(bytes) : body).applying(found))
            didChange = true
        }
        return copy.rewritingAfterBody(splices) ?? (didChange ? copy : nil)
    }

    /// Whether the URL, a header value or the body passes the test.
    package func containsText(acrossParts: Bool = false, where test: (Bytes) -> Bool) -> Bool {
        if Self.side == .request, let request = self as? HTTPRequest, test(request.url.text) { return true }
        if let reason = (self as? HTTPResponse)?.reason, test(Bytes(reason)) { return true }
        if headers.contains(where: { $0.containsText(where: test) }) { return true }
        return containsTextAfterBody(acrossParts: acrossParts, where: test)
            || containsText(inBody: body.bytes, acrossParts: acrossParts, where: test)
    }

    /// - Parameter bytes: The body, or one message of a conversation.
    func containsText(inBody bytes: Bytes, acrossParts: Bool, where test: (Bytes) -> Bool) -> Bool {
        guard ParsedBody.mayEncodeText(bytes, headers: headers) else { return test(bytes) }
        return parsedBody(bytes).cursor?.containsText(acrossParts: acrossParts, where: test) ?? false
    }

    func parsedBody(_ bytes: Bytes) -> ParsedBody {
        ParsedBody(bytes, headers: headers, side: Self.side, messageType: body.messageType)
    }
}

enum MessagePlace {
    case url(HTTPURL)
    case header(Header)
    case body
    /// One message of a conversation, with the number of text and binary messages before it on its side.
    case message(Int)

    var holdsBody: Bool {
        switch self {
        case .body, .message: true
        case .url, .header: false
        }
    }
}

extension HTTPURL {
    func forEachFieldValue(_ visit: (FieldValue) -> Void) {
        if let userInfoRange { FieldValue.forEachUserInfo(in: text, at: userInfoRange, side: .request, visit) }
        FieldValue.forEachSegment(in: text, at: pathRange, side: .request, visit)
        for (name, range) in queryPairs {
            visit(FieldValue(FieldPath(.request, .query, [.key(name)]), in: text, at: range, spelling: .form))
        }
    }

    /// The parameters of the query. Their ranges refer to the URL's text.
    var queryPairs: [(name: String, value: Range<Int>)] { queryRange.map { FormCodec.pairs(in: text, at: $0) } ?? [] }
}

extension Header {
    private static let schemeHeaders: [String] = ["authorization", "authentication"]

    /// The name of the cookie that a `Set-Cookie` header sets.
    package var cookieName: String? { isNamed("Set-Cookie") ? value.cut(at: .equals)?.before.trimmed ?? "" : nil }

    package func fieldValues(side: FieldPath.Side) -> [FieldValue] {
        var values: [FieldValue] = []
        forEachFieldValue(in: Bytes(value), side: side) { values.append($0) }
        return values
    }

    /// Visits the header's values. Each cookie is one value, and the value of `Authorization` is what follows its
    /// scheme.
    package func forEachFieldValue(in text: Bytes, side: FieldPath.Side, _ visit: (FieldValue) -> Void) {
        guard isNamed("Cookie") || isNamed("Set-Cookie") else {
            let hasScheme =
                name.utf8.last?.lowercased == UInt8(ascii: "n")
                && Self.schemeHeaders.contains(where: name.lowercased().hasSuffix)
            let schemeEnd = hasScheme ? text.skip(from: 0) { $0.isWord } : 0
            let start = schemeEnd <= 24 && text.hasPrefix(" ", at: schemeEnd) ? schemeEnd : 0
            return visit(
                FieldValue(FieldPath(side, .header, [.key(name)]), in: text, at: text.trimming(start..<text.count)))
        }
        for pair in text.ranges(separatedBy: .semicolon).prefix(isNamed("Cookie") ? .max : 1) {
            let sign = text.slice(pair).find(.equals).map { $0 + pair.lowerBound }
            let name = sign.map { text.slice(pair.lowerBound..<$0).trimmed.string } ?? ""
            let range = text.unquoting(text.trimming((sign.map { $0 + 1 } ?? pair.lowerBound)..<pair.upperBound))
            visit(FieldValue(FieldPath(side, .cookie, [.key(name)]), in: text, at: range))
        }
    }
}

/// A message's values, queued by field, so that they can be paired in order with those of another message.
package struct FieldValueQueues {
    private var queues: [FieldPath: ArraySlice<FieldValue>] = [:]

    private let key: (FieldPath) -> FieldPath

    package init(
        _ message: some HTTPMessage, keyedBy key: @escaping (FieldPath) -> FieldPath = \.folded,
        where isWanted: (FieldValue) -> Bool
    ) {
        self.key = key
        message.forEachFieldValue { if isWanted($0) { queues[key($0.field), default: []].append($0) } }
    }

    package mutating func next(for field: FieldPath) -> FieldValue? {
        queues[key(field)]?.popFirst()
    }
}

extension FieldPath {
    /// The field with a header's name in lower case, so that two spellings of one header are equal.
    package var folded: FieldPath { part == .header ? FieldPath(side, part, keys.map { .key($0.lowercased()) }) : self }
}
