import CassetteCore

/// What a comparison has seen, or guessed, that decides how severe a change is.
///
/// The raw values are keys of the JSON report, so they never change. docs/refresh.md lists them all.
package enum Evidence: String, CaseIterable, Sendable {
    case outcomeChanged
    case formatChanged
    case namespaceChanged
    case typeChanged
    case fieldLost
    case fieldRenamed
    case fieldNulled
    case sameElementLost
    case lostAmongMany
    case tagLost
    case typeRenamed
    case streamEndLost
    case neededHeaderLost
    case subprotocolChanged
    case messageKindChanged
    case answerLost
    case closeChanged
    case modelBreaks
    case valueMoved
    case valueDropped
    case allValuesLost
    case errorInBody
    case specBreaks
    case interactionRemoved

    case added
    case noticeAdded
    case nullFilled
    case tooFewElements
    case recovered
    case modelUnsure
    case modelAccepts
    case modelDoesNotRead
    case interactionAdded
    case valueChanged
    case elementsChanged
    case keysAreData
    case recordedAsOptional
    case optionalElsewhere
    case optionalByRule
    case headerChanged
    case emptyBodyRetyped
    case streamSplit
    case eventAbsent
    case protobufDefault
    case protobufAmbiguous
    case otherChatPart
    case toolArguments
    case requestChanged
    case specUnreadable
    case specDisagrees
    case specUntested
    case specRequiresNothing
    case specOmitsError
    case modelTentative
    case fileChanged

    /// If at least this many recorded elements all had a field, a client may rely on it in every element. A field that
    /// one element in seven lacks would have shown as optional in 19 of 20 such recordings.
    static let manyElements: Int = 20

    /// The evidence as a clause that can follow "because".
    package var reason: String {
        switch self {
        case .outcomeChanged: "the status changed, or the request ends in another way"
        case .formatChanged: "a body has another media type or format"
        case .namespaceChanged: "an XML namespace changed"
        case .typeChanged: "a field has another type"
        case .fieldLost: "a field is gone from every object that had it"
        case .fieldRenamed: "the value or the shape of a lost field stands under a new name"
        case .fieldNulled: "a field that was never null is now always null"
        case .sameElementLost: "the same element had a value there before"
        case .lostAmongMany: "\(Self.manyElements) or more recorded elements all had a value there"
        case .tagLost: "an element of a recorded type has lost its type tag"
        case .typeRenamed: "an id, values or fields show that a type of element or event was renamed"
        case .streamEndLost: "the stream no longer ends as it did"
        case .neededHeaderLost: "Location, the media type of a body, or a watched header is gone"
        case .subprotocolChanged: "a WebSocket has another subprotocol"
        case .messageKindChanged: "a text message is now binary, or the reverse"
        case .answerLost: "a client that waits for a message gets none, or an error"
        case .closeChanged: "the server closes sooner, with another code, or with an error"
        case .modelBreaks: "a model no longer decodes the body"
        case .valueMoved: "a value that a model reads has moved or been renamed"
        case .valueDropped: "a model goes on without a value that it can no longer read"
        case .allValuesLost: "the body has lost all that a model reads"
        case .errorInBody: "the body of a success now reports an error"
        case .specBreaks: "the spec allows what a model cannot read, or has lost what the app uses"
        case .interactionRemoved: "an interaction is gone from the cassette"
        case .added: "a field, a cookie, a body, or a type of element, event or message is new"
        case .noticeAdded: "Deprecation, Sunset or a watched header is new"
        case .nullFilled: "a field that was only ever null has a value"
        case .tooFewElements: "too few elements were recorded to tell whether it is optional"
        case .recovered: "a failure, 401, 407, 408, 429 or 5xx is now a success"
        case .modelUnsure: "a saved model cannot tell, so the interaction is unverified"
        case .modelAccepts: "the models that read the field still decode"
        case .modelDoesNotRead: "no model reads the field"
        case .interactionAdded: "an interaction is new in the cassette"
        case .valueChanged: "only a value changed"
        case .elementsChanged: "elements of a list came, went or moved"
        case .keysAreData: "the keys of this object are taken for data"
        case .recordedAsOptional: "the recording shows that the field may be absent or null"
        case .optionalElsewhere: "another recording of the route shows that the field may be absent or null"
        case .optionalByRule: "a rule says that it is optional"
        case .headerChanged: "a cookie is gone, or a header that clients seldom need came or went"
        case .emptyBodyRetyped: "an empty body has another media type"
        case .streamSplit: "a stream may spread its content over its events in any way"
        case .eventAbsent: "an event of this type may just not have happened"
        case .protobufDefault: "protobuf leaves out a field that has its default value"
        case .protobufAmbiguous: "in protobuf, text can look like a message"
        case .otherChatPart: "an LLM chooses which parts of its message it fills"
        case .toolArguments: "an LLM makes up the arguments of a tool call"
        case .requestChanged: "the client sent something else"
        case .specUnreadable: "the spec uses a keyword that check cannot read, so the operation is unverified"
        case .specDisagrees: "a recording does not fit the spec, or the spec deprecates its operation"
        case .specUntested: "the spec allows a value on which the model could not be tested"
        case .specRequiresNothing: "the object has no required list, as many specs have none"
        case .specOmitsError: "specs often leave out an error that the API still sends"
        case .modelTentative: "the model may have read another response with the same body"
        case .fileChanged: "a rule, a pin or a note changed, or the file has a warning"
        }
    }

    /// Whether the severity rests on an inference that the change itself does not show, so that a reader needs the
    /// reason. A model's verdict is left out, because it has its own words.
    var needsExplaining: Bool {
        switch self {
        case .sameElementLost, .lostAmongMany, .streamEndLost, .errorInBody, .tooFewElements, .keysAreData,
            .optionalElsewhere, .streamSplit,
            .eventAbsent,
            .protobufDefault, .protobufAmbiguous, .otherChatPart, .toolArguments:
            true
        default: false
        }
    }
}
