extension XCTestCase {
    /// Runs `body` once for each other answer that the cassette's saved models accept: an optional that is null or absent,
    /// an empty list or string, each other value of an enum, and an added field.
    ///
    /// That finds a force-unwrap or a `[0]` behind the decoder. Each variation's name is printed before it runs, and
    /// `CASSETTE_VARIATION` runs one alone. A failure names its variation, and the other runs go on.
    /// - Parameters:
    ///   - predicate: The requests whose answers vary.
    ///   - cassette: The cassette with the recordings and their models. It is only replayed.
    ///   - rules: Rules for each session, such as `.block` or `.ignore`.
    ///   - limit: The most runs. The variations that are left out are printed.
    ///   - file: The test's source file.
    ///   - line: Where failures are shown.
    ///   - isolation: The caller's actor.
    ///   - body: The test.
    public func forEachVariation(
        of predicate: RequestPredicate = .any, over cassette: String, rules: [ReplayRule] = [], limit: Int = 200,
        file: StaticString = #filePath, line: UInt = #line, isolation: isolated (any Actor)? = #isolation,
        _ body: (ReplaySession, Variation) async throws -> Void
    ) async throws {
        let plan = try VariationPlan(of: predicate, over: cassette, rules: rules, limit: limit, file: "\(file)")
        for (variation, reply) in plan.runs {
            try await forEachFailure([reply], of: predicate, over: cassette, rules: rules, file: file, line: line) {
                session, _ in
                plan.announce(variation)
                try await body(session, variation)
            }
        }
    }

    /// Runs a synchronous `body` once for each variation. The body must wait for its own requests.
    public func forEachVariation(
        of predicate: RequestPredicate = .any, over cassette: String, rules: [ReplayRule] = [], limit: Int = 200,
        file: StaticString = #filePath, line: UInt = #line,
        _ body: (ReplaySession, Variation) throws -> Void
    ) throws {
        let plan = try VariationPlan(of: predicate, over: cassette, rules: rules, limit: limit, file: "\(file)")
        for (variation, reply) in plan.runs {
            try forEachFailure([reply], of: predicate, over: cassette, rules: rules, file: file, line: line) {
                session, _ in
                plan.announce(variation)
                try body(session, variation)
            }
        }
    }
}
