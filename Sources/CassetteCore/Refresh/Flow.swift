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
                // What the client sent first is only echoed.
                let isEcho = indices.contains { $0 <= index } && !handedOut.contains(candidate.value)
                let name = (candidate.place.inner ?? candidate.place.field).name
                return !isEcho && indices.contains { $0 > index }
                    && (candidate.place.field.part == .cookie || CarriedValue.isHandle(candidate.value, name: name))
                    && seen.insert(candidate.value).inserted
            }
            handedOut.formUnion(found.map(\.value))
            return found
        }
    }

    /// Notes what the live response holds in the places where the recorded one handed values out.
    /// - Returns: Whether a value is still there but in another place, as when a list has a new first element.
    mutating func answered(_ index: Int, with live: HTTPResponse, from url: HTTPURL, title: String) -> Bool {
        guard !handouts[index].isEmpty, let recorded = interactions[index].response else { return false }
        let places = Set(handouts[index].map(\.place.general))
        let (before, after) = (
            Candidate.all(in: recorded, url: interactions[index].request.url) { places.contains($0.place.general) },
            Candidate.all(in: live, url: interactions[index].request.url) { places.contains($0.place.general) }
        )
        let (oldByPlace, newByPlace) = (
            Dictionary(grouping: before, by: \.place), Dictionary(grouping: after, by: \.place)
        )
        let liveValues = Set(after.map(\.value))
        var didMove = false
        for handout in handouts[index] {
            let position = oldByPlace[handout.place]?.firstIndex { $0.value == handout.value } ?? 0
            let inPlace = newByPlace[handout.place]?.dropFirst(position).first?.value
            guard let value = liveValues.contains(handout.value) ? handout.value : inPlace else {
                set(.gone(from: title), for: handout)
                continue
            }
            didMove = didMove || value != inPlace
            set(.live(value, issuer: url), for: handout)
            if value != handout.value { recordedValues[value, default: []].append(handout) }
        }
        return didMove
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

    /// The message with recorded values in place of the live ones that stand for them.
    /// - Parameter secrets: Whether to put placeholders back too.
    func restoring<Message: HTTPMessage>(_ message: Message, url: HTTPURL, secrets: Bool) -> Message {
        guard !recordedValues.isEmpty else { return message }
        return Candidate.rewriting(message, url: url) { live in
            recordedValues[live.value]?.last {
                $0.isSameThing(as: live) && (secrets || !Placeholder.occurs(in: $0.value))
            }?.value
        } ?? message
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
