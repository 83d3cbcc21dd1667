import CassetteCore

/// The logins that the other cassettes of a test's suite hold.
///
/// An app that caches its token logs in during whichever test runs first, which need not be the one that recorded it.
final class SuiteLogins: Sendable {
    private let findPaths: @Sendable () -> [String]
    private let options: RunOptions
    /// They are read only when a request has no other answer.
    private let loaded: Locked<[CassetteSet]?> = Locked(nil)

    init(findPaths: @escaping @Sendable () -> [String], options: RunOptions) {
        self.findPaths = findPaths
        self.options = options
    }

    /// The cassettes whose logins have been played.
    var playedPaths: [String] {
        let cassettes = (loaded.withLock { $0 } ?? []).flatMap(\.all)
        return cassettes.filter { $0.matcher.playedFlags.contains(true) }.map(\.file.path)
    }

    /// Plays the login that matches the request, if the test's own cassette does not have it.
    func answer(_ request: HTTPRequest, missingFrom own: CassetteSet) -> Answer? {
        guard !own.hasRecording(of: request) else { return nil }
        for logins in all {
            let restored = logins.restoringStandIns(in: request)
            // Only one cassette answers, so that a client which logs in again and again is still a miss.
            if logins.hasRecording(of: restored) { return logins.take(restored)?.play() }
        }
        return nil
    }

    /// The tokens of those logins whose stand-ins the requests carry. Each cassette's token has a form of its own.
    fileprivate func tokens(in requests: [HTTPRequest]) -> [String] {
        all.flatMap { logins in requests.flatMap { logins.restoringStandIns(in: $0).placeholderNames } }
    }

    private var all: [CassetteSet] {
        loaded.withLock { loaded in
            let sets = loaded ?? findPaths().compactMap(logins(at:))
            loaded = sets
            return sets
        }
    }

    /// A file that does not load is left out, since its own test reports that.
    private func logins(at path: String) -> CassetteSet? {
        guard let file = try? CassetteFile.load(path) else { return nil }
        var cassette = file.cassette
        cassette.interactions = ValueFlow(cassette.interactions).logins.map { file.cassette.interactions[$0.index] }
        guard !cassette.interactions.isEmpty else { return nil }
        let part = CassetteFile(path: path, cassette: cassette, text: nil, inheritedRules: file.inheritedRules)
        return CassetteSet([part], options: options)
    }
}

extension Engine {
    /// Counts a login as played if the client has sent its token, which it then got during another test.
    package func countCachedLoginsAsPlayed() {
        for cassette in cassettes.all where cassette.matcher.playedFlags.contains(false) {
            let unplayed = cassette.flow.logins.filter { !cassette.matcher.isPlayed($0.index) }
            guard !unplayed.isEmpty else { continue }
            let own = requests.flatMap { cassettes.restoringStandIns(in: $0).placeholderNames }
            let sent = Set(own + (suiteLogins?.tokens(in: requests) ?? []))
            cassette.matcher.markPlayed(unplayed.filter { !$0.tokens.isDisjoint(with: sent) }.map(\.index))
        }
    }
}

extension CassetteSet {
    fileprivate func hasRecording(of request: HTTPRequest) -> Bool {
        all.contains { $0.matcher.counts(for: request).recorded > 0 }
    }

    /// The request with no names on the tokens that it got during another test, or nil if it has no such token.
    ///
    /// Another cassette has named them, so here they match as any value would.
    func anonymizingCachedTokens(in request: HTTPRequest) -> HTTPRequest? {
        let issued = Set(all.flatMap { cassette in cassette.state.withLock { $0.conversation.issuedCredentials } })
        return request.rewritingText { text, _ in
            let foreign = Placeholder.all(in: text).filter { !issued.contains($0.name) }
            return foreign.map { Splice($0.range, with: Placeholder.text(Placeholder.anyName)) }
        }
    }
}
