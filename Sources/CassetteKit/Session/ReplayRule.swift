import CassetteCore

/// A rule for one test. It adds to those of the cassette and of the nearest `.cassette.json`. Only `redact` and `proto` rules are saved in the cassette.
///
/// A field is written as in `request.body.nonce`, and a pattern as in `POST api.example.com/login`.
public struct ReplayRule: Sendable {
    /// Whether the last answer to a request may play again.
    public struct Repetition: Sendable {
        fileprivate let value: String

        /// The last answer repeats only for GET, HEAD and OPTIONS. This is the default.
        public static let safe: Repetition = Repetition(value: "safe")
        /// The last answer repeats for every method.
        public static let always: Repetition = Repetition(value: "always")
        /// Each recording plays once.
        public static let never: Repetition = Repetition(value: "never")
    }

    let kind: RuleKind
    let text: String

    /// A request field that does not count in matching, or a response field whose value does not count as drift.
    public static func ignore(_ field: String) -> ReplayRule { ReplayRule(kind: .ignore, text: field) }
    /// A header that does count, in matching or as drift.
    public static func watch(_ field: String) -> ReplayRule { ReplayRule(kind: .watch, text: field) }
    /// A field that is secret.
    public static func redact(_ field: String) -> ReplayRule { ReplayRule(kind: .redact, text: field) }
    /// A field that is not secret, whatever it looks like.
    public static func keep(_ field: String) -> ReplayRule { ReplayRule(kind: .keep, text: field) }
    /// An object whose keys are data.
    public static func map(_ field: String) -> ReplayRule { ReplayRule(kind: .maps, text: field) }
    /// A field that may be `null` or absent without that being drift.
    public static func optional(_ field: String) -> ReplayRule { ReplayRule(kind: .optional, text: field) }
    /// An array whose order does not count, as in `.unordered("request.body.ids")`. Its elements do count.
    public static func unordered(_ field: String) -> ReplayRule { ReplayRule(kind: .unordered, text: field) }
    /// A header that is not stored, as in `.drop("response.header.X-Edge")`.
    public static func drop(_ field: String) -> ReplayRule { ReplayRule(kind: .drop, text: field) }
    /// A protobuf descriptor set, which gives fields their names, as in `.proto("api.desc")`. A relative path starts
    /// from the cassette's folder.
    public static func proto(_ file: String) -> ReplayRule { ReplayRule(kind: .proto, text: file) }
    /// A host or pattern whose requests go to the network and are never stored.
    public static func passThrough(_ pattern: String) -> ReplayRule { ReplayRule(kind: .passThrough, text: pattern) }
    /// A host or pattern whose requests fail as offline without failing the test.
    public static func block(_ pattern: String) -> ReplayRule { ReplayRule(kind: .block, text: pattern) }
    /// Whether the last answer to a request may play again.
    public static func `repeat`(_ repetition: Repetition) -> ReplayRule {
        ReplayRule(kind: .repeat, text: repetition.value)
    }
}
