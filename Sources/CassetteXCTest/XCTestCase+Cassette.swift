@_exported import CassetteKit
@_exported import XCTest

extension XCTestCase {
    /// Replays a cassette for the rest of this test, or records it under `CASSETTE_RECORD`.
    ///
    /// A miss fails the test at the line of this call, even if the app swallows the error.
    /// - Parameters:
    ///   - name: A cassette that tests may share. By default the test has its own, `Class/testName.json`.
    ///   - folder: Where to look before `CASSETTE_DIR`, the project's `cassettes/` and the test bundle.
    ///   - rules: Rules that add to the cassette's.
    ///   - secrets: Values to redact wherever they occur.
    ///   - resend: Unsafe requests that a refresh may send, such as `POST /login`.
    ///   - strict: Whether an interaction that is never played fails the test.
    ///   - timing: Whether responses take as long as they did when recorded.
    ///   - file: The test's source file.
    ///   - line: Where failures are shown.
    /// - Throws: If a named cassette is not found, if the cassette does not load, or if an argument is not valid.
    @discardableResult
    public func useCassette(
        _ name: String? = nil, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
        resend: [String] = [], strict: Bool = false, timing: Bool = false, file: StaticString = #filePath,
        line: UInt = #line
    ) throws -> ReplaySession {
        let settings = Settings(
            name.map { .named($0) } ?? ownCassette, folder: folder, rules: rules, secrets: secrets, resend: resend,
            isStrict: strict, isTimed: timing, sourceFile: "\(file)")
        return try use(settings, file: file, line: line)
    }

    /// Starts a session with no cassette for the rest of this test. A request that no stub answers fails the test.
    @discardableResult
    public func useStubs(rules: [ReplayRule] = [], file: StaticString = #filePath, line: UInt = #line) throws
        -> ReplaySession
    {
        try use(Settings(.stubsOnly, rules: rules, sourceFile: "\(file)"), file: file, line: line)
    }

    var failureCount: Int { testRun?.totalFailureCount ?? 0 }

    private func use(_ settings: Settings, file: StaticString, line: UInt) throws -> ReplaySession {
        var settings = settings
        settings.runsAlone = true
        let session = try ReplaySession(settings)
        // Teardown blocks run after the test's body, so the two never overlap.
        nonisolated(unsafe) let test = self
        // Failures are reported at teardown. One raised from the request's thread could be blamed on the next test, or
        // be lost.
        addTeardownBlock {
            let succeeded = test.failureCount == 0 && test.testRun?.hasBeenSkipped != true
            for failure in session.finish(succeeded: succeeded) { XCTFail(failure, file: file, line: line) }
        }
        return session
    }

    /// A test's `name` is `Class.test` on Linux and `-[Class test]` on Apple platforms.
    private var ownCassette: Settings.Source {
        let method = name.split { " .]".contains($0) }.last.map(String.init) ?? name
        let name = CassetteName.of(test: [String(describing: type(of: self)), method])
        return .own(name, test: "\(String(reflecting: type(of: self))).\(method)")
    }
}
