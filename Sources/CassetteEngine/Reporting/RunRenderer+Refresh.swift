import CassetteCore

/// Words the reasons of a refresh.
extension RunRenderer {
    /// Another request is named in so many characters.
    private static let longestRoute: Int = 120
    private static let mayChangeAnother: String = "so it may change another object"
    private static let recordAgain: String = "record it again to update it"

    package func text(for reason: RefreshReason) -> String { shown(words(for: reason)) }

    private func words(for reason: RefreshReason) -> String {
        switch reason {
        case .pinned:
            "it is pinned"
        case .skipRule:
            "a skip rule names it"
        case .recordedAsFailure(let outcome):
            "it was recorded as a failure (\(outcome))"
        case .recordedWithStatus(let outcome):
            "it was recorded with status \(outcome)"
        case .mayChangeData(let route):
            "it may change data" + remedy(resending: route)
        case .signed(let route):
            "it is signed, which only its client can do again: run \(refreshWithClient(resending: route))"
        case .signedOverNewValue:
            "it is signed over a value that is new in this run; in a refresh that is no check, its client signs the new one"

        case .deletesByClock(let field):
            "\(field) picks what to delete by the client's clock, so it may change other objects"
        case .otherID(let field):
            "\(field) is not the recorded id, \(Self.mayChangeAnother)"
        case .hiddenID(let field, let source, let route):
            "\(field) came from \(name(route)) and is hidden, so nothing shows that it is the same object; "
                + "if it is no secret, record again with the rule 'keep \(source.anyElement)'"
        case .changedID(let field, let source, let route, let certainty):
            "\(field) \(Self.words(for: certainty)) from \(source) of \(name(route)), "
                + "which no longer gives the same id, \(Self.mayChangeAnother)"
        case .unprovenID(let field, let create, let read):
            "\(field) may be the id of what \(name(create)) made, and nothing in \(name(read)) shows whose it is now, "
                + Self.mayChangeAnother
        case .refusedCreate(let create):
            "it goes to what \(name(create)) was to make, which the API refused, \(Self.mayChangeAnother)"

        case .lacks(.field(let field), let route, let lack):
            "\(field) \(words(for: lack, from: route))"
        case .lacks(.secret(let name, let variable?), let route, let lack):
            "\(Placeholder.text(name)) \(words(for: lack, from: route)); or set \(variable)"
        case .lacks(.secret(let name, nil), let route, let lack):
            "\(Placeholder.text(name)) \(words(for: lack, from: route))"
        case .missingSecret(let name, let variable):
            "the secret \(Placeholder.text(name)) is missing: set \(variable)"
        case .singleUseSecret(let name):
            "\(Placeholder.text(name)) held for one use, and only its client can get another"
        case .unfillablePlaceholder(let name):
            "\(Placeholder.text(name)) stands where no value can be filled in"
        case .lineBreak(let header):
            "the value for \(header) holds a line break"
        case .secretLedAway(let name, let url):
            "the cassette may have led the client to \(url.host), so its \(name) is not sent there"
                + remedy(binding: name, to: url)
        case .secretForUnboundHost(let name, let url):
            "only the cassette names \(url.host), so \(name) is not sent there" + remedy(binding: name, to: url)
        case .valueForOtherHost(let field, let name, let issuer, let url):
            "\(field) would take a live value from \(issuer.host) to \(url.host)"
                + remedy(binding: name ?? "ANY", to: url)

        case .noResponse(let failure):
            failure?.message ?? "no response came"
        case .validatorOutcome(let status, let recorded):
            "its validator gave \(status), not \(recorded), which tells nothing about the API"
        case .refusal(let answer, let recorded, let variables):
            "the API answered \(answer), and the recording is \(recorded)\(Self.hint(checking: variables))\(advice.acceptErrors)"
        case .leftover(let outcome, let leftover):
            "the API answered \(outcome), \(Self.words(for: leftover))\(advice.acceptErrors)"
        case .errorAfterDeparture(let outcome, let departure):
            "the API answered \(outcome), but \(Self.words(for: departure))\(advice.acceptErrors)"
        case .outage(let status):
            "every request got the same answer, a \(status), as in an outage\(advice.acceptErrors)"
        case .nothingFound(hasTarget: true):
            "every request got a 404, so --target may be wrong\(advice.acceptErrors)"
        case .nothingFound(hasTarget: false):
            "every request got a 404, so the API may have moved\(advice.acceptErrors)"
        case .foundBeforeCreate(let create):
            "it finds what \(name(create)) makes, which an earlier run may have left"
        case .jobAtOtherStage:
            "the live job was at another stage"
        case .jobUnfinished:
            "the job did not reach its recorded end within the timeout"
        case .eventsFollowed(let effect):
            "its events may have followed \(words(for: effect))"
        case .recordedAfter(let effect):
            "it was recorded after \(words(for: effect))"
        case .error(let outcome, let effect):
            "the API answered \(outcome) with an error, but \(words(for: .recordedAfter(effect)))"
        case .empty(let effect):
            "its answer is empty, but \(words(for: .recordedAfter(effect)))"
        case .lostField(let effect):
            "its answer has lost a field, but \(words(for: .recordedAfter(effect)))"
        case .repeatedID:
            "another record has the recorded id of this run's own"
        case .differingAnswers:
            "it was recorded with differing answers"

        case .onlyShapeChecked(let cause):
            "\(words(for: cause)), so only its shape is checked; \(Self.recordAgain)"
        case .errorFromEarlierData:
            "an earlier run's data may have caused this error\(advice.acceptErrors)"
        case .streamLeftEarly:
            "the live stream was left before its end; \(Self.recordAgain)"
        case .takesOnlyShape:
            "later requests depend on its values, so it takes only the new shape"
        case .laterRequestsWouldNotFollow:
            "later requests would no longer follow from it; \(Self.recordAgain)"
        }
    }

