/// The text that one field has in all the events of a stream, joined as a client joins the pieces of an answer.
struct JoinedEvents {
    let field: FieldPath
    /// One chunk for each value of the field.
    private(set) var pieces: [Body.Chunk] = []

    var text: Bytes { Bytes(joining: pieces.map(\.bytes)) }

    /// Returns nothing unless the message is a stream.
    static func all(in message: some HTTPMessage) -> [JoinedEvents] {
        guard type(of: message).side == .response, message.headers.isStream else { return [] }
        var fields: [FieldPath] = []
        var byField: [FieldPath: JoinedEvents] = [:]
        message.forEachFieldValue(withLiterals: false) { leaf in
            guard leaf.field.part == .events else { return }
            let field = Self.field(of: leaf)
            if byField[field] == nil { fields.append(field) }
            byField[field, default: JoinedEvents(field: field)].pieces.append(
                Body.Chunk(milliseconds: 0, bytes: leaf.value))
        }
        return fields.compactMap { byField[$0] }.filter { $0.pieces.count > 1 }
    }

    /// The value's field in any event.
    static func field(of leaf: FieldValue) -> FieldPath {
        FieldPath(.response, .events, [.anyIndex] + leaf.field.steps.dropFirst())
    }
}
