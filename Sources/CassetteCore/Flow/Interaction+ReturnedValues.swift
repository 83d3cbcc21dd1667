extension Interaction {
    /// The values that this conversation's server handed out and its client sent back, each with the value that took
    /// its place in another run of the conversation.
    func returnedValues(in live: Interaction) -> [(recorded: LinkableValue, current: Bytes?)] {
        guard !request.messages.isEmpty, !live.request.messages.isEmpty else { return [] }
        let before = firstAppearances
        let after = live.firstAppearances
        var found: [(recorded: LinkableValue, current: Bytes?)] = []
        for (old, new) in zip(request.messages, live.request.messages) {
            let current = Dictionary(grouping: live.values(in: new, from: .request), by: \.place)
            for use in values(in: old, from: .request) {
                // A value that both runs have is the same thing in both, even if the client has chosen another.
                guard let issued = before[use.value], issued.place.field.side == .response, after[use.value] == nil,
                    use.hasSameMeaning(as: issued), LinkCriteria.isIdentifier(use.value, name: issued.place.field.name),
                    let value = current[use.place]?.first?.value, before[value] == nil,
                    after[value]?.place.general == issued.place.general
                else { continue }
                found.append((issued, value))
            }
        }
        return found.distinct(by: \.recorded.value)
    }

    /// Each value of the conversation in the place where it first stood.
    private var firstAppearances: [Bytes: LinkableValue] {
        let head = response.map { LinkableValue.all(in: $0.head(with: $0.headers), url: request.url) } ?? []
        let all =
            LinkableValue.all(in: request.opening, url: request.url) + head
            + allMessages.flatMap { values(in: $0.message, from: $0.side) }
        return Dictionary(all.map { ($0.value, $0) }) { first, _ in first }
    }

    private func values(in message: Message, from side: FieldPath.Side) -> [LinkableValue] {
        let all =
            side == .request
            ? LinkableValue.all(in: message.asRequest(in: request), url: request.url)
            : response.map { LinkableValue.all(in: message.asResponse(in: $0), url: request.url) } ?? []
        return all.filter { $0.place.field.part == .body }
    }
}

extension Interaction {
    /// Whether another response still has each value of this one that the client's messages send back.
    func keepsValuesThatMessagesUse(in new: HTTPResponse) -> Bool {
        guard let response, !request.messages.isEmpty else { return true }
        let used = LinkableValue.all(in: request, url: request.url) { $0.place.field.part == .body }
        let usedByValue = Dictionary(grouping: used, by: \.value)
        let kept = Set(LinkableValue.all(in: new, url: request.url).map(\.value))
        return LinkableValue.all(in: response, url: request.url).allSatisfy { issued in
            kept.contains(issued.value) || !LinkCriteria.isIdentifier(issued.value, name: issued.place.field.name)
                || usedByValue[issued.value]?.contains(where: issued.hasSameMeaning) != true
        }
    }
}
