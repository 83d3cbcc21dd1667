/// A value in a message, with what its place says about the thing that it may identify.
///
/// Unlike a `LinkableValue`, it may be short under any name, and may be one word of a longer text, as in `7.json`.
struct Mention {
    struct Position: Hashable {
        let place: LinkableValue.Place
        /// Its number among the words of the field's text, if it is only one of them.
        var word: Int?

        /// The same position in any element of an array, and anywhere in the text.
        var general: Position { Position(place: place.general, word: word == nil ? nil : 0) }
    }

    /// What a value's name or place says that it is.
    enum Role {
        /// A segment of a path, in a request's URL or in a link.
        case segment
        /// Such as `id` or `order_id`.
        case id
        /// Such as `slug` or `number`.
        case handle
        case measure, credential, unknown
    }

    let position: Position
    let value: Bytes
    var role: Role = .unknown
    /// The words of its name. A segment has none.
    var words: [String] = []
    /// The kinds of thing that it may identify.
    var kinds: Set<String> = []
    /// The path of the collection in which it is an id, if that is known.
    var collection: [Bytes]?
    let host: String
    /// Whether it is the last segment of a path.
    var endsPath: Bool = false

    var field: FieldPath { position.place.field }
    var isInList: Bool { field.part == .body && !field.indices.isEmpty }
    var isInHeader: Bool { field.part == .header || field.part == .cookie }
    var isInteger: Bool { value.allSatisfy(\.isDigit) }

    /// Whether its place says that it identifies something. Most fields called `name` only describe.
    var isNamedAsID: Bool { role == .segment || role == .id || role == .handle && words.last != "name" }

    /// Whether it is too unusual to be equal to another value by chance.
    var isDistinctive: Bool {
        value.count >= Words.shortestDistinctive && LinkCriteria.isIdentifier(value, name: nil)
    }

    /// Whether the places of two equal values say that they identify the same thing.
    func isAboutSameThing(as other: Mention) -> Bool {
        guard host == other.host else { return false }
        if role == .segment, other.role == .segment, collection == other.collection { return true }
        if let collection, let theirs = other.collection, collection.count == theirs.count,
            collection.dropLast() != theirs.dropLast()
        {
            // Each project may have an issue 1 of its own.
            return false
        }
        return !kinds.isDisjoint(with: other.kinds)
    }

    /// Whether both are fields of one object.
    func isSibling(of other: Mention) -> Bool {
        field.part == .body && other.field.part == .body && field.steps.dropLast() == other.field.steps.dropLast()
    }
}

extension Mention {
    /// Reads the meaning of a segment.
    /// - Parameter before: The path up to the segment.
    mutating func describeAsSegment(after before: Bytes) {
        role = .segment
        var segments = RequestSubject.segments(of: before)
        // The id in `/users/delete/7` is a user's.
        if let last = segments.last, NameMeaning.changing.contains(last.string) { segments.removeLast() }
        collection = segments
        if let last = segments.last, let kind = NameMeaning.kind(namedBy: last.string) { kinds = [kind] }
    }

    /// Reads the meaning of a named value.
    /// - Parameter keys: The keys that lead to it, with its own name last.
    mutating func describe(keys: [String], in subject: RequestSubject) {
        words = NameMeaning.words(of: keys.last ?? "")
        if field.part == .header, words.first == "x" { words.removeFirst() }
        guard let last = words.last else { return }
        role = Self.role(ofNameEndingIn: last)
        if words.contains("csrf") || words.contains("xsrf") { role = .credential }
        let qualifier = words.dropLast().joined()
        if role != .id && role != .handle {
            kinds = [words.joined()]
        } else if !qualifier.isEmpty, qualifier != "parent" {
            kinds = [qualifier]
        } else if let owner = keys.dropLast().compactMap(Self.kind(ofKey:)).last, owner != subject.kind {
            kinds = [owner]
        } else {
            belong(to: subject)
        }
        if field.part == .header, role == .id, NameMeaning.credentials.contains(words.dropLast().last ?? "") {
            role = .credential
        }
    }

    /// Notes that it identifies the kind of thing that its request is about.
    mutating func belong(to subject: RequestSubject) {
        if let kind = subject.kind { kinds.insert(kind) }
        collection = subject.collection
    }

    private static func role(ofNameEndingIn word: String) -> Role {
        if NameMeaning.ids.contains(word) { return .id }
        if NameMeaning.handles.contains(word) { return .handle }
        if NameMeaning.measures.contains(word) { return .measure }
        return NameMeaning.credentials.contains(word) ? .credential : .unknown
    }

    private static func kind(ofKey key: String) -> String? {
        guard let kind = NameMeaning.kind(namedBy: key), !NameMeaning.wrappers.contains(kind) else { return nil }
        return kind
    }
}
