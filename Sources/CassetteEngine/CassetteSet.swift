import CassetteCore

/// The cassettes of a run. Each keeps its own rules, and the run's rules hold for all of them.
package struct CassetteSet: Sendable {
    /// One recording that has been chosen to answer a request.
    package struct Selection {
        package let cassette: OpenCassette
        package let index: Int
        let request: HTTPRequest
        let check: RequestCheck

        /// Plays the recording. From then on, later requests must follow from it.
        package func play() -> Answer { cassette.answer(playing: index, to: request) }
    }

    package let all: [OpenCassette]
    /// The rules of the run and of every cassette together. They redact text that could come from any of the cassettes.
    let rules: Rules
    private let options: RunOptions
    package let placeholderPlaces: PlaceholderPlaces
    /// It is nil unless there are several cassettes.
    let index: CassetteIndex?
    private let standIns: StandIns
    /// The secrets that any of the files still holds.
    let unredactedSecrets: Lazy<SecretSet>

    package init(_ files: [CassetteFile], options: RunOptions) {
        self.options = options
        placeholderPlaces = PlaceholderPlaces(files)
        all = files.map { OpenCassette($0, options: options) }
        index = all.count > 1 ? CassetteIndex(all) : nil
        standIns = all.count == 1 ? all[0].standIns : StandIns(files.flatMap(\.cassette.interactions))
        rules = .strictest(of: files.map(\.rules)) + options.rules
        if all.count == 1 {
            unredactedSecrets = all[0].unredactedSecrets
        } else {
            unredactedSecrets = Lazy { [rules] in
                SecretSet(provenIn: files.flatMap(\.cassette.interactions), rules: rules)
            }
        }
    }

    /// The request with placeholders in place of the stand-ins that replay has served for them.
    func restoringStandIns(in request: HTTPRequest) -> HTTPRequest {
        standIns.restoring(request)
    }

    package var files: [CassetteFile] { all.map(\.file) }

    /// Whether some recording can match a request with another path than its own.
    package var hasWildcardRoutes: Bool { all.contains { $0.matcher.hasWildcardRoutes } }

    /// The recorded origins, in the order that they first appear.
    package var origins: [HTTPURL] {
        var found: [HTTPURL] = []
        var previous: HTTPURL?
        for interactions in all.map(\.matcher.interactions) {
            for index in interactions.indices {
                // Most requests go where the one before them went, and that is quicker to see than their origin.
                let url = interactions[index].request.url
                if url.host == previous?.host, url.port == previous?.port, url.isSecure == previous?.isSecure {
                    continue
                }
                found.append(url)
                previous = url
            }
        }
        return found.map(\.origin).distinct(by: \.self).compactMap { HTTPURL($0) }
    }

    /// The titles of the interactions that have not been played, or only in part. It is empty when everything is
    /// recorded again, because such a run is not meant to play anything.
    package var unplayed: [String] {
        all.filter { _ in options.mode != .record }.flatMap { cassette in
            let unfinished = cassette.unfinishedConversations
            return cassette.matcher.playedFlags.enumerated().filter { !$1 || unfinished[$0] != nil }.map { index, _ in
                let interaction = cassette.matcher.interactions[index]
                // Reading every body for the name of its operation would make a large run slow to end.
                var request = HTTPRequest(method: interaction.request.method, url: interaction.request.url)
                if cassette.matcher.interactions.count <= 1000 { request = interaction.request }
                let progress = unfinished[index].map {
                    " (the client sent \($0.sent) of \(counted($0.expected, "message")))"
                }
                return unredactedSecrets.value.redact(request).title + (progress ?? "")
                    + (all.count > 1 ? " in \(cassette.file.path.printable)" : "")
            }
        }
    }

    /// Whether a `block` or `passThrough` rule decides the request.
    ///
    /// A cassette's rule gives way if another cassette, which has no such rule, holds a recording of the request.
    package func applies(_ kind: RuleKind, to request: HTTPRequest) -> Bool {
        rules.has(kind, for: request)
            && !all.contains { !$0.excludes(request) && $0.matcher.counts(for: request).recorded > 0 }
    }

    /// Whether a `block` or `passThrough` rule decides every request to that host, so that a tunnel need not be read.
    package func applies(_ kind: RuleKind, toHost host: String, port: Int) -> Bool {
        func covers(_ rules: Rules) -> Bool { rules.covers(kind, host: host, port: port) }
        return covers(rules)
            && !all.contains {
                !covers($0.matcher.rules) && $0.matcher.interactions.contains { $0.request.url.host == host }
            }
    }

    /// Whether any `passThrough` rule names the request, even one that gives way to a recording.
    package func mayPassThrough(_ request: HTTPRequest) -> Bool {
        rules.has(.passThrough, for: request)
    }

    /// The servers that a `passThrough` rule names as `HOST:PORT`, and to which no `block` rule may apply.
    package var serversPassedThrough: [(host: String, port: Int)] {
        rules[.passThrough].compactMap(\.pattern?.server).filter { host, port in
            applies(.passThrough, toHost: host, port: port)
        }
    }

    /// The servers that would be passed through whole, but for a `block` rule that may apply to some of their requests.
    package var serversPartlyBlocked: [(server: String, rule: Rule)] {
        rules[.passThrough].compactMap(\.pattern?.server).compactMap { host, port in
            guard let rule = rules.blockRule(forHost: host, port: port) else { return nil }
            return rules.covers(.block, host: host, port: port) ? nil : ("\(host):\(port)", rule)
        }
    }

    /// Chooses the recording for a request. With several cassettes, the one that fits best answers.
    /// - Parameter translate: Returns the request in the form that a cassette should match, or nil to leave it as it
    ///   is.
    package func take(_ request: HTTPRequest, as translate: (OpenCassette) -> HTTPRequest? = { _ in nil }) -> Selection?
    {
        if let found = select(request, as: translate) { return found }
        if options.findSuitePaths != nil, let anonymous = anonymizingCachedTokens(in: request),
            let found = select(anonymous, as: { translate($0).map { anonymizingCachedTokens(in: $0) ?? $0 } })
        {
            return found
        }
        guard !request.body.isEmpty else { return nil }
        for recording in placeholderPlaces.recordings(for: request) {
            func hidden(_ sent: HTTPRequest) -> HTTPRequest? {
                sent.hidingOwnCredentialsInBody(like: recording.request, named: options.secrets)
            }
            guard let clean = hidden(request) else { return nil }
            if let found = select(clean, as: { translate($0).flatMap(hidden) }) { return found }
        }
        return nil
    }

    private func select(_ request: HTTPRequest, as translate: (OpenCassette) -> HTTPRequest?) -> Selection? {
        var chosen = all.first
        if let index {
            chosen = index.best(for: request) { cassette in
                cassette.excludes(request) ? nil : cassette.peek(translate(cassette) ?? request)
            }
        }
        guard let chosen, let (found, check) = chosen.take(translate(chosen) ?? request, hasRivals: index != nil) else {
            return nil
        }
        return Selection(cassette: chosen, index: found, request: request, check: check)
    }
}
