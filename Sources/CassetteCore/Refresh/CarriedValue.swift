/// Which values a response may hand out for later requests to send back.
enum CarriedValue {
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

    static func mayBeCarried(_ slot: Slot) -> Bool {
        !slot.raw.isEmpty && !(slot.spelling == .jsonLiteral && !slot.isNumber)
            && !(slot.field.part == .header && ownHeaders.contains(slot.field.name?.lowercased() ?? ""))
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
    static func subjects(of slot: Slot, in text: @autoclosure () -> Bytes, url: HTTPURL) -> Set<String> {
        if slot.field.part == .path {
            return Set([lastWord(of: text().slice(from: 0, to: slot.range.lowerBound))].compactMap { $0 })
        }
        guard let name = slot.field.name else { return [] }
        if slot.field.part == .header, validators.contains(where: name.equalsIgnoringCase) { return ["etag"] }
        guard isIDName(name) else { return [] }
        let keys = slot.field.keys
        let words = NamedSecrets.placeholderName(name).lowercased().split(separator: "_").dropLast().joined()
        guard words.isEmpty else { return [singular(words)] }
        let parent = keys.dropLast().last.map { singular(SecretPlaces.folded($0)) }
        let isWrapper = parent.map(["data", "item", "result", "node", "value", "record"].contains) ?? true
        return Set([parent, isWrapper ? "id" : nil, isWrapper ? lastWord(of: url.path) : nil].compactMap { $0 })
    }

    private static func lastWord(of path: Bytes) -> String? {
        let word = path.ranges(separatedBy: .slash).map(path.slice).last {
            !$0.isEmpty && !$0.contains(where: \.isDigit)
        }
        return word.map { singular(SecretPlaces.folded($0.string.cut(at: .dot)?.before ?? $0.string)) }
    }

    private static func singular(_ word: String) -> String {
        word.hasSuffix("ies") ? word.dropLast(3) + "y" : word.hasSuffix("s") ? String(word.dropLast()) : word
    }
}

/// A value of a message that might be carried: a whole slot, or a part of a link inside one.
struct Candidate {
    struct Place: Hashable {
        let field: Field
        let inner: Field?
    }

    let place: Place
    /// Without the claims of a redacted JWT.
    let value: Bytes
    let subjects: Set<String>

    /// Shows each candidate of a message to `change`, and puts in the values that it returns.
    @discardableResult
    static func rewriting<Message: HTTPMessage>(_ message: Message, url: HTTPURL, _ change: (Candidate) -> Bytes?)
        -> Message?
    {
        message.rewritingSlots { slot in
            guard CarriedValue.mayBeCarried(slot) else { return nil }
            func changed(_ part: Slot, isInner: Bool) -> Bytes? {
                let value = Placeholder.withoutClaims(part.value)
                let subjects =
                    value.count < CarriedValue.shortest
                    ? CarriedValue.subjects(of: part, in: isInner ? slot.value : url.text, url: url) : []
                guard value.count >= CarriedValue.shortest || !subjects.isEmpty else { return nil }
                let place = Place(field: slot.field.folded, inner: isInner ? part.field : nil)
                return change(Candidate(place: place, value: value, subjects: subjects))
            }
            let new =
                changed(slot, isInner: false)
                ?? slot.rewritingInner(paths: true) { changed($0, isInner: true).map($0.splice) }
            return new.map(slot.splice)
        }
    }

    static func all(in message: some HTTPMessage, url: HTTPURL, where isWanted: (Candidate) -> Bool = { _ in true })
        -> [Candidate]
    {
        var all: [Candidate] = []
        rewriting(message, url: url) {
            if isWanted($0) { all.append($0) }
            return nil
        }
        return all
    }

    /// Whether two candidates with one value are the same thing: a short one only under a matching name.
    func isSameThing(as other: Candidate) -> Bool {
        value.count >= CarriedValue.shortest && other.value.count >= CarriedValue.shortest
            || subjects.isEmpty || other.subjects.isEmpty || !subjects.isDisjoint(with: other.subjects)
    }
}
