@_exported import CassetteKit
@_exported import XCTest

extension XCTestCase {
    /// Replays a cassette for the rest of this test and its `tearDown`, or records it under `CASSETTE_RECORD`.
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
    ///   - record: Whether to record this test now. The test then fails, so that the argument is not left in. It sends
    ///     nothing in CI, or once git holds the source file as it is.
    ///   - cacert: A PEM file of CAs to trust while recording or refreshing. It defaults to `CASSETTE_CACERT`.
    ///   - file: The test's source file.
    ///   - line: Where failures are shown.
    /// - Throws: If a named cassette is not found, if the cassette does not load, or if an argument is not valid.
    @discardableResult
    public func useCassette(
        _ name: String? = nil, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
        resend: [String] = [], strict: Bool = false, timing: Bool = false, record: Bool = false, cacert: URL? = nil,
        file: StaticString = #filePath,
        line: UInt = #line
    ) throws -> ReplaySession {
        let settings = Settings(
            name.map { .named($0) } ?? ownCassette, folder: folder, rules: rules, secrets: secrets, resend: resend,
            isStrict: strict, isTimed: timing, recordsFromCode: record, caFile: cacert, sourceFile: "\(file)")
        return try use(settings, file: file, line: line)
    }

    /// Starts a session for stubs, for the rest of this test.
    ///
    /// It adds up with `useCassette` or `useLiveNetwork`, in either order. Without those, a request that no stub answers
    /// fails the test.
    @discardableResult
    public func useStubs(rules: [ReplayRule] = [], file: StaticString = #filePath, line: UInt = #line) throws
        -> ReplaySession
    {
        try use(Settings(.stubsOnly, rules: rules, sourceFile: "\(file)"), file: file, line: line)
    }

    /// Lets the rest of this test use the network, with no cassette.
    public func useLiveNetwork(file: StaticString = #filePath, line: UInt = #line) {
        do {
            _ = try use(Settings(.liveNetwork, sourceFile: "\(file)"), file: file, line: line)
        } catch {
            XCTFail("\(error)", file: file, line: line)
        }
    }

    private func use(_ given: Settings, file: StaticString, line: UInt) throws -> ReplaySession {
        try TestEnd.require()
        var settings = given
        settings.suite = CassetteName.of(test: [String(describing: type(of: self))])
        let session = try ReplaySession(settings, turn: .immediate(.test))
        // Failures are reported at the end. One raised from the request's thread could be blamed on the next test, or
        // be lost.
        TestEnd.add(to: self, file: file, line: line) { succeeded in session.finish(succeeded: succeeded) }
        return session
    }

    /// A test's `name` is `Class.test` on Linux and `-[Class test]` on Apple platforms.
    private var ownCassette: Settings.Source {
        let method = name.split { " .]".contains($0) }.last.map(String.init) ?? name
        let name = CassetteName.of(test: [String(describing: type(of: self)), method])
        return .own(name, test: "\(String(reflecting: type(of: self))).\(method)")
    }
}
