import CassetteCore

/// Something to tell the user. It may hold secrets and control characters, so only a `RunRenderer` turns it into text.
package enum RunEvent: Sendable {
    package enum Kind: Sendable {
        case miss, problem, warning, note, explanation
    }

    case miss(Miss)
    case problem(RunProblem)
    case warning(RunWarning)
    case note(RunNote)
    case explanation(Explanation)

    var kind: Kind {
        switch self {
        case .miss: .miss
        case .problem: .problem
        case .warning: .warning
        case .note: .note
        case .explanation: .explanation
        }
    }

    /// The request that it shows, if that may hold secrets that the run has not yet seen.
    var liveRequest: HTTPRequest? {
        switch self {
        case .problem(.notRecorded(let request, _)): request
        case .explanation(let explanation): explanation.request
        default: nil
        }
    }
}

/// Something that could not be recorded, saved or verified. It fails the run.
package enum RunProblem: Sendable {
    /// An error that says by itself what went wrong. It may have several lines.
    case failed(any Error)
    /// The live API gave no whole answer.
    case requestFailed(message: String)
    case notRecorded(HTTPRequest, reason: String)
    /// Traffic that never became a request, such as a failed TLS handshake.
    case trafficRefused(Miss)
    case clientGaveUp
    /// A live failure was not allowed to replace a good recording. Both are redacted.
    case recordingKept(old: Interaction, live: Interaction)
    case notVerified(title: String, reason: String)
    /// The rule would let one recording answer for another.
    case ruleTooWide(Rule, path: String)
    /// A model that the test expects does not fit the recordings. The message may have several lines.
    case modelFailed(message: String)
    /// What a cassette says that a model reads is out of date.
    case staleModel(finding: String, path: String)
    case stoppedBySignal
    case noRequestCame
    case onlyPassedThrough
}

/// Something that may be wrong, but does not change the run's result.
package enum RunWarning: Hashable, Sendable {
    case secrets(SecretWarning)
    /// A request got only a 304, and no recording has the whole response.
    case onlyNotModified(title: String)
    /// What was recorded for the first time is most likely not the API's real answer. The title is redacted.
    case recordedOutage(title: String, answer: String)
    case notPassedThrough(reason: String)
    case notIsolated(reason: String)
    case foreignHost(String)
    /// A client opened a tunnel to this host, and sent no request.
    case unusedTunnel(host: String)
    case usageNotLogged(reason: String)
}

/// What a run has done with its cassettes.
package enum RunNote: Sendable {
    /// How a recording has changed its cassette.
    package struct Changes: Sendable {
        package let added: Int
        package let changed: Int
        package let dropped: Int

        package init(added: Int, changed: Int, dropped: Int) {
            self.added = added
            self.changed = changed
            self.dropped = dropped
        }
    }

    /// The changes are nil if the file was left as it was.
    case recorded(count: Int, path: String, changes: Changes?)
    case redacted(placeholders: [String])
    case hiddenByGuess([FieldPath], arePersonal: Bool)
    /// A run has failed after it was served stand-ins or fakes in these fields.
    case servedGuesses([FieldPath])
    case readFromClock(FieldPath, ClockDistance)
    /// A response took its live values in spite of `--keep-values`.
    case tookLiveValues(title: String)
    /// The interaction is redacted.
    case storedAsFailure(Interaction)
    case notWrittenAfterFailure(path: String)
    case notWrittenAfterProblem(path: String)
    case keptPartialFile(path: String)
    case nothingRecorded(path: String, onlyMissing: Bool)
    case takenForOutage
    case noRequestCame
    case learnedRule(Rule, path: String)
    case noRuleSavedAfterFailure(path: String)
    case savedModels(path: String)
    case unlistedModel(name: String, path: String)
}
