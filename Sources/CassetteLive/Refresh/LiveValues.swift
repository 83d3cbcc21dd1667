import CassetteCore
import CassetteEngine

/// What has become of each id and token that the recorded responses issued, in one refresh.
struct LiveValues {
    enum Status {
        case live(Bytes, issuer: HTTPURL)
        /// The request that issues it was skipped or unverified, or its live response no longer holds it.
        case lacking(RefreshReason.Lack, from: Route)
    }

    /// What came of the latest request to issue a value. The live value itself is in `bindings`.
    private enum Outcome {
        case issued(by: HTTPURL)
        case lacking(RefreshReason.Lack, from: Route)
    }

    /// By recorded value, for each of its meanings.
    private var outcomes: [Bytes: [(recorded: LinkableValue, outcome: Outcome)]] = [:]
    /// It keeps earlier live values too, since responses and the client may still have them.
    private var bindings: Bindings = Bindings()
    /// The live secrets that responses have issued, each with the name of its placeholder.
    private(set) var issuedSecrets: [(name: String, value: Bytes)] = []

    var isEmpty: Bool { outcomes.isEmpty }

    mutating func note(_ status: Status, of recorded: LinkableValue) {
        outcomes[recorded.value, default: []].removeAll { $0.recorded.idKinds == recorded.idKinds }
        switch status {
        case .lacking(let lack, let source):
            outcomes[recorded.value, default: []].append((recorded, .lacking(lack, from: source)))
        case .live(let value, let issuer):
            outcomes[recorded.value, default: []].append((recorded, .issued(by: issuer)))
            let isNew = value != recorded.value && bindings.bindings(of: value, on: .live).isEmpty
            if isNew, let placeholder = Placeholder.whole(recorded.value) {
                issuedSecrets.append((placeholder.name, value))
            }
            bindings.bind(Binding(issued: recorded, live: value))
        }
    }

    /// Returns nil for a value that no request has issued so far.
    func status(of recorded: LinkableValue) -> Status? {
        outcomes[recorded.value]?.last { $0.recorded.hasSameMeaning(as: recorded) }.map(status)
    }

    func status(ofPlaceholder name: String) -> Status? {
        outcomes[Placeholder.text(name)]?.last.map(status)
    }

    private func status(of recorded: LinkableValue, after outcome: Outcome) -> Status {
        switch outcome {
        case .lacking(let lack, let source):
            return .lacking(lack, from: source)
        case .issued(let issuer):
            // A value that the live API gave again has no binding.
            let bound = bindings.bindings(of: recorded.value, on: .recorded).last { $0.idKinds == recorded.idKinds }
            return .live(bound?.binding.live ?? recorded.value, issuer: issuer)
        }
    }

    /// Returns a client's request with recorded values and placeholders in place of the live ones.
    func restoring(_ request: HTTPRequest) -> HTTPRequest {
        guard !bindings.translatesNothing else { return request }
        return LinkableValue.rewriting(request, url: request.url) { recordedValues(for: $0).last } ?? request
    }

    /// Returns a live response with recorded values in place of the live ones. Secrets are left to redaction.
    ///
    /// Two values may be equal by chance, so a value is not restored if the recording has the live one in that
    /// field. A short value is restored only if the recording has the recorded one there.
    func restoring(_ response: HTTPResponse, like recording: Interaction) -> HTTPResponse {
        guard !bindings.translatesNothing, let recorded = recording.response else { return response }
        let url = recording.request.url
        let valuesByPlace = Self.valuesByPlace(in: recorded, url: url)
        let restored = LinkableValue.rewriting(response, url: url) { live in
            let recordedThere = valuesByPlace[live.place.general] ?? []
            guard !recordedThere.contains(live.value) else { return nil }
            let isLong = live.value.count >= Words.shortestDistinctive
            return recordedValues(for: live).last {
                !Placeholder.occurs(in: $0) && (isLong || recordedThere.contains($0))
            }
        }
        return restored ?? response
    }

    /// Whether restoring would give two records one id, because the live response holds the recorded id as well.
    func wouldRepeatID(in response: HTTPResponse, like recording: Interaction) -> Bool {
        guard !bindings.translatesNothing else { return false }
        let restored = restoring(response, like: recording)
        guard restored.body != response.body else { return false }
        let before = Self.valuesByPlace(in: response, url: recording.request.url)
        let after = Self.valuesByPlace(in: restored, url: recording.request.url)
        return after.contains { place, values in values.count < before[place, default: []].count }
    }

    private static func valuesByPlace(in response: HTTPResponse, url: HTTPURL) -> [LinkableValue.Place: Set<Bytes>] {
        var values: [LinkableValue.Place: Set<Bytes>] = [:]
        for value in LinkableValue.all(in: response, url: url) {
            values[value.place.general, default: []].insert(value.value)
        }
        return values
    }

    private func recordedValues(for live: LinkableValue) -> [Bytes] {
        bindings.bindings(of: live.value, on: .live).filter { live.mayBeID(ofKinds: $0.idKinds) }.map(
            \.binding.recorded)
    }
}
