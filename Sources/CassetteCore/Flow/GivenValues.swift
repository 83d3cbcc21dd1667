/// The second half of `ValueFlow`'s analysis, which finds where the responses hold what the requests send.
struct GivenValues {
    private struct Occurrence {
        let value: Bytes
        let step: FlowStep
        /// It is nil for a generated part of a longer text, which has no place of its own.
        var linkable: LinkableValue?
    }

    /// A response's `Date` and a time in its body may be read this far apart.
    private static let presentSecondTolerance: Int = 2

    private(set) var traces: [Bytes: ValueTrace]
    private(set) var issued: [Int: [LinkableValue]] = [:]
    private(set) var returned: [Int: [LinkableValue]] = [:]
    private(set) var bodyPlaces: [Route: Set<LinkableValue.Place>] = [:]
    private var allIssued: Set<Bytes> = []

    init(_ interactions: [Interaction], sent: SentValues) {
        traces = sent.traces
        let found = interactions.inParallel { part in
            part.indices.map { index in Self.occurrences(in: part[index], at: index, sent: sent) }
        }
        for (index, occurrences) in found.joined().enumerated() where !occurrences.isEmpty {
            add(occurrences, of: interactions[index], at: index)
        }
    }

    private mutating func add(_ occurrences: [Occurrence], of interaction: Interaction, at index: Int) {
        var forLaterRequests: [LinkableValue] = []
        var forOwnMessages: [LinkableValue] = []
        for occurrence in occurrences {
            let isPresentSecond = Self.isPresentSecond(occurrence.value, in: interaction)
            traces[occurrence.value]?.noteGiven(at: occurrence.step, isPresentSecond: isPresentSecond)
            guard let value = occurrence.linkable else { continue }
            let uses = (traces[value.value]?.uses ?? []).filter { value.mayBeID(ofKinds: $0.idKinds) }
            guard isHandedOut(value, at: occurrence.step, uses: uses) else { continue }
            if uses.contains(where: { $0.last.index > index }) { forLaterRequests.append(value) }
            if !interaction.request.messages.isEmpty, uses.contains(where: { $0.first.index <= index }) {
                forOwnMessages.append(value)
            }
        }
        if !forLaterRequests.isEmpty { issued[index] = forLaterRequests.distinct(by: \.value) }
        if !forOwnMessages.isEmpty { returned[index] = forOwnMessages.distinct(by: \.value) }
        for value in issued[index] ?? [] {
            allIssued.insert(value.value)
            if value.place.field.part == .body {
                bodyPlaces[Route(of: interaction.request), default: []].insert(value.place.general)
            }
        }
    }

    /// - Parameter uses: Those that mean the same thing as this occurrence.
    private func isHandedOut(_ value: LinkableValue, at step: FlowStep, uses: [ValueTrace.Use]) -> Bool {
        guard uses.contains(where: { step < $0.last }) else { return false }
        // A cookie is the API's to set, even if the client brought it along.
        if value.place.field.part == .cookie { return true }
        let isEcho = uses.contains { $0.first < step } && !allIssued.contains(value.value)
        let name = (value.place.inner ?? value.place.field).name
        return !isEcho && LinkCriteria.isIdentifier(value.value, name: name)
    }

    private static func isPresentSecond(_ value: Bytes, in interaction: Interaction) -> Bool {
        guard value.count == 10, let time = Timestamp.whole(value),
            let date = interaction.response?.headers["Date"].flatMap(HTTPDate.parse)
        else { return false }
        return time.isNear(date, within: presentSecondTolerance)
    }

    /// The values of a response that its own or a later request sends.
    private static func occurrences(in interaction: Interaction, at index: Int, sent: SentValues) -> [Occurrence] {
        guard let response = interaction.response else { return [] }
        let turns = response.messages.filter(\.isData).map(\.turn)
        func isSentLater(_ value: Bytes) -> Bool { sent.traces[value]?.isSent(after: index) ?? false }
        var found: [Occurrence] = []
        response.forEachFieldValue { leaf in
            var step = FlowStep.response(index)
            if leaf.field.part == .events, let lastTurn = turns.last, let number = leaf.field.indices.first {
                step = .response(index, afterMessages: number < turns.count ? turns[number] : lastTurn)
            }
            for value in LinkableValue.all(in: leaf, url: interaction.request.url, mayMatter: isSentLater) {
                found.append(Occurrence(value: value.value, step: step, linkable: value))
            }
            guard !sent.parts.isEmpty, LinkCriteria.isLinkable(leaf) else { return }
            for part in parts(in: leaf.value, among: sent.parts) where isSentLater(part) {
                found.append(Occurrence(value: part, step: step))
            }
        }
        return found
    }

    private static func parts(in text: Bytes, among known: PatternSet<Void>) -> [Bytes] {
        let decoded = text.percentDecoded()
        var found: [Bytes] = []
        for spelling in decoded == text ? [text] : [text, decoded] {
            for (range, _) in known.wholeMatches(in: spelling) {
                let match = spelling.slice(range)
                // Only the longest match at each place is found, and its first pieces may be known too.
                let pieceEnds = match.indices.filter { !match[$0].isAlphanumeric }
                found += pieceEnds.map { match.slice(0..<$0) }.filter { known[$0] != nil } + [match]
            }
        }
        return found
    }
}
