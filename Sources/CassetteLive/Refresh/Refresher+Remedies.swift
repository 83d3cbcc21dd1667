import CassetteCore
import CassetteDrift
import CassetteEngine

/// Finds the flags and variables with which a refresh would check the rest of a cassette.
///
/// It looks at what each request needs, and not at why it was stopped, so that one more run is enough.
extension Refresher {
    func remedies(for unchecked: [Int], hiding secrets: SecretSet) -> Report.Remedies {
        var remedies = Report.Remedies()
        let (liveValues, incoming) = state.withLock { ($0.liveValues, $0.incoming) }
        for index in unchecked where canBeSent(index, byClient: incoming[index] != nil, liveValues: liveValues) {
            let recorded = file.cassette.interactions[index]
            if let route = resendPolicy.unallowedRoute(of: recorded, incoming: incoming[index]) {
                remedies.writes.append(secrets.redact(text: options.advice.resend(route)))
            }
            // A client brings its own secrets.
            guard incoming[index] == nil else { continue }
            for name in recorded.request.placeholderNames.sorted() where madeUp.value.hidden[name] == nil {
                addRemedies(forSecret: name, in: recorded.request, liveValues: liveValues, to: &remedies)
            }
        }
        return Report.Remedies(joining: [remedies])
    }

    private func addRemedies(
        forSecret placeholder: String, in request: HTTPRequest, liveValues: LiveValues,
        to remedies: inout Report.Remedies
    ) {
        var name = placeholder
        if name.hasSuffix(SecretSet.base64Suffix), options.secrets.values[name] == nil {
            name.removeLast(SecretSet.base64Suffix.count)
        }
        var issuer: HTTPURL?
        if let source = issuingIndex(ofSecret: name), canBeSent(source, byClient: false, liveValues: liveValues) {
            issuer = resendPolicy.addressedToTarget(file.cassette.interactions[source].request).url
        } else if options.secrets.values[name] == nil {
            remedies.variables.append(options.secrets.variable(for: name))
        }
        let url = resendPolicy.addressedToTarget(request).url
        if !LiveRequestBuilder(options: options, clientOrigin: nil).allows(name, to: url, issuer: issuer) {
            remedies.hosts.append(options.advice.bind(name, to: url))
        }
    }

    /// Whether any flags and variables could have the request sent.
    private func canBeSent(_ index: Int, byClient: Bool, liveValues: LiveValues) -> Bool {
        let recorded = file.cassette.interactions[index]
        guard !recorded.isPinned, recorded.isBaseline, !rules.has(.skip, for: recorded.request) else { return false }
        guard obstacle(at: index, byClient: byClient) == nil else { return false }
        if byClient { return true }
        guard !ResendPolicy.isSigned(recorded.request, liveValues: liveValues) else { return false }
        return recorded.request.placeholderNames.allSatisfy { name in
            NamedSecrets.canBeGiven(name) || madeUp.value.hidden[name] != nil || issuingIndex(ofSecret: name) != nil
                || options.secrets.values[name] != nil
        }
    }

    private func issuingIndex(ofSecret name: String) -> Int? {
        guard case .api(let step)? = flow.trace(ofPlaceholder: name)?.origin else { return nil }
        return step.index
    }
}