    /// Redaction comes first, since the cut could split a secret.
    private func name(_ route: Route) -> String {
        secrets.redact(text: route.description).shortened(to: Self.longestRoute)
    }

    private func remedy(resending route: Route?) -> String {
        guard let route else { return "" }
        return "; to send it, add \(advice.resend(route))"
    }

    private func remedy(binding name: String, to url: HTTPURL) -> String {
        "; to allow that, add \(advice.bind(name, to: url))"
    }

    private func refreshWithClient(resending route: Route?) -> String {
        guard let route else { return "cassette replay --refresh FILE -- COMMAND" }
        return "cassette replay --refresh \(advice.resend(route)) FILE -- COMMAND"
    }

    private static func hint(checking variables: [String]) -> String {
        variables.isEmpty ? "" : " (check \(variables.joined(separator: ", ")))"
    }

    private func words(for lack: RefreshReason.Lack, from route: Route) -> String {
        let source = name(route)
        return switch lack {
        case .skipped(let write): "comes from \(source), which was skipped" + remedy(resending: write)
        case .unverified: "comes from \(source), which is unverified"
        case .notSent: "comes from \(source), which this run has not sent"
        case .otherStatus(let status, let recorded):
            "comes from \(source), which now answers \(status), not \(recorded)"
        case .gone: "came from \(source), which no longer gives it"
        case .ambiguous: "came from \(source), which now gives several values that it could be"
        }
    }

    private func words(for effect: RefreshReason.MissingEffect) -> String {
        let fate =
            switch effect.fate {
            case .notSent: "was not sent"
            case .failed: "failed"
            case .unverified: "is unverified"
            case .unfinished: "did not finish"
            }
        return "\(name(effect.route)), which \(fate)"
    }

    private static func words(for certainty: RefreshReason.Certainty) -> String {
        switch certainty {
        case .sure: "came"
        case .likely: "may have come"
        case .suspected: "may hold an id"
        }
    }

    private static func words(for leftover: RefreshReason.Leftover) -> String {
        switch leftover {
        case .duplicateInJob: "with a job that failed as a duplicate, perhaps of an earlier run's"
        case .duplicate: "and refused it as a duplicate, perhaps of an earlier run's"
        case .existsAlready: "not 201, so it had the thing already, perhaps from an earlier run"
        case .goneAlready: "so the thing is gone already, perhaps since an earlier run"
        }
    }

    private static func words(for departure: RefreshReason.Departure) -> String {
        switch departure {
        case .renewedValues: "refresh had put a new time or a new made-up value into it"
        case .recordedTime: "it holds the time of the recording"
        case .overtaken: "later requests were sent while it waited"
        }
    }
}
