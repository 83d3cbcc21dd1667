import CassetteTesting

/// Something that an app does, and what it must observe.
struct Scenario: Sendable, CustomTestStringConvertible {
    let testDescription: String
    let expected: [String]
    /// Why Foundation on Linux, left to itself, observes something else. It then runs only through a cassette.
    let foundationBug: String?
    /// Why a socket cannot show it, so that it does not run through `serve(target:)`.
    let unservable: String?
    /// What recording it reports.
    let report: String
    let run: @Sendable (App) async throws -> [String]

    init(
        _ name: String, _ expected: [String], foundationBug: String? = nil, unservable: String? = nil,
        report: String = "", run: @escaping @Sendable (App) async throws -> [String]
    ) {
        testDescription = name
        self.expected = expected
        self.foundationBug = foundationBug
        self.unservable = unservable
        self.report = report
        self.run = run
    }

    static let all = tasks + messages + hops + interruptions
}
