/// How a test body went, run inside a session's scope.
struct Outcome {
    private(set) var thrown: (any Error)?
    private(set) var hasIssues: Bool = false

    init(in session: ReplaySession, isolation: isolated (any Actor)? = #isolation, of body: () async throws -> Void)
        async
    {
        var thrown: (any Error)?
        hasIssues = await SwiftTestingFramework.hasFailures(isolation: isolation) {
            do {
                try await SessionRegistry.$scoped.withValue(session) { try await body() }
            } catch {
                thrown = error
            }
        }
        self.thrown = thrown
    }
}
