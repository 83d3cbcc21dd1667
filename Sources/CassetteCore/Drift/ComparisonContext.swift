/// The rules that hold for one comparison.
struct ComparisonContext {
    let rules: Rules
    /// How many strings the documents that are compared are inside of.
    var stringDepth: Int = 0
    /// Whether both responses ended by themselves, so that a stream cannot have lost its end by being cut.
    var streamsAreWhole: Bool = false
    var ignore: FieldSet
    let watch: FieldSet
    let maps: FieldSet
    let unordered: FieldSet
    let optional: FieldSet
    /// The values that later requests send. They must be taken from the new side, or the cassette would not replay.
    let usedValues: UsedValues?

    init(_ rules: Rules, for request: HTTPRequest, usedValues: UsedValues? = nil) {
        self.rules = rules
        ignore = FieldSet(rules[.ignore] + rules[.drop], for: request)
        unordered = FieldSet(rules[.unordered], for: request)
        watch = FieldSet(rules[.watch], for: request)
        maps = FieldSet(rules[.maps], for: request)
        optional = FieldSet(rules[.optional], for: request)
        self.usedValues = usedValues
    }

    func isUsed(_ leaf: FieldValue) -> Bool {
        usedValues?.contains(leaf.value, name: leaf.field.name) ?? false
    }

    /// All placeholders and redacted JWTs count as equal, unless a later request needs the new one.
    func isSameText(_ old: Bytes, _ new: Bytes, at field: FieldPath) -> Bool {
        if case let ignored = ignore.ranges(in: new, of: field), !ignored.isEmpty,
            ignore.masking(old, of: field) == ignore.masking(new, of: field),
            !ignored.contains(where: { usedValues?.contains(new.slice($0), name: field.name) == true })
        {
            return true
        }
        guard old != new, Placeholder.occurs(in: old) else { return old == new }
        return Placeholder.withoutClaims(old) == Placeholder.withoutClaims(new)
            || Placeholder.anonymous(old) == Placeholder.anonymous(new) && usedValues?.contains(new, name: nil) != true
    }
}

/// The values that the requests after some point of a flow send.
struct UsedValues {
    /// For each value, the position of the last request that sends it.
    private var lastUse: [Bytes: Int] = [:]
    private var position: Int = 0

    init(_ requests: [HTTPRequest]) {
        for (position, request) in requests.enumerated() {
            request.forEachFieldValue {
                guard LinkCriteria.isLinkable($0), case let value = Placeholder.withoutClaims($0.value) else { return }
                // A conversation stays open, so its messages may follow its own response and those of later requests.
                let isInMessage = !request.messages.isEmpty && $0.field.part == .body
                lastUse[value] = isInMessage ? .max : max(position, lastUse[value] ?? 0)
            }
        }
    }

    func after(_ position: Int) -> UsedValues {
        var later = self
        later.position = position
        return later
    }

    /// Whether the value is sent later, or a part of it if it is a link. A short value counts only as an id.
    func contains(_ value: Bytes, name: String?) -> Bool {
        func isSent(_ value: Bytes, isID: Bool) -> Bool {
            (isID || value.count >= Words.shortestDistinctive)
                && lastUse[Placeholder.withoutClaims(value)].map { $0 > position } == true
        }
        var found = isSent(value, isID: name.map(LinkCriteria.isIDName) ?? false)
        FieldValue(FieldPath(.response, .header), in: value, at: 0..<value.count).forEachInner(paths: true) {
            let isWord = $0.value.allSatisfy(\.isLetter)
            found = found || !isWord && isSent($0.value, isID: $0.field.part == .path && $0.value.allSatisfy(\.isDigit))
        }
        return found
    }
}
