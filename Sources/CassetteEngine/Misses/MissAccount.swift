import CassetteCore

/// Why a request, or a client's message, has no answer. All of it is redacted, and a `RunRenderer` words it.
struct MissAccount {
    /// The request or the message, beside the recorded one that comes nearest.
    enum Subject {
        /// The nearest is nil if no cassette has an interaction.
        case request(nearest: HTTPRequest?)
        /// The first message has the number 1. One of the two is nil if that client sent no more, or it must not be shown.
        case message(number: Int, sent: Message?, nearest: Message?)
    }

    /// One thing that is wrong.
    enum Finding {
        case difference(Difference)
        /// For a header or a cookie, the difference has both of its values.
        case objection(Objection.Kind, FieldPath, Difference?)
        /// The field differs, and was recorded from the client's clock.
        case clock(FieldPath, [ClockDistance])
        /// There are so many more findings, which are only counted.
        case more(Int)
        /// So many new values are not shown, because one of them may be a secret that is not in its recorded field.
        case unshown(Int)
        case playedByOtherConnection
        case silence(seconds: Int)
        case clientLeft
    }

    /// The request as the client sent it, or the one that opened the conversation.
    let request: HTTPRequest
    let subject: Subject
    let cassettePaths: [String]
    var findings: [Finding] = []
    var nextStep: NextStep
}

/// What the user should do about a miss.
enum NextStep {
    /// A way to get a recording into the cassette at a path.
    enum Recording {
        case missing(path: String)
        case again(path: String)
    }

    /// What must be true for advised rules to be right.
    enum Condition {
        case orderIsFree, sameAPI, fieldsChange
    }

    case stubOrUseCassette
    case record(Recording)
    case recordIfClientIsRight(Recording)
    /// The recording is for the local service on that port.
    case checkPort(Int, Recording)
    case allowRepeats(recorded: Int, asked: Int, Recording)
    /// The recorded 304 needs a validator. There is no way to record it if the recorded request had none either.
    case makeConditional(Recording?)
    case nameTarget(String)
    /// The API handed out the recorded value, and the client sent another.
    case returnIssuedValue(Recording)
    case learn(Recording)
    case addRules([Rule], if: Condition, otherwise: Recording)
    case excuseHeaders([Rule], lacksCredential: Bool, otherwise: Recording)
    case sendWrite, sendCredential, sendTwoKeys, mendClient
}
