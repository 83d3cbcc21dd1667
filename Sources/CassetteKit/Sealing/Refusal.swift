import CassetteCore

/// A request or a connection that is kept off the network, and that no session answers.
struct Refusal {
    static let noCassette: String =
        "no cassette is in use here. Call useCassette() first, or give the test the .cassette trait. "
        + "To use the network, call useLiveNetwork(), or give it the .live trait"
    static let noCassetteInTask: String =
        noCassette + ". If another test started the task that sent this, start it with Task.detached"
    static let lateRequest: String =
        "its test has ended. Await the work that sends it before the test returns, "
        + "or start a worker that outlives tests with Task.detached"
    static let mayBeAnotherTests: String =
        "It may be another test's request, which came here because this test had the turn"

    static func ambiguity(among sessions: [ReplaySession]) -> String {
        "\(sessions.count) cassettes are in use, and the caller is outside the tasks of their tests. "
            + "Let its test take turns, by leaving out .concurrent and by awaiting withCassette or withStubs, "
            + "or give the app replay.urlSession"
    }

    private let title: String
    private let sessions: [ReplaySession]
    /// It is nil if a `block` rule has asked for the refusal.
    private let reason: String?

    /// - Parameter title: What was refused, such as `GET to example.com`.
    init(_ title: String, because reason: String, failing sessions: [ReplaySession] = []) {
        self.title = title
        self.reason = reason
        self.sessions = sessions
    }

    init(blocking title: String) {
        self.title = title
        reason = nil
        sessions = []
    }

    var message: String { "refused a \(title): \(reason ?? "a rule blocks it")" }

    /// Fails the tests that it concerns, or else prints it, because the app may swallow its error.
    func report() {
        guard reason != nil else { return }
        for session in sessions { session.fail(message, as: .refused) }
        if sessions.isEmpty { NetworkPolicy.noteRefusal(of: title, message: message) }
    }
}
