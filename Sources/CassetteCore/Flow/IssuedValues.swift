/// The values that a cassette's responses issue and its later requests send back, such as ids, cursors and tokens.
struct IssuedValues {

    private let interactions: [Interaction]
    /// For each interaction, the values of its response that a later request sends.
    private(set) var byInteraction: [[LinkableValue]]
    /// For each route, the places in its response bodies that issue values.
    private var bodyPlaces: [Route: Set<LinkableValue.Place>] = [:]

    init(_ interactions: [Interaction]) {
        self.interactions = interactions
        var uses: [Bytes: [(index: Int, use: LinkableValue)]] = [:]
        for (index, ownUses) in interactions.mapInParallel({ Self.uses(in: $0.request) }).enumerated() {
            for use in ownUses {
                // Only the first and the last use under each name are kept. They tell whether a value is used before or
                // after a response.
                let sameName = (uses[use.value] ?? []).indices.filter {
                    uses[use.value]?[$0].use.idKinds == use.idKinds
                }
                if sameName.count > 1 {
                    uses[use.value]?[sameName[1]].index = index
                } else {
                    uses[use.value, default: []].append((index, use))
                }
            }
        }
        let candidates = interactions.inParallel { [uses] part in
            part.indices.map { index -> [LinkableValue] in
                guard let response = part[index].response, index + 1 < interactions.count else { return [] }
                return LinkableValue.all(in: response, url: part[index].request.url) { candidate in
                    uses[candidate.value]?.contains { $0.index > index && $0.use.hasSameMeaning(as: candidate) } == true
                } mayMatter: { value in
                    uses[value]?.contains { $0.index > index } == true
                }
            }
        }
        var alreadyIssued: Set<Bytes> = []
        byInteraction = candidates.joined().enumerated().map { index, usedLater in
            let found = usedLater.filter { candidate in
                let indices = (uses[candidate.value] ?? []).filter { $0.use.hasSameMeaning(as: candidate) }.map(\.index)
                // If the client sent the value first, the response only echoes it. A cookie counts as issued anyway.
                let isEcho =
                    indices.contains { $0 <= index } && !alreadyIssued.contains(candidate.value)
                    && candidate.place.field.part != .cookie
                let name = (candidate.place.inner ?? candidate.place.field).name
                return !isEcho
                    && (candidate.place.field.part == .cookie || LinkCriteria.isIdentifier(candidate.value, name: name))
            }.distinct(by: \.value)
            alreadyIssued.formUnion(found.map(\.value))
            return found
        }
        for (interaction, found) in zip(interactions, byInteraction) {
            for issued in found where issued.place.field.part == .body {
                bodyPlaces[Route(of: interaction.request), default: []].insert(issued.place.general)
            }
        }
    }

    /// Looks in a live response at the places where the recording at `index` issued values.
    /// - Returns: Each issued value with its counterpart, which is nil if the response no longer has one.
    func counterparts(in live: HTTPResponse, of index: Int) -> [(recorded: LinkableValue, current: Bytes?)] {
        guard !byInteraction[index].isEmpty, let recorded = interactions[index].response else { return [] }
        let places = Set(byInteraction[index].map(\.place.general))
        let before = candidates(in: recorded, of: index, at: places)
        let after = candidates(in: live, of: index, at: places)
        let oldByPlace = Dictionary(grouping: before, by: \.place)
        let newByPlace = Dictionary(grouping: after, by: \.place)
        let oldValues = Set(before.map(\.value))
        let newValues = Set(after.map(\.value))
        return byInteraction[index].map { issued in
            guard !newValues.contains(issued.value) else { return (issued, issued.value) }
            let position = oldByPlace[issued.place]?.firstIndex { $0.value == issued.value } ?? 0
            let inPlace = newByPlace[issued.place]?.dropFirst(position).first?.value
            // If the place now holds another recorded value, a list has shifted. That value is a different item, so it
            // is not linked.
            return (issued, inPlace.flatMap { oldValues.contains($0) ? nil : $0 })
        }
    }

    /// Whether the recorded requests would still follow if `new` replaced the recorded response.
    ///
    /// It must issue the same values in the same places. Where the client used every value of a kind, such as each id
    /// of a list or each page's cursor, it must issue no further one.
    func keepsIssuedValues(_ index: Int, becoming new: HTTPResponse) -> Bool {
        guard interactions[index].keepsValuesThatMessagesUse(in: new) else { return false }
        let own = Set(byInteraction[index].map(\.place.general))
        let places = own.union(bodyPlaces[Route(of: interactions[index].request)] ?? [])
        guard !places.isEmpty, let recorded = interactions[index].response else { return true }
        let before = candidates(in: recorded, of: index, at: places)
        let after = candidates(in: new, of: index, at: places)
        let newByPlace = Dictionary(grouping: after, by: \.place)
        let used = Set(byInteraction[index].map(\.value))
        let optional = Set(before.filter { !used.contains($0.value) }.map(\.place.general))
        return byInteraction[index].allSatisfy { old in
            newByPlace[old.place]?.contains { $0.value == old.value } == true
        }
            && after.allSatisfy { used.contains($0.value) || optional.contains($0.place.general) }
    }

    private func candidates(in response: HTTPResponse, of index: Int, at places: Set<LinkableValue.Place>)
        -> [LinkableValue]
    {
        LinkableValue.all(in: response, url: interactions[index].request.url) { places.contains($0.place.general) }
    }

    /// A placeholder counts as a use wherever it occurs, even inside a longer value.
    private static func uses(in request: HTTPRequest) -> [LinkableValue] {
        let place = LinkableValue.Place(field: FieldPath(.request, .body), inner: nil)
        return LinkableValue.all(in: request, url: request.url)
            + request.placeholderNames.map { LinkableValue(place: place, value: Placeholder.text($0), idKinds: []) }
    }
}
