import CassetteTesting

/// Something that an app does, and what it must observe.
struct Scenario: Sendable, CustomTestStringConvertible {
    let testDescription: String
    let expected: [String]
    /// The reason why Foundation on Linux gives another result live. Such a scenario runs only through a cassette.
    let foundationBug: String?
    /// The reason why the result cannot be seen over a socket. Such a scenario does not run through `serve(target:)`.
    let unservable: String?
    /// The message that recording the scenario is expected to report.
    let report: String
    let run: @Sendable (App) async throws -> [String]

    init(
        _ name: String, _ expected: [String], foundationBug: String? = nil, unservable: String? = nil,
        report: String = "", run: @escaping @Sendable (App) async throws -> [String]
    ) {
        testDescription = name
        #if canImport(FoundationNetworking)
            self.expected = expected
        #else
            // A URLProtocol cannot report an upload's progress on Apple platforms.
            self.expected = expected.filter { !$0.hasPrefix("sent ") }
        #endif
        self.foundationBug = foundationBug
        self.unservable = unservable
        self.report = report
        self.run = run
    }

    static let all = tasks + messages + hops + interruptions
}
