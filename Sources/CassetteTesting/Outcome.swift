import CassetteCore

/// How a test body went, run inside a session's scope.
struct Outcome {
    private(set) var thrown: (any Error)?
    private(set) var hasIssues: Bool = false

    init(in session: ReplaySession, isolation: isolated (any Actor)? = #isolation, of body: () async throws -> Void)
        async
    {
        let failed = Locked(false)
        var thrown: (any Error)?
        // `withKnownIssue` shows every issue of the body to its matcher. This matcher only observes, so all issues are
        // still reported.
        await withKnownIssue(isIntermittent: true, isolation: isolation) {
            do {
                try await SessionRegistry.$scoped.withValue(session) { try await body() }
            } catch {
                thrown = error
            }
        } matching: { issue in
            #if compiler(>=6.3)
                guard issue.severity >= .error else { return false }
            #endif
            failed.withLock { $0 = true }
            return false
        }
        self.thrown = thrown
        hasIssues = failed.withLock { $0 }
    }
}

/// Keeps a test that has no session from being given the session of another that runs at the same time.
func recognizeTests() {
    SessionRegistry.recognizeTests { Test.current != nil }
}
