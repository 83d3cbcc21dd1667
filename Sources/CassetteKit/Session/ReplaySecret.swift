/// A value that is written as `REDACTED_<NAME>` wherever it occurs, and that a refresh may put back.
public struct ReplaySecret: Sendable {
    let name: String
    let value: String?
    let hosts: [String]

    /// Names a secret.
    ///
    /// - Parameter name: The name in the placeholder, such as `API_KEY`.
    /// - Parameter value: The secret. It defaults to the variable `CASSETTE_SECRET_<NAME>`. Replay needs neither.
    /// - Parameter hosts: The hosts that a refresh may send it to, besides loopback.
    public static func secret(_ name: String, value: String? = nil, hosts: [String] = []) -> ReplaySecret {
        ReplaySecret(name: name, value: value, hosts: hosts)
    }
}

extension ReplaySecret: CustomStringConvertible, CustomReflectable {
    /// The name, and never the value.
    public var description: String { name }
    /// A mirror with no children, so that nothing prints the value.
    public var customMirror: Mirror { Mirror(self, children: [:]) }
}
