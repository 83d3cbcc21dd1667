import CassetteCore

/// Decides how advice is worded. It names flags on the command line, and Swift arguments and variables in a test.
package enum AdviceStyle: Sendable {
    case commandLine, test

    /// Rules as they can be pasted.
    func rules(_ rules: [Rule]) -> String {
        guard self == .test else {
            return rules.map { "\($0.kind.flag) \($0.description.printable.shellQuoted)" }.joined(separator: " ")
        }
        let calls = rules.map {
            ".\($0.kind.flag.dropFirst(2))(\($0.choice.map { "." + $0 } ?? Self.literal($0.description)))"
        }
        return "rules: [\(calls.joined(separator: ", "))]"
    }

    var learn: String { self == .test ? "run the test once with CASSETTE_LEARN=1" : "replay once with --learn" }

    package func resend(_ route: Route) -> String {
        let pattern = route.nameable.description.printable
        return self == .test
            ? "resend: [\(Self.literal(pattern))] or CASSETTE_RESEND" : "--resend \(pattern.shellQuoted)"
    }

    package func bind(_ name: String, to url: HTTPURL) -> String {
        let host = (url.isSecure ? url.authority : url.origin).printable
        return self == .test
            ? "secrets: [.secret(\"\(name)\", hosts: [\(Self.literal(host))])]"
            : "--secret \("\(name)@\(host)".shellQuoted)"
    }

    func recordMissing(into path: String) -> String {
        self == .test
            ? "run the test with CASSETTE_RECORD=missing"
            : "run cassette record \(path.printable.shellQuoted) --missing"
    }

    func recordAgain(_ path: String) -> String {
        self == .test ? "run the test with CASSETTE_RECORD=1" : "run cassette record \(path.printable.shellQuoted)"
    }

    package var noRequest: String {
        self == .test
            ? "if the test sent a request, its client is not caught: give it the base URL from replay.serve(target:)"
            : "if the client sent a request, it ignored the proxy variables: give it the base URL, with --target"
    }

    var acceptErrors: String { self == .test ? "" : "; --accept-errors takes it as the truth" }

    private static func literal(_ text: String) -> String {
        JSONString.quote(Bytes(text.printable)).string
    }
}
