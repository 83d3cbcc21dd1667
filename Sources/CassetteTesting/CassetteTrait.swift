@_exported import CassetteKit
@_exported import Testing

/// Gives each test, and each case of a parameterised test, a session of its own: `ReplaySession.current`.
///
/// On a suite it applies to every test inside. The trait nearest to a test wins.
public struct CassetteTrait: TestTrait, SuiteTrait, TestScoping {
    private let id: UUID = UUID()
    private let settings: @Sendable (Test, Test.Case?) throws -> Settings
    /// It is nil if the choice is left to an enclosing suite's trait, or to the platform.
    private let isExclusive: Bool?

    /// Apple's URLSession does not show which task started a request, so only one test at a time can be told.
    #if canImport(FoundationNetworking)
        private static let isExclusiveByDefault: Bool = false
    #else
        private static let isExclusiveByDefault: Bool = true
    #endif

    fileprivate init(isExclusive: Bool? = nil, _ settings: @escaping @Sendable (Test, Test.Case?) throws -> Settings) {
        self.isExclusive = isExclusive
        self.settings = settings
        recognizeTests()
    }

    /// The same trait, for a test that waits until no other cassette is live, and keeps others waiting while it runs.
    ///
    /// Requests from any thread are then this test's, so a singleton behind a dispatch queue works in a parallel suite.
    /// It is the default on Apple platforms. On Linux, a `Task` that another test has started still belongs to that
    /// test, so a singleton must start a long-lived worker with `Task.detached`.
    public var exclusive: CassetteTrait { CassetteTrait(isExclusive: true, settings) }

    /// The same trait, for a test that runs beside others that have cassettes. It is the default on Linux.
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
        let inherited = test.traits.compactMap { ($0 as? CassetteTrait)?.isExclusive }.last
        let session = try await ReplaySession(
            settings(test, testCase), turn: .wait(isExclusive: isExclusive ?? inherited ?? Self.isExclusiveByDefault))
        let outcome = await Outcome(in: session, of: function)
        let succeeded = outcome.thrown == nil && !outcome.hasIssues
        let failures = await blocking { session.finish(succeeded: succeeded) }
        for failure in failures {
            Issue.record(Comment(rawValue: failure), sourceLocation: test.sourceLocation)
        }
        // The error of a missed request says nothing that the miss has not said.
        if let error = outcome.thrown, failures.isEmpty || !session.isMiss(error) { throw error }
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
    ///   - file: The test's source file.
    public static func cassette(
        _ name: String? = nil, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
        resend: [String] = [], strict: Bool = false, timing: Bool = false, file: StaticString = #filePath
    ) -> CassetteTrait {
        let file = "\(file)"
        return CassetteTrait { test, testCase in
            Settings(
                try name.map { .named($0) } ?? test.ownCassette(for: testCase), folder: folder, rules: rules,
                secrets: secrets, resend: resend, isStrict: strict, isTimed: timing,
                sourceFile: file.isEmpty ? test.sourceFile : file)
        }
    }

    /// A session with no cassette. A request that no stub answers fails the test.
    public static var stubs: CassetteTrait { stubs(rules: []) }

    /// A session with no cassette, and with rules such as `.block` or `.passThrough`.
    public static func stubs(rules: [ReplayRule]) -> CassetteTrait {
        CassetteTrait { _, _ in Settings(.stubsOnly, rules: rules, sourceFile: "") }
    }
}
