/// The values that a cassette's responses hand to its later requests, and what each has become in this run.
struct ValueLinks {
    enum LiveValue {
        case live(Bytes, issuer: HTTPURL)
        /// The request that hands it out was skipped or unverified, or its live response no longer holds it.
        case skipped(by: String), unverified(by: String), gone(from: String)
    }

    private let interactions: [Interaction]
    /// For each interaction, the values of its response that a later request sends.
    private var issuedValues: [[LinkableValue]]
    /// For each route, the places of its bodies that hand values out.
    private var bodyPlaces: [Bytes: Set<LinkableValue.Place>] = [:]
    private var liveValues: [Bytes: [(issued: LinkableValue, liveValue: LiveValue)]] = [:]
    /// Recorded values by their live ones.
    private var recordedValues: [Bytes: [LinkableValue]] = [:]

    init(_ interactions: [Interaction]) {
        self.interactions = interactions
        var uses: [Bytes: [(index: Int, use: LinkableValue)]] = [:]
        for (index, interaction) in interactions.enumerated() {
            for use in Self.uses(in: interaction.request) {
                // The first and the last use under each name tell all that is needed.
                let sameName = (uses[use.value] ?? []).indices.filter {
                    uses[use.value]?[$0].use.subjects == use.subjects
                }
                if sameName.count > 1 {
                    uses[use.value]?[sameName[1]].index = index
                } else {
                    uses[use.value, default: []].append((index, use))
                }
            }
        }
        var alreadyIssued: Set<Bytes> = []
        issuedValues = interactions.enumerated().map { index, interaction in
            guard let response = interaction.response, index + 1 < interactions.count else { return [] }
            var seen: Set<Bytes> = []
            let found = LinkableValue.all(in: response, url: interaction.request.url) { candidate in
                let indices = (uses[candidate.value] ?? []).filter { $0.use.isSameThing(as: candidate) }.map(\.index)
                // What the client sent first is only echoed, unless it comes back as a cookie.
                let isEcho =
                    indices.contains { $0 <= index } && !alreadyIssued.contains(candidate.value)
                    && candidate.place.field.part != .cookie
                let name = (candidate.place.inner ?? candidate.place.field).name
                return !isEcho && indices.contains { $0 > index }
                    && (candidate.place.field.part == .cookie || LinkCriteria.isHandle(candidate.value, name: name))
                    && seen.insert(candidate.value).inserted
            }
            alreadyIssued.formUnion(found.map(\.value))
            return found
        }
        for (interaction, found) in zip(interactions, issuedValues) {
            for issued in found where issued.place.field.part == .body {
                bodyPlaces[RequestMatcher.route(of: interaction.request), default: []].insert(issued.place.general)
            }
        }
    }

    /// Notes what the live response holds in the places where the recorded one handed values out.
    mutating func answered(_ index: Int, with live: HTTPResponse, from url: HTTPURL, title: String) {
        guard !issuedValues[index].isEmpty, let recorded = interactions[index].response else { return }
        let places = Set(issuedValues[index].map(\.place.general))
        let before = candidates(in: recorded, of: index, at: places)
        let after = candidates(in: live, of: index, at: places)
        let oldByPlace = Dictionary(grouping: before, by: \.place)
        let newByPlace = Dictionary(grouping: after, by: \.place)
        let oldValues = Set(before.map(\.value))
        let liveValues = Set(after.map(\.value))
        for issued in issuedValues[index] {
            let position = oldByPlace[issued.place]?.firstIndex { $0.value == issued.value } ?? 0
            // A neighbour that has moved up into its place is another thing, and does not stand for it.
            let inPlace = (newByPlace[issued.place]?.dropFirst(position).first?.value).flatMap {
                oldValues.contains($0) ? nil : $0
            }
            guard let value = liveValues.contains(issued.value) ? issued.value : inPlace else {
                set(.gone(from: title), for: issued)
                continue
            }
            set(.live(value, issuer: url), for: issued)
            if value != issued.value { recordedValues[value, default: []].append(issued) }
        }
    }

