/// What becomes of a cassette's values when a response is replaced by another answer to the same request.
extension ValueFlow {
    /// A recorded value, and the one that stands in its place now. That is nil if there is none.
    package typealias Counterpart = (recorded: LinkableValue, live: Bytes?)

    /// Looks in a live response at the places where the recording at `index` issued values.
    ///
    /// An id that an earlier write made is left out. It stands for what that write made in the live run, whatever a later
    /// list has in its place.
    package func counterparts(in live: HTTPResponse, of index: Int) -> [Counterpart] {
        let issued = issued(at: index).filter { !isShownAgain($0.value, at: index) }
        guard !issued.isEmpty, let recorded = interactions[index].response else { return [] }
        let places = Set(issued.map(\.place.general))
        let before = values(in: recorded, of: index, at: places)
        let after = values(in: live, of: index, at: places)
        let oldByPlace = Dictionary(grouping: before, by: \.place)
        let newByPlace = Dictionary(grouping: after, by: \.place)
        let oldValues = Set(before.map(\.value))
        let newValues = Set(after.map(\.value))
        return issued.map { value in
            if newValues.contains(value.value) { return (value, value.value) }
            let position = oldByPlace[value.place]?.firstIndex { $0.value == value.value } ?? 0
            guard let inPlace = newByPlace[value.place]?.dropFirst(position).first?.value else { return (value, nil) }
            // If the place now holds another recorded value, a list has shifted, and that is a different item.
            return (value, oldValues.contains(inPlace) ? nil : inPlace)
        }
    }

    /// For the values that the client of a conversation sent back, those that another client sent in their places.
    package func counterparts(inConversation live: Interaction, of index: Int) -> [Counterpart] {
        let recording = interactions[index]
        guard !live.request.messages.isEmpty, !returned(at: index).isEmpty, let before = recording.response,
            let after = live.response
        else { return [] }
        let returnedBefore = Dictionary(grouping: returned(at: index), by: \.value)
        let returnedNow = Dictionary(grouping: ValueFlow([live]).returned(at: 0), by: \.value)
        // A value that both runs have is the same thing in both, even if the client has chosen another.
        let inBothRuns = allValues(in: before, of: index).intersection(allValues(in: after, of: index))
        var found: [Counterpart] = []
        for (old, new) in zip(recording.request.messages, live.request.messages) {
            let sentNow = Dictionary(grouping: Self.values(in: new, of: live), by: \.place)
            for use in Self.values(in: old, of: recording) where !inBothRuns.contains(use.value) {
                guard let source = returnedBefore[use.value]?.first, use.hasSameMeaning(as: source),
                    let value = sentNow[use.place]?.first?.value, !inBothRuns.contains(value),
                    returnedNow[value]?.first?.place.general == source.place.general
                else { continue }
                found.append((source, value))
            }
        }
        return found.distinct(by: \.recorded.value)
    }

    /// Whether the client would still make the later requests if it got `new` in place of the response at `index`.
    package func laterRequestsFollow(from new: HTTPResponse, at index: Int) -> Bool {
        guard let old = interactions[index].response else { return true }
        return keepsReturnedValues(new, at: index) && keepsIssuedValues(new, inPlaceOf: old, at: index)
            && keepsFollowedLinks(new, inPlaceOf: old, at: index) && keepsMadeIDs(new, at: index)
    }

    /// Whether later requests depend on a value of the response at `index`, or on a part of it if it is a link.
    /// - Parameter name: The name of its field. A short value counts only as an id.
    func isNeeded(_ value: Bytes, named name: String?, after index: Int) -> Bool {
        func isNeeded(_ value: Bytes, isID: Bool) -> Bool {
            (isID || value.count >= Words.shortestDistinctive) && isSent(value, after: index)
        }
        if isNeeded(value, isID: name.map(LinkCriteria.isIDName) ?? false) { return true }
        var hasNeededPart = false
        FieldValue(FieldPath(.response, .header), in: value, at: 0..<value.count).forEachInner(paths: true) { inner in
            guard !inner.value.allSatisfy(\.isLetter) else { return }
            let isID = inner.field.part == .path && inner.value.allSatisfy(\.isDigit)
            if isNeeded(inner.value, isID: isID) { hasNeededPart = true }
        }
        return hasNeededPart
    }

