import CassetteCore
import CassetteDrift
import CassetteEngine
import CassetteReview

/// The options that several commands share.
extension Option {
    static let help: Option = Option(name: "--help", short: "-h", help: "Show this help.")
    static let target: Option = Option(name: "--target", value: "URL", help: "The API that the base URL stands for.")
    static let format: Option = Option(
        name: "--format", value: "FORMAT", choices: ReportFormat.all.map(\.name),
        help: "The form of the report. Default: text.")
    static let failOn: Option = Option(
        name: "--fail-on", value: "SEVERITY", choices: Severity.allCases.map(\.rawValue) + ["never"],
        help: "Exit with 1 on drift of this severity or worse. Default: breaking.")
    static let resend: Option = Option(
        name: "--resend", value: "PATTERN",
        help: "Also send the unsafe requests that match, such as 'POST /login'. No cassette can allow this.")
    static let keepValues: Option = Option(
        name: "--keep-values", help: "Rewrite only where the shape changed, and keep the recorded values.")
    static let explain: Option = Option(
        name: "--explain",
        help:
            "Say why each value was hidden, excused, bound or moved, as \(Explanation.variable)=1 does. It prints no secret."
    )
    static let staged: Option = Option(name: "--staged", help: "Look at what git is about to commit.")
    static let acceptErrors: Option = Option(
        name: "--accept-errors",
        help: "Let a live 401, 403, 407, 408, 429 or 5xx replace the recording.")
    static let secret: Option = Option(
        name: "--secret", value: "NAME[=VARIABLE][@HOST]",
        help:
            "Redact that variable's value as REDACTED_NAME, and allow it to be sent to HOST. Each CASSETTE_SECRET_<NAME> is redacted without this flag."
    )

    static let cacert: Option = Option(
        name: "--cacert", value: "FILE", help: "Trust these certificates for the API, as curl's --cacert does.")
    static let cert: Option = Option(
        name: "--cert", value: "FILE[:PASSWORD]",
        help: "Show this PEM certificate to an API that asks for one, as curl's --cert does.")
    static let key: Option = Option(
        name: "--key", value: "FILE", help: "The private key of --cert, if it is in another file.")
    static let insecure: Option = Option(name: "--insecure", short: "-k", help: "Do not verify the API's certificate.")
    static let timeout: Option = Option(
        name: "--timeout", value: "SECONDS",
        help: "How long the API may stay silent. Default: \(Limits.upstreamSilenceSeconds).")
    static let maxBody: Option = Option(
        name: "--max-body", value: "SIZE",
        help: "The largest body after decoding, as in 500000, 64K or 1G. Default: \(byteCount(Limits.body)).")
    static let upstream: [Option] = [cacert, cert, key, insecure, timeout, maxBody]

    static let rules: [Option] = RuleKind.all.map(rule)

    static func rule(_ kind: RuleKind) -> Option {
        let value =
            switch kind.syntax {
            case .field, .fieldOrPart, .header: "FIELD"
            case .requestPattern: "PATTERN"
            case .descriptorSet: "FILE"
            case .choice: "WHEN"
            }
        return Option(name: kind.flag, value: value, choices: kind.choices, help: kind.help)
    }
}
