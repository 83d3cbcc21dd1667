/// Finds the old recording of each live interaction, and puts the live one into the terms of the old file.
///
/// Requests are paired in the order they were made. Each pair passes the old placeholders and the old ignored values
/// on to the live ones, which is how the second user's requests find the second user's recordings.
struct LivePairing {
    private(set) var oldIndices: [Int?]
    /// The live interactions, not redacted. Values that do not count, and their echoes, are those of the old file.
    private(set) var live: [Interaction]

    /// - Parameter replacesChanged: Whether a request that has changed takes the place of an old one on its route.
    init(
        _ captured: [Interaction], with old: [Interaction], rules: Rules, secrets: SecretSetBuilder,
        replacesChanged: Bool,
        keepsValues: Bool
    ) {
        oldIndices = captured.map { _ in nil }
        live = captured
        guard !old.isEmpty else { return }
        var pairing = InteractionPairing(old: old, newCount: captured.count, rules: rules) { !$0.isPinned }
        var links = ValueLinks()
        let keptIDs = KeptIDs(old: old, captured: captured, rules: rules, keepsAll: keepsValues)
        func request(_ index: Int) -> HTTPRequest {
            let request = captured[index].request
            return secrets.draft.redact(
                links.toRecorded.applying(to: request, url: request.url) { !$0.isTime } ?? request)
        }
        func didPair(_ oldIndex: Int, _ index: Int) {
            secrets.adopt(from: old[oldIndex], for: captured[index])
            _ = links.linkEchoes(of: old[oldIndex], in: captured[index].request, rules: rules)
            keptIDs.link(oldIndex, to: captured[index], in: &links)
        }
        // A 304 has no body, so it never stands for a whole response.
        func fits(_ oldIndex: Int, _ index: Int) -> Bool {
            (old[oldIndex].response?.status == 304) == (captured[index].response?.status == 304)
        }
        pairing.fits = fits
        pairing.match(
            RequestMatcher.Policy(needsAgreeingHeaders: true, plainValues: false), request: request, didPair: didPair)
        pairing.match(RequestMatcher.Policy(needsAgreeingHeaders: true), request: request, didPair: didPair)
        pairing.match(.unplayed, request: request, didPair: didPair) { oldIndex, index in
            // In a shared cassette, other headers and another answer mean another test's interaction.
            guard !replacesChanged else { return true }
            let headers = TieBreakHeaders(old[oldIndex].request, rules: rules)
            let changed = headers.disagreements(with: TieBreakHeaders(request(index), rules: rules))
            // A new version of the same client is not another test.
            let isSameClient = changed.allSatisfy { name in
                let words = [old[oldIndex], captured[index]].map {
                    $0.request.headers[name]?.filter(\.isLetter).sorted()
                }
                return HeaderKinds.describesClient(name) && words[0] == words[1]
            }
            return isSameClient
                || Comparison(old: old[oldIndex], new: secrets.draft.redact(captured[index]), rules: rules).differences
                    .isEmpty
        }
        if replacesChanged { pairing.matchRoutes(request: request, didPair: didPair) }
        oldIndices = pairing.oldIndices
        translate(into: old, rules: rules, keptIDs: keptIDs)
    }

    private mutating func translate(into old: [Interaction], rules: Rules, keptIDs: KeptIDs) {
        var links = ValueLinks()
        for index in live.indices {
            if let oldIndex = oldIndices[index] { keptIDs.link(oldIndex, to: live[index], in: &links) }
            live[index] = links.translating(live[index], into: oldIndices[index].map { old[$0] }, rules: rules)
        }
        // An event may answer a call that was made after its stream began, so the ids of all calls are needed for it.
        var ids = Substitution()
        ids.jsonRPCIDs = links.toRecorded.jsonRPCIDs
        for index in live.indices where live[index].request.hasSafeMethod && !ids.isEmpty {
            guard let response = live[index].response, response.body.chunks != nil else { continue }
            live[index].response = ids.applying(to: response, url: live[index].request.url) ?? response
        }
    }
}
