import CassetteCore
import CassetteEngine

extension ReplaySession {
    /// Whether requests that no stub answers go to the network.
    var usesLiveNetwork: Bool { settings.source.isLiveNetwork || partner?.settings.source.isLiveNetwork == true }

    /// Whether a request that nobody has foreseen would be sent, because the test is live or is recording.
    var sendsUnknownRequests: Bool {
        let engines = [engine.answering, partner?.engine].compactMap { $0 }
        return usesLiveNetwork || engines.contains { $0.options.mode.fileAccess == .create }
    }

    /// Whether URLSession is left to send requests by itself, because nothing here would answer or watch one.
    var leavesRequestsAlone: Bool { settings.source.isLiveNetwork && !settings.hasStubsTrait && engine.hasNoStubs }

    /// The session around a new one that adds up with it. Stubs add up with a cassette or the live network, but a
    /// session replaces another of its own kind. One that may be inside another test's session by mistake adds up with
    /// nothing.
    static func partner(for settings: Settings, turn: Turn) -> ReplaySession? {
        guard settings.addsUp, !turn.isOuterAGuess else { return nil }
        let around = sessions(around: turn).prefix(while: \.settings.addsUp)
        return around.first { $0.settings.source.isStubsOnly != settings.source.isStubsOnly }
    }

    /// The sessions that a session with this turn is inside, the nearest first.
    static func sessions(around turn: Turn) -> [ReplaySession] {
        let outerTurns = sequence(first: turn, next: \.outer).dropFirst()
        return outerTurns.flatMap { SessionRegistry.sessions(with: [$0]) }
    }

    /// Returns the settings with the rules of the stubs around the new session.
    /// - Throws: For a rule that comes too late to hide a secret in the cassette around the new session.
    static func adding(_ partner: ReplaySession?, to given: Settings) throws -> Settings {
        guard let partner else { return given }
        var settings = given
        if partner.settings.source.isStubsOnly {
            settings.rules = partner.settings.rules + given.rules
        } else if given.rules.contains(where: { $0.kind === RuleKind.redact }) {
            throw ReplayError(
                .invalidUse, "the test's cassette has already started, so give the redact rule to the cassette")
        }
        return settings
    }

    /// Lets the stubs of one of the two sessions answer before the cassette of the other, until either ends.
    func join(_ partner: ReplaySession) {
        let isGuest = settings.source.isStubsOnly
        let guest = isGuest ? engine : partner.engine
        let host = isGuest ? partner.engine : engine
        guest.join(host)
        for session in [self, partner] {
            // Either session may later get a stub that runs the test's closures.
            session.expectClosures()
            session.atEnd { guest.leave(host) }
        }
    }
}
