import CassetteCore

/// How much a change matters to a client.
package enum Severity: String, CaseIterable, Comparable, Sendable {
    case values, additive, breaking

    /// The only place where a severity is chosen. Comparisons state evidence, and leave the grade to this function.
    package static func of(_ evidence: Evidence) -> Severity {
        switch evidence {
        case .outcomeChanged, .formatChanged, .namespaceChanged, .typeChanged, .fieldLost, .fieldRenamed, .fieldNulled,
            .sameElementLost, .lostAmongMany, .tagLost, .typeRenamed, .streamEndLost, .neededHeaderLost,
            .subprotocolChanged, .messageKindChanged, .answerLost, .closeChanged, .modelBreaks, .valueMoved,
            .valueDropped, .allValuesLost, .errorInBody, .specBreaks, .interactionRemoved:
            .breaking
        case .added, .noticeAdded, .nullFilled, .tooFewElements, .recovered, .modelUnsure, .modelAccepts,
            .modelDoesNotRead, .interactionAdded:
            .additive
        case .valueChanged, .elementsChanged, .keysAreData, .recordedAsOptional, .optionalElsewhere, .optionalByRule,
            .headerChanged,
            .emptyBodyRetyped, .streamSplit, .eventAbsent, .protobufDefault, .protobufAmbiguous, .otherChatPart,
            .toolArguments, .requestChanged, .specUnreadable, .specDisagrees, .specUntested, .specRequiresNothing,
            .specOmitsError, .modelTentative, .fileChanged:
            .values
        }
    }

    /// Whether it is at least as severe as a `--fail-on` level. Nil stands for `never`.
    package func reaches(_ level: Severity?) -> Bool {
        guard let level else { return false }
        return self >= level
    }

    package static func < (left: Severity, right: Severity) -> Bool {
        left != right && (left == .values || right == .breaking)
    }
}