    private func keepsReturnedValues(_ new: HTTPResponse, at index: Int) -> Bool {
        let returned = returned(at: index).map(\.value)
        return returned.isEmpty || allValues(in: new, of: index).isSuperset(of: returned)
    }

    private func keepsMadeIDs(_ new: HTTPResponse, at index: Int) -> Bool {
        let sightings = usesOfWhatWasMade(at: index).flatMap(\.origin.sightings)
        guard !sightings.isEmpty else { return true }
        let values = mentions(in: new, answering: index)
        return sightings.allSatisfy { $0.counterparts(among: values) == [$0.mention.value] }
    }

    /// It must issue the same values in the same places. Where the client used every value of a kind, such as each id
    /// of a list or each page's cursor, it must issue no further one.
    private func keepsIssuedValues(_ new: HTTPResponse, inPlaceOf old: HTTPResponse, at index: Int) -> Bool {
        let issued = issued(at: index)
        let places = issuingPlaces(on: Route(of: interactions[index].request)).union(issued.map(\.place.general))
        guard !places.isEmpty else { return true }
        let after = values(in: new, of: index, at: places)
        let newByPlace = Dictionary(grouping: after, by: \.place)
        for value in issued where newByPlace[value.place]?.contains(where: { $0.value == value.value }) != true {
            return false
        }
        let used = Set(issued.map(\.value))
        let unused = values(in: old, of: index, at: places).filter { !used.contains($0.value) }
        let placesWithChoice = Set(unused.map(\.place.general))
        return after.allSatisfy { used.contains($0.value) || placesWithChoice.contains($0.place.general) }
    }

    private func keepsFollowedLinks(_ new: HTTPResponse, inPlaceOf old: HTTPResponse, at index: Int) -> Bool {
        let request = interactions[index].request
        let oldHop = request.redirected(by: old)?.url.text
        if let newHop = request.redirected(by: new)?.url.text, newHop != oldHop {
            guard let oldHop, !isSent(oldHop, after: index) else { return false }
        }
        let ownLinks = [request.url.text, request.url.target]
        let followed = Self.links(in: old).subtracting(ownLinks).filter { isSent($0, after: index) }
        return followed.isEmpty || followed.isSubset(of: Self.links(in: new))
    }

    private func values(in response: HTTPResponse, of index: Int, at places: Set<LinkableValue.Place>)
        -> [LinkableValue]
    {
        LinkableValue.all(in: response, url: interactions[index].request.url) { places.contains($0.place.general) }
    }

    private func allValues(in response: HTTPResponse, of index: Int) -> Set<Bytes> {
        Set(LinkableValue.all(in: response, url: interactions[index].request.url).map(\.value))
    }

    private static func values(in message: Message, of conversation: Interaction) -> [LinkableValue] {
        let request = message.asRequest(in: conversation.request)
        return LinkableValue.all(in: request, url: request.url) { $0.place.field.part == .body }
    }

    private static func links(in response: HTTPResponse) -> Set<Bytes> {
        var links: Set<Bytes> = []
        response.forEachFieldValue(withLiterals: false) { leaf in
            let value = leaf.value
            if value.hasPrefix("/") && value.count > 1 || value.hasPrefix("http") { links.insert(value) }
            if leaf.field.part == .header { links.formUnion(value.angleBracketedRanges.map(value.slice)) }
        }
        return links
    }
}

/// The values that the requests after one interaction send.
package struct UsedValues {
    package let flow: ValueFlow
    package let index: Int

    package init(flow: ValueFlow, index: Int) {
        self.flow = flow
        self.index = index
    }

    package func contains(_ value: Bytes, name: String?) -> Bool { flow.isNeeded(value, named: name, after: index) }
}
