import CassetteCore

/// Why a refresh did not check a request, checked only its shape, or kept its recording. It may hold secrets and control
/// characters, so only a `RunRenderer` turns it into text.
package indirect enum RefreshReason: Sendable {
    /// What a request must take from an earlier answer.
    package enum Need: Sendable {
        case field(FieldPath)
        /// The variable is the one in which the user could give it instead.
        case secret(name: String, variable: String?)
    }

    /// Why an earlier answer has not given it.
    package enum Lack: Sendable {
        /// The route is that of the write which `--resend` would have to allow, if that would help.
        case skipped(resend: Route?)
        case unverified, notSent
        case otherStatus(Int, recorded: Int)
        case gone, ambiguous
    }

    /// How sure it is that a value is the id that an earlier answer showed.
    package enum Certainty: Sendable {
        case sure, likely, suspected
    }

    /// How an earlier run explains an answer.
    package enum Leftover: Sendable {
        case duplicateInJob, duplicate, existsAlready, goneAlready
    }

    /// How a request did not go out as its client would have sent it.
    package enum Departure: Sendable {
        case renewedValues, recordedTime, overtaken
    }

    /// A write or a job that the recorded client brought about, and this run did not.
    package struct MissingEffect: Sendable {
        package enum Fate: Sendable {
            case notSent, failed, unverified, unfinished
        }

        let route: Route
        let fate: Fate

        package init(_ route: Route, fate: Fate) {
            self.route = route
            self.fate = fate
        }
    }

    // MARK: The request is not to be sent

    case pinned, skipRule
    case recordedAsFailure(outcome: String)
    case recordedWithStatus(outcome: String)
    case mayChangeData(Route)
    /// The route is that of the request, if it would also need `--resend`.
    case signed(resend: Route?)
    case signedOverNewValue

    // MARK: It might change another object

    case deletesByClock(FieldPath)
    case otherID(FieldPath)
    case hiddenID(FieldPath, from: FieldPath, of: Route)
    case changedID(FieldPath, from: FieldPath, of: Route, Certainty)
    case unprovenID(FieldPath, madeBy: Route, shownBy: Route)
    case refusedCreate(Route)

    // MARK: It lacks a value, or the value must not go there

    case lacks(Need, from: Route, Lack)
    case missingSecret(name: String, variable: String)
    case singleUseSecret(name: String)
    case unfillablePlaceholder(name: String)
    case lineBreak(header: String)
    /// The client itself sent the secret there, but a recorded answer may have named the host.
    case secretLedAway(name: String, to: HTTPURL)
    case secretForUnboundHost(name: String, HTTPURL)
    /// The name is that of the secret, if the value is one.
    case valueForOtherHost(FieldPath, name: String?, from: HTTPURL, to: HTTPURL)

    // MARK: Its answer says nothing about the API

    case noResponse(RequestFailure?)
    case validatorOutcome(status: Int, recorded: String)
    /// The variables are those that may hold a wrong credential.
    case refusal(String, recorded: String, variables: [String])
    case leftover(outcome: String, Leftover)
    case errorAfterDeparture(outcome: String, Departure)
    case outage(status: Int)
    case nothingFound(hasTarget: Bool)
    case foundBeforeCreate(Route)
    case jobAtOtherStage, jobUnfinished
    case eventsFollowed(MissingEffect)
    case recordedAfter(MissingEffect)
    case error(outcome: String, recordedAfter: MissingEffect)
    case empty(recordedAfter: MissingEffect)
    case lostField(recordedAfter: MissingEffect)
    case repeatedID, differingAnswers

    // MARK: Its recording is not simply replaced

    case onlyShapeChecked(because: RefreshReason)
    case errorFromEarlierData, streamLeftEarly, takesOnlyShape, laterRequestsWouldNotFollow

    /// The write that `--resend` would have to allow for the request to be sent.
    package var resend: Route? {
        switch self {
        case .mayChangeData(let route), .lacks(_, _, .skipped(let route?)): route
        default: nil
        }
    }
}
