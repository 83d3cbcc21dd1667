/// Tells which values in the answer to a create identify the new thing, and not one that it refers to, as its owner.
struct CreatedThing {
    /// The fields of the answer that show what the request sent, under the same name and outside any list.
    let echoes: [Mention]

    private let subject: RequestSubject
    private let creation: RequestSubject.Creation
    /// The ids that are least deep in the body.
    private let topIDs: [Mention]
    private let hasLocation: Bool
    /// Whether the answer may describe the thing that was added to, as a cart, which was there before.
    private let mayBeContainer: Bool

    /// With no id in the answer, a field that is deeper than one wrapper is taken to describe another thing.
    private static let deepestOwnField: Int = 2

    /// - Parameter constants: The values that the client itself put into the request.
    init(answer: [Mention], constants: [Mention], subject: RequestSubject, creation: RequestSubject.Creation) {
        self.subject = subject
        self.creation = creation
        let fields = answer.filter(\.isWholeBodyField)
        let ids = fields.filter { $0.role == .id }
        let plainIDs = ids.filter { $0.words.count == 1 }
        let candidates = plainIDs.isEmpty ? ids : plainIDs
        let depth = candidates.map(\.field.keys.count).min()
        topIDs = candidates.filter { $0.field.keys.count == depth }
        hasLocation = answer.contains(where: \.isInLocation)

        let sent = Dictionary(grouping: constants.filter { $0.isWholeBodyField && !$0.isInList }, by: \.value)
        let shown = fields.filter { sent[$0.value] != nil }
        echoes = shown.filter { field in
            !field.isInList && sent[field.value, default: []].contains { $0.words == field.words }
        }
        let holdsWhatWasSent = shown.contains(where: \.isInList) || subject.addsToOneThing
        mayBeContainer = creation != .certain && echoes.isEmpty && holdsWhatWasSent
    }

    /// Whether the value identifies the new thing. It does not, unless its place says so.
    func isIdentified(by mention: Mention) -> Bool {
        if mayBeContainer || mention.role == .measure || mention.isInList { return false }
        if mention.role == .segment { return isIdentified(bySegment: mention) }
        if isInOwnLink(mention), mention.position.word == nil { return true }
        if mention.isInHeader { return isOfSubject(mention) }
        guard let topID = topIDs.first else { return standsInForID(mention) }
        return isIdentified(by: mention, beside: topID)
    }

    /// Whether the value is an id that this write brought about: the new thing's, or that of a part of it in a list. A
    /// write of any kind may also get the id of a job or of an event. Other random values may be hashes of content.
    func isNewID(_ mention: Mention) -> Bool {
        guard !mention.isInHeader || mention.isInLocation else { return false }
        let isLongID = mention.role == .id && mention.isDistinctive && mention.position.word == nil
        let isOutermost = mention.field.keys.count == 1
        guard creation != .none else { return isLongID && isOutermost }
        if isLongID, mention.words.count == 1, isOutermost || mention.isInList { return true }
        return isIdentified(by: mention) && (mention.isNamedAsID || Words.kind(of: mention.value) == .uuid)
    }

    /// Whether the value is a field of the new thing itself, and not of something that it holds or refers to.
    func hasOwnField(_ mention: Mention) -> Bool {
        guard !mayBeContainer, mention.isWholeBodyField, !mention.isInList else { return false }
        guard let topID = topIDs.first else { return mention.field.keys.count == 1 }
        return mention.isSibling(of: topID) && mention.role != .id
    }

    private func isIdentified(bySegment segment: Mention) -> Bool {
        if isInOwnLink(segment) { return isOfSubject(segment) || segment.endsPath }
        // A name such as `users/7` stands where an id would. A link to another user may stand anywhere else.
        let name = segment.field.name ?? ""
        let standsWhereIDWould = ObjectWords.ids.contains(name) || ObjectWords.handles.contains(name)
        return standsWhereIDWould && isOfSubject(segment) && isAtTop(segment)
    }

    /// In an answer with no id, any field may be the key, as Slack's `ts` or a card's `token` is.
    private func standsInForID(_ mention: Mention) -> Bool {
        if isOfSubject(mention) { return true }
        guard mention.field.keys.count <= Self.deepestOwnField else { return false }
        if mention.role == .handle { return mention.words.count == 1 }
        return !hasLocation && mention.role != .id
    }

    private func isIdentified(by mention: Mention, beside topID: Mention) -> Bool {
        guard isAtTop(mention), mention.words.first != "parent" else { return false }
        if isOfSubject(mention) { return true }
        // With a `Location`, a lone `user_id` is a reference, since the link already names the new thing.
        let isTopIDOwn = topIDs.count == 1 && (topID.words.count == 1 || !hasLocation)
        guard isTopIDOwn, mention.isSibling(of: topID) else { return false }
        let isPlainHandle = mention.isNamedAsID && mention.words.count == 1
        return mention.position == topID.position || isPlainHandle
    }

    private func isOfSubject(_ mention: Mention) -> Bool {
        guard let kind = subject.kind else { return false }
        return mention.kinds.contains(kind)
    }

    private func isAtTop(_ mention: Mention) -> Bool {
        guard let topID = topIDs.first else { return true }
        return mention.field.keys.count <= topID.field.keys.count
    }

    /// Whether it is in a link to the thing itself. A body that is one bare value counts as such a link.
    private func isInOwnLink(_ mention: Mention) -> Bool {
        guard let name = mention.field.name else { return true }
        if mention.field.keys.map(Words.folded).contains("self") { return true }
        return isAtTop(mention) && ObjectWords.ownLinks.contains(name)
    }
}
