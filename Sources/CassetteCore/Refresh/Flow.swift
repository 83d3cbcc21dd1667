/// The values that a cassette's responses hand to its later requests, and what each has become in this run.
struct Flow {
    enum Fate {
        case live(Bytes, issuer: HTTPURL)
        /// The request that hands it out was skipped or unverified, or its live response no longer holds it.
        case skipped(by: String), unverified(by: String), gone(from: String)
    }

    private let interactions: [Interaction]
    /// For each interaction, the values of its response that a later request sends.
    private var handouts: [[Candidate]]
    /// For each route, the places of its bodies that hand values out.
    private var bodyPlaces: [Bytes: Set<Candidate.Place>] = [:]
    private var fates: [Bytes: [(handout: Candidate, fate: Fate)]] = [:]
    /// Recorded values by their live ones.
    private var recordedValues: [Bytes: [Candidate]] = [:]

    init(_ interactions: [Interaction]) {
        self.interactions = interactions
        var uses: [Bytes: [(index: Int, use: Candidate)]] = [:]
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
        var handedOut: Set<Bytes> = []
        handouts = interactions.enumerated().map { index, interaction in
            guard let response = interaction.response, index + 1 < interactions.count else { return [] }
            var seen: Set<Bytes> = []
            let found = Candidate.all(in: response, url: interaction.request.url) { candidate in
                let indices = (uses[candidate.value] ?? []).filter { $0.use.isSameThing(as: candidate) }.map(\.index)
                // What the client sent first is only echoed, unless it comes back as a cookie.
                let isEcho =
                    indices.contains { $0 <= index } && !handedOut.contains(candidate.value)
                    && candidate.place.field.part != .cookie
                let name = (candidate.place.inner ?? candidate.place.field).name
                return !isEcho && indices.contains { $0 > index }
                    && (candidate.place.field.part == .cookie || CarriedValue.isHandle(candidate.value, name: name))
                    && seen.insert(candidate.value).inserted
            }
            handedOut.formUnion(found.map(\.value))
            return found
        }
        for (interaction, found) in zip(interactions, handouts) {
            for handout in found where handout.place.field.part == .body {
                bodyPlaces[Player.route(of: interaction.request), default: []].insert(handout.place.general)
            }
        }
    }

    /// Notes what the live response holds in the places where the recorded one handed values out.
    mutating func answered(_ index: Int, with live: HTTPResponse, from url: HTTPURL, title: String) {
        guard !handouts[index].isEmpty, let recorded = interactions[index].response else { return }
        let places = Set(handouts[index].map(\.place.general))
        let (before, after) = (
            candidates(in: recorded, of: index, at: places), candidates(in: live, of: index, at: places)
        )
        let (oldByPlace, newByPlace) = (
            Dictionary(grouping: before, by: \.place), Dictionary(grouping: after, by: \.place)
        )
        let (oldValues, liveValues) = (Set(before.map(\.value)), Set(after.map(\.value)))
        for handout in handouts[index] {
            let position = oldByPlace[handout.place]?.firstIndex { $0.value == handout.value } ?? 0
            // A neighbour that has moved up into its place is another thing, and does not stand for it.
            let inPlace = (newByPlace[handout.place]?.dropFirst(position).first?.value).flatMap {
                oldValues.contains($0) ? nil : $0
            }
            guard let value = liveValues.contains(handout.value) ? handout.value : inPlace else {
                set(.gone(from: title), for: handout)
                continue
            }
            set(.live(value, issuer: url), for: handout)
            if value != handout.value { recordedValues[value, default: []].append(handout) }
        }
    }

    /// Whether `new`, in place of the recorded response, hands out the same values in the same places, and no more
    /// where the client took them all: from every element of a list, or as the cursor of each page.
    func survives(_ index: Int, becoming new: HTTPResponse) -> Bool {
        let own = Set(handouts[index].map(\.place.general))
        let places = own.union(bodyPlaces[Player.route(of: interactions[index].request)] ?? [])
        guard !places.isEmpty, let recorded = interactions[index].response else { return true }
        let (before, after) = (
            candidates(in: recorded, of: index, at: places), candidates(in: new, of: index, at: places)
        )
        let newByPlace = Dictionary(grouping: after, by: \.place)
        let used = Set(handouts[index].map(\.value))
        let optional = Set(before.filter { !used.contains($0.value) }.map(\.place.general))
        return handouts[index].allSatisfy { old in newByPlace[old.place]?.contains { $0.value == old.value } == true }
            && after.allSatisfy { used.contains($0.value) || optional.contains($0.place.general) }
    }

    private func candidates(in response: HTTPResponse, of index: Int, at places: Set<Candidate.Place>) -> [Candidate] {
        Candidate.all(in: response, url: interactions[index].request.url) { places.contains($0.place.general) }
    }

    /// Notes that an interaction gave no live response. A value that an earlier one did give stays as it is.
    mutating func failed(_ index: Int, _ fate: Fate) {
        for handout in handouts[index] where self.fate(of: handout) == nil { set(fate, for: handout) }
    }

    /// Nil for a value that no response so far has handed out.
    func fate(of use: Candidate) -> Fate? {
        fates[use.value]?.last { $0.handout.isSameThing(as: use) }?.fate
    }

    func fate(ofPlaceholder name: String) -> Fate? {
        fates[Placeholder.text(name)]?.last?.fate
    }

    /// A client's request with recorded values and placeholders for the live ones that it was given.
    func restoring(_ request: HTTPRequest) -> HTTPRequest {
        guard !recordedValues.isEmpty else { return request }
        return Candidate.rewriting(request, url: request.url) { live in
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
        let known = Dictionary(grouping: Candidate.all(in: recorded, url: url), by: \.place.general).mapValues {
            Set($0.map(\.value))
        }
        return Candidate.rewriting(response, url: url) { live in
            guard let handouts = recordedValues[live.value], case let there = known[live.place.general] ?? [],
                !there.contains(live.value)
            else { return nil }
            return handouts.last {
                $0.isSameThing(as: live) && !Placeholder.occurs(in: $0.value)
                    && (live.value.count >= CarriedValue.shortest || there.contains($0.value))
            }?.value
        } ?? response
    }

    /// The live secrets that responses have handed out, by their placeholders.
    var issuedSecrets: [(name: String, value: Bytes)] {
        recordedValues.flatMap { live, handouts in
            handouts.compactMap { Placeholder.whole($0.value).map { ($0.name, live) } }
        }
        .sorted { $0.name < $1.name }
    }

    private mutating func set(_ fate: Fate, for handout: Candidate) {
        fates[handout.value, default: []].removeAll { $0.handout.subjects == handout.subjects }
        fates[handout.value, default: []].append((handout, fate))
    }

    /// A placeholder is a use wherever it stands, even inside a longer value.
    private static func uses(in request: HTTPRequest) -> [Candidate] {
        let place = Candidate.Place(field: Field(.request, .body), inner: nil)
        return Candidate.all(in: request, url: request.url)
            + request.placeholderNames.map { Candidate(place: place, value: Placeholder.text($0), subjects: []) }
    }
}

extension Candidate.Place {
    fileprivate var general: Candidate.Place { Candidate.Place(field: field.anyElement, inner: inner) }
}
