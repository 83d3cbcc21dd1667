extension HTTPMessage {
    func forEachSlot(withLiterals: Bool = true, _ visit: (Slot) -> Void) {
        _ = rewritingSlots(withLiterals: withLiterals) {
            visit($0)
            return nil
        }
    }

    /// The message with the splices that `change` asks for, or nil if it asked for none.
    /// - Parameter withLiterals: Whether JSON's numbers, booleans and nulls are slots too.
    func rewritingSlots(withLiterals: Bool = true, _ change: (Slot) -> Splice?) -> Self? {
        rewriting { place, text in
            collectSplices(change) { visit in
                switch place {
                case .url(let url): url.forEachSlot(visit)
                case .header(let header): header.forEachSlot(in: text, side: Self.side, visit)
                case .body:
                    Content(text, headers: headers).forEachSlot(
                        in: text, side: Self.side, withLiterals: withLiterals, visit)
                }
            }
        }
    }

    /// The message with splices on its URL, each header value and its body, or nil if there were none.
    func rewriting(_ splices: (MessagePlace, Bytes) -> [Splice]) -> Self? {
        var copy = self
        var didChange = false
        if Self.side == .request, var request = self as? HTTPRequest,
            case let found = splices(.url(request.url), request.url.text),
            !found.isEmpty
        {
            // A splice that leaves no URL behind, such as one on a port, must still take its text away.
            request.url =
                HTTPURL(request.url.text.applying(found)) ?? HTTPURL("http://redacted.invalid/") ?? request.url
            (copy, didChange) = (request as? Self ?? copy, true)
        }
        for (index, header) in headers.all.enumerated() {
            let text = Bytes(header.value)
            guard case let found = splices(.header(header), text), !found.isEmpty else { continue }
            (copy.headers.all[index].value, didChange) = (text.applying(found).string, true)
        }
        if case let bytes = body.bytes, !bytes.isEmpty, case let found = splices(.body, bytes), !found.isEmpty {
            (copy.body, didChange) = ((body.chunks == nil ? Body(bytes) : body).applying(found), true)
        }
        return didChange ? copy : nil
    }

    /// Whether the URL, a header value or the body passes the test.
    func containsText(where test: (Bytes) -> Bool) -> Bool {
        if Self.side == .request, let request = self as? HTTPRequest, test(request.url.text) { return true }
        return headers.contains { test(Bytes($0.value)) } || test(body.bytes)
    }
}

enum MessagePlace {
    case url(HTTPURL)
    case header(Header)
    case body
}

extension HTTPURL {
    func forEachSlot(_ visit: (Slot) -> Void) {
        if let userInfoRange { Slot.forEachUserInfo(in: text, at: userInfoRange, side: .request, visit) }
        Slot.forEachSegment(in: text, at: pathRange, side: .request, visit)
        if let queryRange { Content.forEachPair(in: text, at: queryRange, under: Field(.request, .query), visit) }
    }
}

extension Header {
    private static let schemeHeaders: [String] = ["authorization", "authentication"]

    /// The name of the cookie that a `Set-Cookie` header sets.
    var cookieName: String? { isNamed("Set-Cookie") ? value.cut(at: .equals)?.before.trimmed ?? "" : nil }

    /// Cookies are slots of their own, and the slot of `Authorization` is what follows its scheme.
    func forEachSlot(in text: Bytes, side: Field.Side, _ visit: (Slot) -> Void) {
        guard isNamed("Cookie") || isNamed("Set-Cookie") else {
            let hasScheme =
                name.utf8.last?.lowercased == UInt8(ascii: "n")
                && Self.schemeHeaders.contains(where: name.lowercased().hasSuffix)
            let schemeEnd = hasScheme ? text.skip(from: 0) { $0.isWord } : 0
            let start = schemeEnd <= 24 && text.hasPrefix(" ", at: schemeEnd) ? schemeEnd : 0
            return visit(Slot(Field(side, .header, [.key(name)]), in: text, at: text.trimming(start..<text.count)))
        }
        for pair in text.ranges(separatedBy: .semicolon).prefix(isNamed("Cookie") ? .max : 1) {
            let sign = text.slice(pair).find(.equals).map { $0 + pair.lowerBound }
            let name = sign.map { text.slice(pair.lowerBound..<$0).trimmed.string } ?? ""
            var range = text.trimming((sign.map { $0 + 1 } ?? pair.lowerBound)..<pair.upperBound)
            if range.count >= 2, text[range.lowerBound] == .quote, text[range.upperBound - 1] == .quote {
                range = range.lowerBound + 1..<range.upperBound - 1
            }
            visit(Slot(Field(side, .cookie, [.key(name)]), in: text, at: range))
        }
    }
}

/// A message's slots by field, to be taken in step with the slots of another message.
struct SlotQueues {
    private var queues: [Field: ArraySlice<Slot>] = [:]

    init(_ message: some HTTPMessage, where isWanted: (Slot) -> Bool) {
        message.forEachSlot { if isWanted($0) { queues[$0.field.folded, default: []].append($0) } }
    }

    var isEmpty: Bool { queues.isEmpty }

    mutating func next(for field: Field) -> Slot? {
        queues[field.folded]?.popFirst()
    }
}

extension Field {
    /// With a header's name in lower case, so that equal fields compare as equal.
    var folded: Field { part == .header ? Field(side, part, keys.map { .key($0.lowercased()) }) : self }
}
