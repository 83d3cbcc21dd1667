/// Which values a response may hand out for later requests to send back.
enum LinkCriteria {
    /// A shorter value is carried only as an ETag, or as an id under a matching name.
    static let shortest: Int = 8

    /// Headers whose values are the client's or the server's own, however often they are equal.
    private static let ownHeaders: Set<String> = [
        "accept", "accept-language", "accept-charset", "accept-encoding", "cache-control", "connection", "content-type",
        "content-language", "content-length", "date", "host", "origin", "pragma", "referer", "server", "user-agent",
        "vary", "access-control-allow-origin",
    ]
    private static let validators: [String] = ["ETag", "If-None-Match", "If-Match"]
    private static let handleWords: [String] = [
        "cursor", "token", "next", "after", "slug", "key", "etag", "marker", "handle",
    ]

    static func isLinkable(_ fieldValue: FieldValue) -> Bool {
        !fieldValue.raw.isEmpty && !(fieldValue.spelling == .jsonLiteral && !fieldValue.isNumber)
            && !(fieldValue.field.part == .header && ownHeaders.contains(fieldValue.field.name?.lowercased() ?? ""))
    }

    static func isIDName(_ name: String) -> Bool {
        guard name.utf8.suffix(3).contains(where: { $0.lowercased == UInt8(ascii: "d") }) else { return false }
        let name = NamedSecrets.placeholderName(name)
        return name == "ID" || name == "IDS" || name.hasSuffix("_ID") || name.hasSuffix("_IDS")
    }

    /// Whether a long value is a handle, and not a word that a path and a body merely share, like "products".
    static func isHandle(_ value: Bytes, name: String?) -> Bool {
        guard value.allSatisfy({ $0.isLetter || $0.isOne(of: "-_ ") }), value.count < 20, !Placeholder.occurs(in: value)
        else { return true }
        return name.map { isIDName($0) || handleWords.contains(where: $0.lowercased().includes) } ?? false
    }

    /// What an id is an id of: `order` for `order_id`, for `order.id`, for `id` at `/orders`, and after `/orders/`.
    /// - Parameter text: What the slot stands in.
    static func subjects(of fieldValue: FieldValue, in text: @autoclosure () -> Bytes, url: HTTPURL) -> Set<String> {
        if fieldValue.field.part == .path {
            return Set([lastWord(of: text().slice(from: 0, to: fieldValue.range.lowerBound))].compactMap { $0 })
        }
        guard let name = fieldValue.field.name else { return [] }
        if fieldValue.field.part == .header, validators.contains(where: name.equalsIgnoringCase) { return ["etag"] }
        guard isIDName(name) else { return [] }
        let keys = fieldValue.field.keys
        let words = NamedSecrets.placeholderName(name).lowercased().split(separator: "_").dropLast().joined()
        guard words.isEmpty else { return [singular(words)] }
        let parent = keys.dropLast().last.map { singular(SecretNames.folded($0)) }
        let isWrapper = parent.map(["data", "item", "result", "node", "value", "record"].contains) ?? true
        return Set([parent, isWrapper ? "id" : nil, isWrapper ? lastWord(of: url.path) : nil].compactMap { $0 })
    }

    private static func lastWord(of path: Bytes) -> String? {
        let word = path.ranges(separatedBy: .slash).map(path.slice).last {
            !$0.isEmpty && !$0.contains(where: \.isDigit)
        }
        return word.map { singular(SecretNames.folded($0.string.cut(at: .dot)?.before ?? $0.string)) }
    }

    private static func singular(_ word: String) -> String {
        word.hasSuffix("ies") ? word.dropLast(3) + "y" : word.hasSuffix("s") ? String(word.dropLast()) : word
    }
}

/// A value of a message that might be carried: a whole slot, or a part of a link inside one.
struct LinkableValue {
    struct Place: Hashable {
        let field: FieldPath
        let inner: FieldPath?
    }

    let place: Place
    /// Without the claims of a redacted JWT.
    let value: Bytes
    let subjects: Set<String>

    /// Shows each candidate of a message to `change`, and puts in the values that it returns.
    @discardableResult
    static func rewriting<Message: HTTPMessage>(_ message: Message, url: HTTPURL, _ change: (LinkableValue) -> Bytes?)
        -> Message?
    {
        message.rewritingFieldValues { fieldValue in
            guard LinkCriteria.isLinkable(fieldValue) else { return nil }
            func changed(_ part: FieldValue, isInner: Bool) -> Bytes? {
                let value = Placeholder.withoutClaims(part.value)
                let subjects =
                    value.count < LinkCriteria.shortest
                    ? LinkCriteria.subjects(of: part, in: isInner ? fieldValue.value : url.text, url: url) : []
                guard value.count >= LinkCriteria.shortest || !subjects.isEmpty else { return nil }
                let place = Place(field: fieldValue.field.folded, inner: isInner ? part.field : nil)
                return change(LinkableValue(place: place, value: value, subjects: subjects))
            }
            let new =
                changed(fieldValue, isInner: false)
                ?? fieldValue.rewritingInner(paths: true) { changed($0, isInner: true).map($0.splice) }
            return new.map(fieldValue.splice)
        }
    }

    static func all(in message: some HTTPMessage, url: HTTPURL, where isWanted: (LinkableValue) -> Bool = { _ in true })
        -> [LinkableValue]
    {
        var all: [LinkableValue] = []
        rewriting(message, url: url) {
            if isWanted($0) { all.append($0) }
            return nil
        }
        return all
    }

    /// Whether two candidates with one value are the same thing: a short one only under a matching name.
    func isSameThing(as other: LinkableValue) -> Bool {
        value.count >= LinkCriteria.shortest && other.value.count >= LinkCriteria.shortest
            || subjects.isEmpty || other.subjects.isEmpty || !subjects.isDisjoint(with: other.subjects)
    }
}
