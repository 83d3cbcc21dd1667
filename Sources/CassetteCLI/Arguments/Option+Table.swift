import CassetteCore

/// The options that several commands share.
extension Option {
    static let help: Option = Option(name: "--help", short: "-h", help: "Show this help.")
    static let target: Option = Option(name: "--target", value: "URL", help: "The API that the base URL stands for.")
    static let format: Option = Option(
        name: "--format", value: "FORMAT", choices: ["text", "markdown", "json", "html"],
        help: "The form of the report. Default: text.")
    static let failOn: Option = Option(
        name: "--fail-on", value: "SEVERITY", choices: Severity.allCases.map(\.rawValue) + ["never"],
        help: "Exit with 1 on drift of this severity or worse. Default: breaking.")
    static let resend: Option = Option(
        name: "--resend", value: "PATTERN", help: "Also send the unsafe requests that match, such as 'POST /login'.")
    static let acceptErrors: Option = Option(
        name: "--accept-errors",
        help: "Take a live 401, 403, 407, 408, 429 or 5xx as the truth, in place of the recording.")
    static let secret: Option = Option(
        name: "--secret", value: "NAME[=VARIABLE][@HOST]",
        help:
            "Redact that variable's value as REDACTED_NAME, and allow it to be sent to HOST. Each CASSETTE_SECRET_<NAME> is redacted unasked."
    )

    static let cacert: Option = Option(
        name: "--cacert", value: "FILE", help: "Trust these certificates upstream, as curl's --cacert does.")
    static let insecure: Option = Option(name: "--insecure", short: "-k", help: "Do not verify upstream certificates.")
    static let timeout: Option = Option(
        name: "--timeout", value: "SECONDS",
        help: "How long the API may stay silent. Default: \(Limits.upstreamSilenceSeconds).")
    static let maxBody: Option = Option(
        name: "--max-body", value: "SIZE",
        help: "The largest body after decoding, as in 500000, 64K or 1G. Default: \(byteCount(Limits.body)).")
    static let upstream: [Option] = [cacert, insecure, timeout, maxBody]

    static let rules: [Option] = Rules.Name.allCases.map(rule)

    static func rule(_ name: Rules.Name) -> Option {
        switch name {
        case .ignore:
            Option(
                name: "--ignore", value: "FIELD",
                help: "A request field that does not count in matching, or a response field whose value is no change.")
        case .watch:
            Option(name: "--watch", value: "FIELD", help: "A header that counts, such as request.header.X-Tenant.")
        case .redact: Option(name: "--redact", value: "FIELD", help: "A field that is secret.")
        case .keep: Option(name: "--keep", value: "FIELD", help: "A field that is not secret.")
        case .maps: Option(name: "--map", value: "FIELD", help: "An object whose keys are data.")
        case .optional: Option(name: "--optional", value: "FIELD", help: "A field that may be null or absent.")
        case .passThrough:
            Option(
                name: "--pass-through", value: "PATTERN", help: "Hosts or requests that go live and are never stored.")
        case .block:
            Option(
                name: "--block", value: "PATTERN", help: "Hosts or requests that fail as offline, without being a miss."
            )
        case .repeat:
            Option(
                name: "--repeat", value: "WHEN", choices: Rules.Repeat.allCases.map(\.rawValue),
                help: "Whether the last answer may play again. Default: safe.")
        }
    }
}
