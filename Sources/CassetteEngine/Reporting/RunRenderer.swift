import CassetteCore

/// An event as it is printed. Its text is redacted and safe for a terminal.
package struct RunMessage: Sendable {
    package let kind: RunEvent.Kind
    package let text: String

    /// The text after the word that says what kind of message it is.
    package var line: String {
        switch kind {
        case .problem: "error: " + text
        case .warning: "warning: " + text
        case .explanation: "explain: " + text
        case .miss, .note: text
        }
    }

    /// The message with the path of its file in front.
    package func about(_ path: String) -> RunMessage {
        RunMessage(kind: kind, text: "\(path.printable): \(text)")
    }
}

/// Words, redacts and escapes the events of a run, for the command and for tests.
package struct RunRenderer: Sendable {
    /// The summary names so many placeholders, which fill about two lines.
    private static let listedPlaceholders: Int = 12
    /// A longer host name is no real one, and is cut.
    private static let longestHost: Int = 100

    let advice: AdviceStyle
    let secrets: SecretSet

    package init(advice: AdviceStyle = .commandLine, hiding secrets: SecretSet = SecretSet(named: NamedSecrets())) {
        self.advice = advice
        self.secrets = secrets
    }

    package func message(for event: RunEvent) -> RunMessage {
        let text =
            switch event {
            case .miss(let miss): miss.description
            case .problem(let problem): lines(of: words(for: problem))
            case .warning(let warning): shown(words(for: warning))
            case .note(let note): words(for: note).printable
            case .explanation(let explanation): words(for: explanation).printable
            }
        return RunMessage(kind: event.kind, text: text)
    }

    /// Returns the message that lists the placeholders that were written.
    package static func summary(ofPlaceholders names: [String]) -> String {
        let listed = "redacted: " + names.prefix(listedPlaceholders).joined(separator: ", ")
        guard names.count > listedPlaceholders else { return listed }
        return "\(listed) and \(grouped(names.count - listedPlaceholders)) more"
    }

    /// A text from outside, as one line without secrets. Redaction comes first, since an escape could split a secret.
    func shown(_ text: String) -> String {
        secrets.redact(text: text).printable
    }

    private func lines(of text: String) -> String {
        let lines = secrets.redact(text: text).split(separator: "\n", omittingEmptySubsequences: false)
        return lines.map { String($0).printable }.joined(separator: "\n")
    }

    private func words(for problem: RunProblem) -> String {
        switch problem {
        case .failed(let error):
            "\(error)"
        case .modelFailed(let message):
            message
        case .requestFailed(let message):
            shown(message)
        case .notRecorded(let request, let reason):
            "cannot record \(secrets.redact(request).title): \(shown(reason))"
        case .trafficRefused(let refusal):
            "not recorded: \(refusal)"
        case .clientGaveUp:
            "the client gave up before any response came"
        case .recordingKept(let old, let live):
            words(forKeeping: old, against: live)
        case .notVerified(let title, let reason):
            "could not verify \(title): \(shown(reason))"
        case .ruleTooWide(let rule, let path):
            "no rule was saved in \(path): ignore \(shown(rule.description)) would also let a recording with a fixed "
                + "value answer any other. Make that value fixed in every request, or split the cassette"
        case .staleModel(let finding, let path):
            "\(finding), so a refresh could miss a break. To update \(path), \(advice.learn)"
        case .stoppedBySignal:
            "a signal stopped the run before its last URL answered"
        case .noRequestCame:
            "no request reached cassette; " + advice.noRequest
        case .onlyPassedThrough:
            "no request reached cassette, except those that were passed through; " + advice.noRequest
        }
    }

    private func words(forKeeping old: Interaction, against live: Interaction) -> String {
        var outcome = live.outcome
        var nextStep = ""
        if live.error == nil, let response = live.response {
            nextStep = advice.acceptErrors
            if let recorded = old.response, let refusal = response.refusal(replacing: recorded, to: live.request) {
                outcome = refusal
            }
        }
        return "\(live.request.title) got \(outcome), so its recorded \(old.outcome) was kept\(nextStep)"
    }

    private func words(for warning: RunWarning) -> String {
        switch warning {
        case .secrets(let warning):
            words(for: warning)
        case .onlyNotModified(let title):
            "\(title) got only a 304, which a client with an empty cache cannot use; clear the client's cache and "
                + "record again"
        case .recordedOutage(let title, let answer):
            "\(title) got \(answer), which looks like an outage, a rate limit or bad credentials. It is now what replay "
                + "answers, so record again unless you meant to record that"
        case .notPassedThrough(let reason):
            "could not pass through: \(reason)"
        case .notIsolated(let reason):
            "the command is not isolated, so it can reach the network: \(reason)"
        case .foreignHost(let host):
            "the base URL refuses the foreign Host '\(host.shortened(to: Self.longestHost))'; call it by an IP address "
                + "or by localhost"
        case .unusedTunnel(let host):
            "a client opened HTTPS to \(host) and sent no request. If it pins certificates, use --target or "
                + "--pass-through \(host.shellQuoted)"
        case .usageNotLogged(let reason):
            reason
        }
    }

    private func words(for warning: SecretWarning) -> String {
        func choices(for field: FieldPath) -> String {
            "the rule 'redact \(field)' hides it, and 'keep \(field)' accepts it"
        }
        return switch warning {
        case .unmatchedRule(let rule):
            "the rule 'redact \(rule)' matched nothing; correct its field, or remove it"
        case .unscannedBody(let side, let problem):
            "a \(side) body \(problem) was stored as it came, and not scanned for secrets; "
                + choices(for: FieldPath(side, .body))
        case .nameOrStreet(let field):
            "\(field) may be a person's name or street; \(choices(for: field))"
        case .replacedInUnknownBytes(let name):
            "\(name) stands in bytes of an unknown format, so it was replaced by text of the same length; a checksum "
                + "in those bytes no longer holds"
        }
    }

    /// The paths are not redacted. The user chose them, and needs them whole even if a dummy secret is a part of one.
    private func words(for note: RunNote) -> String {
        switch note {
        case .recorded(let count, let path, let changes):
            "recorded \(counted(count, "interaction")) in \(path) (\(Self.words(for: changes)))"
        case .redacted(let placeholders):
            Self.summary(ofPlaceholders: placeholders)
        case .hiddenByGuess(let fields, arePersonal: false):
            "hidden on doubt; to undo one, add its rule: " + keepRules(for: fields)
        case .hiddenByGuess(let fields, arePersonal: true):
            "addresses and phone numbers got fakes; to undo one, add its rule: " + keepRules(for: fields)
        case .servedGuesses(let fields):
            "replay served stand-ins for values that were hidden on doubt or as personal data. If the test needs a "
                + "real one, record again with its rule: " + keepRules(for: fields)
        case .readFromClock(let field, let distance):
            "\(secrets.redact(field)) is read from the clock, so replay takes the recorded time or: \(distance)"
        case .tookLiveValues(let title):
            "\(shown(title)) took its live values, because the requests after it have changed"
        case .storedAsFailure(let interaction):
            shown("\(interaction.request.title) is stored as a failure (\(interaction.outcome))")
        case .notWrittenAfterFailure(let path):
            "the run failed, so \(path) was not written"
        case .notWrittenAfterProblem(let path):
            "a request could not be recorded, so \(path) was not written"
        case .keptPartialFile(let path):
            "what it captured is in \(path)"
        case .nothingRecorded(let path, let onlyMissing):
            "nothing \(onlyMissing ? "new " : "")was recorded, so \(path) was not written"
        case .takenForOutage:
            "a run of only failures is taken for an outage; to test one, use a stub"
        case .noRequestCame:
            advice.noRequest
        case .learnedRule(let rule, let path):
            "learned for \(path): ignore \(shown(rule.description))"
        case .noRuleSavedAfterFailure(let path):
            "the run failed, so no rule was saved in \(path)"
        case .savedModels(let path):
            "saved what the models read in \(path)"
        case .unlistedModel(let name, let path):
            "'cassette refresh' does not know \(name) yet. To update \(path), \(advice.learn)"
        }
    }

    private func keepRules(for fields: [FieldPath]) -> String {
        let rules = advice.rules(fields.prefix(Self.listedPlaceholders).map { Rule(.keep, $0) })
        guard fields.count > Self.listedPlaceholders else { return rules }
        return "\(rules) and \(grouped(fields.count - Self.listedPlaceholders)) more"
    }

    private static func words(for changes: RunNote.Changes?) -> String {
        guard let changes else { return "unchanged" }
        let counts = [(changes.added, "added"), (changes.changed, "changed"), (changes.dropped, "dropped")]
        let parts = counts.filter { count, _ in count > 0 }.map { count, word in "\(grouped(count)) \(word)" }
        return parts.isEmpty ? "rules saved" : parts.joined(separator: ", ")
    }
}
