import CassetteCore

extension RunRenderer {
    /// A route is cut where a request's title is.
    private static let longestRoute: Int = 300

    /// Returns a line such as `POST /login: response.body.token is hidden as REDACTED_TOKEN, because …`.
    func words(for explanation: Explanation) -> String {
        let route = Route(withOperationOf: secrets.redact(explanation.request)).description
        let field = secrets.redact(explanation.field)
        return "\(route.shortened(to: Self.longestRoute)): \(field) \(verdict(of: explanation))"
    }

    private func verdict(of explanation: Explanation) -> String {
        let hidden = "is hidden as \(Placeholder.text(explanation.placeholder ?? Placeholder.anyName))"
        return switch explanation.reason {
        case .hidden(let reason, firstFoundIn: nil):
            "\(hidden), because \(words(for: reason))"
        case .hidden(let reason, firstFoundIn: let origin?):
            "\(hidden), because it repeats a secret from \(secrets.redact(origin)): \(words(for: reason))"
        case .hiddenInRecording:
            "\(hidden) in the recording"
        case .notHidden(let excuse):
            "is not hidden, because \(words(for: excuse))"
        case .excused(let excuse):
            "differs and is excused, because \(words(for: excuse))"
        case .bound(let isSecret):
            "is bound, because it is \(isSecret ? "the client's secret" : "made up by the client")"
        case .clock(let distance):
            "is read from the client's clock, and may be: \(distance)"
        case .moved:
            "is moved to the present, so that the recording does not expire"
        }
    }

    private func words(for excuse: HeaderExcuse) -> String {
        switch excuse {
        case .client: "it describes the client"
        case .locale: "it follows the machine's settings, and nothing shows that it chooses the answer"
        case .transport: "it describes the transport"
        case .tracing: "it only traces the call"
        case .tracker: "it belongs to a CDN or to analytics"
        case .neutral: "its recorded value asks for nothing"
        case .rule: "a rule names it"
        }
    }

    private func words(for reason: SecretReason) -> String {
        switch reason {
        case .rule(let rule): "the rule 'redact \(shown(rule.description))' names it"
        case .named(let name): "it holds the named secret \(name)"
        case .fieldName(let name): "'\(shown(name))' is the name of a secret"
        case .place(.cookie): "a cookie may hold a session"
        case .place: "a URL's user information is a credential"
        case .pattern(let name): "it fits the pattern \(name)"
        case .neighbour(let label): "a value beside it calls it '\(shown(label))'"
        case .recordedPlaceholder: "an earlier recording has a placeholder there"
        case .identifying: "it belongs to a card, a bank account or a national id"
        case .personal: "it is an address or a phone number that only the API gave"
        case .doubt(.random): "it is long and random, and nothing shows that it is public"
        case .doubt(.name): "it is random, and its name sounds like a credential's"
        case .doubt(.route): "it is random, and its route hands out credentials"
        case .doubt(.field): "another value in its field is hidden"
        case .doubt(.stored): "it is the content of a store of secrets"
        case .doubt(.login): "it is a part of a login"
        }
    }

    private func words(for excuse: SecretExcuse) -> String {
        switch excuse {
        case .rule(let rule): "the rule 'keep \(shown(rule.description))' names it"
        case .pagingToken: "its name is that of a cursor or an idempotency token"
        case .plainKey: "its name is that of a key that is no credential"
        case .otherPass: "its name is that of a pass that is no password"
        case .setting: "its value only describes a setting"
        case .modelText: "it is a piece of a language model's text"
        case .label: "it is a label or an error message"
        case .preferenceCookie: "it is a short cookie with the name of a preference"
        }
    }
}
