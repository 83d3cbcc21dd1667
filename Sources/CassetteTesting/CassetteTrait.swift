@_exported import CassetteKit
@_exported import Testing

/// Gives each test, and each case of a parameterised test, a session of its own: `ReplaySession.current`.
///
/// On a suite it applies to every test inside. Of several cassettes, or a cassette and `.live`, the one nearest to a test
/// wins. `.stubs` adds to either.
public struct CassetteTrait: TestTrait, SuiteTrait, TestScoping {
    private let id: UUID = UUID()
    private let settings: @Sendable (Test, Test.Case?) throws -> Settings
    /// It is nil if the choice is left to an enclosing suite's trait.
    private let isExclusive: Bool?

    fileprivate init(isExclusive: Bool? = nil, _ settings: @escaping @Sendable (Test, Test.Case?) throws -> Settings) {
        self.isExclusive = isExclusive
        self.settings = settings
    }

    /// The same trait, for a test that takes turns with the others although its suite is `concurrent`.
    ///
    /// Taking turns is the default. A request from any thread is then known to be this test's.
    public var exclusive: CassetteTrait { CassetteTrait(isExclusive: true, settings) }

    /// The same trait, for a test that runs beside other concurrent tests.
    ///
    /// Its app must use `replay.urlSession`. On Linux it may also send its requests from the test's own tasks.
    public var concurrent: CassetteTrait { CassetteTrait(isExclusive: false, settings) }

    /// It is true, so that a suite's trait applies to its tests.
    public var isRecursive: Bool { true }

    /// Scopes only test cases, and only if no other cassette trait is nearer to the test.
    public func scopeProvider(for test: Test, testCase: Test.Case?) -> CassetteTrait? {
        testCase != nil && test.traits.compactMap { $0 as? CassetteTrait }.last?.id == id ? self : nil
    }

    /// Runs the test in its session, and then reports the misses and saves any recording.
    public func provideScope(
        for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
    ) async throws {
        let traits = test.traits.compactMap { $0 as? CassetteTrait }
        let isExclusive = isExclusive ?? traits.compactMap(\.isExclusive).last ?? true
        // The settings come first, so that an error in them leaves no turn behind.
        let settings = try combinedSettings(with: traits, for: test, testCase: testCase)
        let session = try await ReplaySession(settings, turn: .wait(.test, isExclusive: isExclusive))
        let outcome = await Outcome(in: session, of: function)
        // A test that exceeds its time limit is cancelled, and its issue is recorded outside this scope.
        let succeeded = outcome.thrown == nil && !outcome.hasIssues && !Task.isCancelled
        let failures = await blocking { session.finish(succeeded: succeeded) }
        for failure in failures {
            Issue.record(Comment(rawValue: failure), sourceLocation: test.sourceLocation)
        }
        // The error of a missed request says nothing that the miss has not said.
        if let error = outcome.thrown, failures.isEmpty || !session.isMiss(error) { throw error }
    }

    /// The settings of the nearest cassette or `.live`, with the rules of the nearest `.stubs`.
    private func combinedSettings(with traits: [CassetteTrait], for test: Test, testCase: Test.Case?) throws -> Settings
    {
        var stubs: Settings?
        var base: Settings?
        for trait in [self] + traits.reversed() where base == nil || stubs == nil {
            // A farther trait that loses must not fail the test, as it would if it could not name a cassette.
            let found = base == nil ? try trait.settings(test, testCase) : try? trait.settings(test, testCase)
            if found?.source.isStubsOnly == true { stubs = stubs ?? found } else { base = base ?? found }
        }
        guard var combined = base else { return try settings(test, testCase) }
        combined.rules = (stubs?.rules ?? []) + combined.rules
        combined.hasStubsTrait = stubs != nil
        combined.suite = test.suiteFolder
        return combined
    }
}

extension Trait where Self == CassetteTrait {
    /// Replays the test's own cassette, `Suite/test.json`, or records it under `CASSETTE_RECORD`.
    public static var cassette: CassetteTrait { cassette(file: "") }

    /// Replays a cassette during the test, or records it under `CASSETTE_RECORD`.
    ///
    /// A miss fails the test, even if the app swallows the error.
    /// - Parameters:
    ///   - name: A cassette that tests may share. By default each test has its own, `Suite/test.json`, and each case
    ///     of a parameterised test `Suite/test/arguments.json`.
    ///   - folder: Where to look before `CASSETTE_DIR`, the project's `cassettes/` and the test bundle.
    ///   - rules: Rules that add to the cassette's.
    ///   - secrets: Values to redact wherever they occur.
    ///   - resend: Unsafe requests that a refresh may send, such as `POST /login`.
    ///   - strict: Whether an interaction that is never played fails the test.
    ///   - timing: Whether responses take as long as they did when recorded.
    ///   - record: Whether to record this test now. The test then fails, so that the argument is not left in. It sends
    ///     nothing in CI, or once git holds the source file as it is.
    ///   - cacert: A PEM file of CAs to trust while recording or refreshing. It defaults to `CASSETTE_CACERT`.
    ///   - file: The test's source file.
    public static func cassette(
        _ name: String? = nil, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
        resend: [String] = [], strict: Bool = false, timing: Bool = false, record: Bool = false, cacert: URL? = nil,
        file: StaticString = #filePath
    ) -> CassetteTrait {
        let file = "\(file)"
        return CassetteTrait { test, testCase in
            Settings(
                try name.map { .named($0) } ?? test.ownCassette(for: testCase), folder: folder, rules: rules,
                secrets: secrets, resend: resend, isStrict: strict, isTimed: timing, recordsFromCode: record,
                caFile: cacert,
                sourceFile: file.isEmpty ? test.sourceFile : file)
        }
    }

    /// Lets the test use the network, with no cassette. It takes turns with the tests that have one.
    public static var live: CassetteTrait { CassetteTrait { _, _ in Settings(.liveNetwork, sourceFile: "") } }

    /// A session for stubs. Unless the test also has a cassette or `.live`, a request that no stub answers fails it.
    public static var stubs: CassetteTrait { stubs(rules: []) }

    /// A session for stubs, with rules such as `.block` or `.passThrough`.
    public static func stubs(rules: [ReplayRule]) -> CassetteTrait {
        CassetteTrait { _, _ in Settings(.stubsOnly, rules: rules, sourceFile: "") }
    }
}
