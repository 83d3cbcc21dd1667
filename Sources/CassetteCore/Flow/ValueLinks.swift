/// The table of linked values of one run. It says which live value each recorded id or token now stands for.
struct ValueLinks {
    /// What a recorded value has become in this run.
    enum LiveValue {
        case live(Bytes, issuer: HTTPURL)
        /// The request that issues it was skipped or unverified, or its live response no longer holds it.
        /// `flag` is what would have the skipped request sent.
        case skipped(by: String, flag: String?), unverified(by: String), gone(from: String)
    }

    private var byRecordedValue: [Bytes: [(recorded: LinkableValue, current: LiveValue)]] = [:]
    /// What the client sends and the live API answers, in the recording's terms.
    var toRecorded: Substitution = Substitution()
    /// What the recording answers, in the terms of this run's client.
    var toCurrent: Substitution = Substitution()

    /// Whether `liveValue` knows any value.
    var hasLiveValues: Bool { !byRecordedValue.isEmpty }

    mutating func link(_ recorded: LinkableValue, to current: LiveValue) {
        byRecordedValue[recorded.value, default: []].removeAll { $0.recorded.idKinds == recorded.idKinds }
        byRecordedValue[recorded.value, default: []].append((recorded, current))
        guard case .live(let value, _) = current else { return }
        let source = LinkableValue(place: recorded.place, value: value, idKinds: recorded.idKinds)
        toRecorded.add(Substitution.Entry(source: source, replacement: recorded.value))
    }

    /// Returns nil for a value that has no link so far.
    func liveValue(of recorded: LinkableValue) -> LiveValue? {
        byRecordedValue[recorded.value]?.last { $0.recorded.hasSameMeaning(as: recorded) }?.current
    }

    func liveValue(ofPlaceholder name: String) -> LiveValue? {
        byRecordedValue[Placeholder.text(name)]?.last?.current
    }

    /// Returns a client's request with recorded values and placeholders in place of the current ones.
    func restoring(_ request: HTTPRequest) -> HTTPRequest {
        guard !toRecorded.isEmpty else { return request }
        return LinkableValue.rewriting(request, url: request.url) { current in
            toRecorded.entries(for: current.value).last { $0.source.hasSameMeaning(as: current) }?.replacement
        } ?? request
    }

    /// Returns a live response with recorded values in place of the current ones. Secrets are left to redaction.
    ///
    /// Two values may be equal by chance, so a value is not restored if the recording has the current one in that
    /// field. A short value is restored only if the recording has the recorded one there.
    func restoring(_ response: HTTPResponse, like recording: Interaction) -> HTTPResponse {
        guard !toRecorded.isEmpty, let recorded = recording.response else { return response }
        let url = recording.request.url
        let known = Dictionary(grouping: LinkableValue.all(in: recorded, url: url), by: \.place.general).mapValues {
            Set($0.map(\.value))
        }
        return LinkableValue.rewriting(response, url: url) { current in
            let there = known[current.place.general] ?? []
            guard !there.contains(current.value) else { return nil }
            return toRecorded.entries(for: current.value).last {
                $0.source.hasSameMeaning(as: current) && !Placeholder.occurs(in: $0.replacement)
                    && (current.value.count >= Words.shortestDistinctive || there.contains($0.replacement))
            }?.replacement
        } ?? response
    }

    /// The live secrets that responses have issued, each with the name of its placeholder.
    var issuedSecrets: [(name: String, value: Bytes)] {
        toRecorded.all.compactMap { entry in Placeholder.whole(entry.replacement).map { ($0.name, entry.source.value) }
        }.sorted { $0.name < $1.name }
    }
}
