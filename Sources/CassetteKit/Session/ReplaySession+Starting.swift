import CassetteCore

extension ReplaySession {
    /// Starts a session that lasts until `end()`: for SwiftUI previews, a demo mode, and Quick's `beforeEach`.
    ///
    /// It answers every URLSession of the process, except in a test that has a session of its own. If several are
    /// started, the latest answers. Each miss is printed at once. The arguments are those of `useCassette`,
    /// without `record`, because a session that never ends could not fail.
    ///
    ///     let replay = try ReplaySession.start("coins")
    ///     let coins = try await CoinClient().fetchCoins()
    ///     try replay.end()
    @discardableResult
    public static func start(
        _ name: String, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
        resend: [String] = [], strict: Bool = false, timing: Bool = false, cacert: URL? = nil,
        file: StaticString = #filePath
    ) throws -> ReplaySession {
        var settings = Settings(
            .named(name), folder: folder, rules: rules, secrets: secrets, resend: resend, isStrict: strict,
            isTimed: timing, caFile: cacert, sourceFile: "\(file)")
        settings.isProcessWide = true
        settings.addsUp = false
        return try ReplaySession(settings, turn: .unlisted())
    }

    /// Ends a session that `start` began, and saves or verifies its cassette. A second call does nothing.
    ///
    ///     afterEach { try replay.end() }
    ///
    /// - Throws: A `ReplayError` with what would have failed a test, such as a miss or breaking drift. Any other
    ///   session ends with its test, so for one of those it only throws.
    public func end() throws {
        guard settings.isProcessWide else {
            throw ReplayError(
                .invalidUse, "end() is only for a session from ReplaySession.start. This one ends with its test")
        }
        if let error = conclude(succeeded: true) { throw error }
    }
}
