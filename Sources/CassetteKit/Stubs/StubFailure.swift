/// A way for a request to fail, with a name. `forEachFailure` runs a test body once for each.
///
/// Failures are equal when their names are, so a test can `switch` on one or key a dictionary with it.
public struct StubFailure: Hashable, Sendable, CustomStringConvertible {
    /// The name, as a failed test shows it.
    public let description: String
    let reply: StubReply

    /// A failure of your own, such as a 429 with `Retry-After`.
    public init(_ name: String, _ reply: StubReply) {
        description = name
        self.reply = reply
    }

    /// A response with this status and no body.
    public static func status(_ status: Int) -> StubFailure {
        StubFailure("status \(status)", .status(status))
    }

    /// The request fails with `URLError.timedOut`.
    public static let timeout: StubFailure = StubFailure("timeout", .timeout)
    /// The request fails with `URLError.notConnectedToInternet`.
    public static let offline: StubFailure = StubFailure("offline", .offline)

    /// Compares names.
    public static func == (left: StubFailure, right: StubFailure) -> Bool {
        left.description == right.description
    }

    /// Hashes the name.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(description)
    }
}

extension [StubFailure] {
    /// The usual failures: the statuses 400, 401, 403, 404, 500 and 504, a timeout, and being offline.
    public static var common: [StubFailure] {
        [400, 401, 403, 404, 500, 504].map(StubFailure.status) + [.timeout, .offline]
    }
}
