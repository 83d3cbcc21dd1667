/// A value in a message, with what its place says about the thing that it may identify.
///
/// Unlike a `LinkableValue`, it may be short under any name, and may be one word of a longer text, as in `7.json`.
package struct Mention {
    package struct Position: Hashable {
        package let place: LinkableValue.Place
        /// Its number among the words of the field's text, if it is only one of them.
        package var word: Int?

        /// The same position in any element of an array, and anywhere in the text.
        var general: Position { Position(place: place.general, word: word == nil ? nil : 0) }
    }

    /// What a value's name or place says that it is.
    package enum Role {
        /// A segment of a path, in a request's URL or in a link.
        case segment
        /// Such as `id` or `order_id`.
        case id
        /// Such as `slug` or `number`.
        case handle
        case measure, credential, unknown
    }

    package let position: Position
    /// A UUID is in lower case here, however the message spells it.
    package let value: Bytes
    package var role: Role = .unknown
    /// The words of its name. A segment has none.
    package var words: [String] = []
    /// The kinds of thing that it may identify.
    package var kinds: Set<String> = []
    /// The path of the collection in which it is an id, if that is known.
    var collection: [Bytes]?
    let host: String
    /// Whether it is the last segment of a path.
    package var endsPath: Bool = false

    package var field: FieldPath { position.place.field }
    package var isInList: Bool { field.part == .body && !field.indices.isEmpty }
    package var isInHeader: Bool { field.part == .header || field.part == .cookie }
    package var isInLocation: Bool { field.part == .header && field.name == "location" }
    var isWholeBodyField: Bool { field.part == .body && position.word == nil }
    package var isSecret: Bool { Placeholder.occurs(in: value) }
    var isInteger: Bool { value.allSatisfy(\.isDigit) }

    /// Whether its place says that it identifies something. Most fields called `name` only describe.
    package var isNamedAsID: Bool { role == .segment || role == .id || role == .handle && words.last != "name" }

    /// Whether it is too unusual to be equal to another value by chance.
    package var isDistinctive: Bool { LinkCriteria.isDistinctive(value) }
    var hasDigit: Bool { Words.hasDigit(value) }

    /// Whether the places of two equal values say that they identify the same thing.
    func isAboutSameThing(as other: Mention) -> Bool {
        guard host == other.host else { return false }
        if role == .segment, other.role == .segment, collection == other.collection { return true }
        if let collection, let theirs = other.collection, collection.count == theirs.count,
            collection.dropLast() != theirs.dropLast()
        {
            // Each project numbers its tickets from one.
            return false
        }
        return !kinds.isDisjoint(with: other.kinds)
    }

    /// Whether both are fields of one object.
    func isSibling(of other: Mention) -> Bool {
        field.part == .body && other.field.part == .body && field.steps.dropLast() == other.field.steps.dropLast()
    }

    /// The steps to the record that it belongs to: its element of a list, or else the object that holds it. It is nil
    /// outside the body and in a page, where nothing tells one record from the next.
    var record: [FieldPath.Step]? {
        guard field.part == .body, !field.steps.isEmpty else { return nil }
        let lastIndex = field.steps.lastIndex { step in
            if case .index = step { return true }
            return false
        }
        guard let lastIndex else { return Array(field.steps.dropLast()) }
        return Array(field.steps[...lastIndex])
    }

    /// Whether it stands anywhere in the record of the other.
    func isInRecord(of other: Mention) -> Bool {
        guard field.part == .body, let record = other.record else { return false }
        return field.steps.starts(with: record)
    }
}

extension Mention {
    /// Reads the meaning of a segment.
    /// - Parameter before: The path up to the segment.
    mutating func describeAsSegment(after before: Bytes) {
        role = .segment
        var segments = Route.segments(of: before)
        // The id in `/users/delete/7` is a user's.
        if let last = segments.last, ObjectWords.changing.contains(last.string) { segments.removeLast() }
        collection = segments
        if let last = segments.last, let kind = NameMeaning.kind(namedBy: last.string) { kinds = [kind] }
    }

    /// Reads the meaning of a named value.
    /// - Parameter keys: The keys that lead to it, with its own name last.
    mutating func describe(keys: [String], in subject: RequestSubject) {
        words = NameMeaning.words(of: keys.last ?? "")
        if field.part == .header, words.first == "x" { words.removeFirst() }
        guard !words.isEmpty else { return }
        role = NameMeaning.role(ofName: words)
        let qualifier = words.dropLast().joined()
        if role != .id && role != .handle {
            kinds = [words.joined()]
        } else if !qualifier.isEmpty, qualifier != "parent" {
            kinds = [qualifier]
        } else if let owner = keys.dropLast().compactMap(Self.kind(ofKey:)).last, owner != subject.kind {
            kinds = [owner]
            // XML needs a root element, whatever its name. The id in `POST /users/delete` is still a user's.
            let isUnderRoot = field.hasImplicitLists && keys.count == 2
            if isUnderRoot, field.side == .request, subject.hasChangingVerb { belong(to: subject) }
        } else {
            belong(to: subject)
        }
        if field.part == .header, role == .id, NameMeaning.role(ofName: words.dropLast()) == .credential {
            role = .credential
        }
    }

    /// Notes that it identifies the kind of thing that its request is about.
    mutating func belong(to subject: RequestSubject) {
        if let kind = subject.kind { kinds.insert(kind) }
        collection = subject.collection
    }

    private static func kind(ofKey key: String) -> String? {
        guard let kind = NameMeaning.kind(namedBy: key), !ObjectWords.wrappers.contains(kind) else { return nil }
        return kind
    }
}