    /// Whether `new`, in place of the recorded response, hands out the same values in the same places, and no more
    /// where the client took them all: from every element of a list, or as the cursor of each page.
    func survives(_ index: Int, becoming new: HTTPResponse) -> Bool {
        let own = Set(issuedValues[index].map(\.place.general))
        let places = own.union(bodyPlaces[RequestMatcher.route(of: interactions[index].request)] ?? [])
        guard !places.isEmpty, let recorded = interactions[index].response else { return true }
        let before = candidates(in: recorded, of: index, at: places)
        let after = candidates(in: new, of: index, at: places)
        let newByPlace = Dictionary(grouping: after, by: \.place)
        let used = Set(issuedValues[index].map(\.value))
        let optional = Set(before.filter { !used.contains($0.value) }.map(\.place.general))
        return issuedValues[index].allSatisfy { old in newByPlace[old.place]?.contains { $0.value == old.value } == true
        }
            && after.allSatisfy { used.contains($0.value) || optional.contains($0.place.general) }
    }

    private func candidates(in response: HTTPResponse, of index: Int, at places: Set<LinkableValue.Place>)
        -> [LinkableValue]
    {
        LinkableValue.all(in: response, url: interactions[index].request.url) { places.contains($0.place.general) }
    }

    /// Notes that an interaction gave no live response. A value that an earlier one did give stays as it is.
    mutating func failed(_ index: Int, _ liveValue: LiveValue) {
        for issued in issuedValues[index] where self.liveValue(of: issued) == nil { set(liveValue, for: issued) }
    }

    /// Nil for a value that no response so far has handed out.
    func liveValue(of use: LinkableValue) -> LiveValue? {
        liveValues[use.value]?.last { $0.issued.isSameThing(as: use) }?.liveValue
    }

    func liveValue(ofPlaceholder name: String) -> LiveValue? {
        liveValues[Placeholder.text(name)]?.last?.liveValue
    }

    /// A client's request with recorded values and placeholders for the live ones that it was given.
    func restoring(_ request: HTTPRequest) -> HTTPRequest {
        guard !recordedValues.isEmpty else { return request }
        return LinkableValue.rewriting(request, url: request.url) { live in
            recordedValues[live.value]?.last { $0.isSameThing(as: live) }?.value
        } ?? request
    }

    /// A live response with recorded values for the live ones that stand for them. Secrets are left to redaction.
    ///
    /// A value may be equal by chance, so the recording must bear it out: it does not have the live value in that
    /// field, and it does have the recorded one there if that is short.
    func restoring(_ response: HTTPResponse, of index: Int) -> HTTPResponse {
        guard !recordedValues.isEmpty, let recorded = interactions[index].response else { return response }
        let url = interactions[index].request.url
        let known = Dictionary(grouping: LinkableValue.all(in: recorded, url: url), by: \.place.general).mapValues {
            Set($0.map(\.value))
        }
        return LinkableValue.rewriting(response, url: url) { live in
            guard let issuedValues = recordedValues[live.value], case let there = known[live.place.general] ?? [],
                !there.contains(live.value)
            else { return nil }
            return issuedValues.last {
                $0.isSameThing(as: live) && !Placeholder.occurs(in: $0.value)
                    && (live.value.count >= LinkCriteria.shortest || there.contains($0.value))
            }?.value
        } ?? response
    }

    /// The live secrets that responses have handed out, by their placeholders.
    var issuedSecrets: [(name: String, value: Bytes)] {
        recordedValues.flatMap { live, issuedValues in
            issuedValues.compactMap { Placeholder.whole($0.value).map { ($0.name, live) } }
        }
        .sorted { $0.name < $1.name }
    }

    private mutating func set(_ liveValue: LiveValue, for issued: LinkableValue) {
        liveValues[issued.value, default: []].removeAll { $0.issued.subjects == issued.subjects }
        liveValues[issued.value, default: []].append((issued, liveValue))
    }

    /// A placeholder is a use wherever it stands, even inside a longer value.
    private static func uses(in request: HTTPRequest) -> [LinkableValue] {
        let place = LinkableValue.Place(field: FieldPath(.request, .body), inner: nil)
        return LinkableValue.all(in: request, url: request.url)
            + request.placeholderNames.map { LinkableValue(place: place, value: Placeholder.text($0), subjects: []) }
    }
}

extension LinkableValue.Place {
    fileprivate var general: LinkableValue.Place { LinkableValue.Place(field: field.anyElement, inner: inner) }
}
