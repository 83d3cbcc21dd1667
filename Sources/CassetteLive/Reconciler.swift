import CassetteCore
import CassetteDrift

/// Decides what a cassette is to hold for a recording and a live answer to its request. Recording again and both kinds
/// of refresh go by it.
struct Reconciler {
    /// Whose later requests the cassette will hold. They must follow from the response that is stored.
    enum Requests {
        /// Those of this run, as in recording again. They follow from the live response.
        case live
        /// The recorded ones, as in a refresh. They follow from the recorded response.
        case recorded
    }

    /// What is stored, and why.
    enum Choice {
        case live
        /// The recorded values, in the live shape if that has changed, because the user has asked to keep values.
        case recordedValues
        /// The live values in spite of that, because the later requests have changed.
        case liveForLaterRequests
        /// The recorded values in the live shape, because later requests depend on them.
        case shapeForLaterRequests
        /// The recording as it is, because later requests would not follow from anything newer.
        case recordingForLaterRequests
    }

    struct Result {
        let comparison: Comparison
        let stored: Interaction
        let choice: Choice
    }

    let rules: Rules
    let keepsValues: Bool
    let requests: Requests

    /// Both interactions must be redacted, and the live one must be in the terms of the recording.
    /// - Parameters:
    ///   - usedValues: What later requests send. An ignored value is taken from the live side if it is among them.
    ///   - laterRequestsFollow: Says whether the cassette would still replay with that response in this place.
    func reconcile(
        _ old: Interaction, with live: Interaction, usedValues: UsedValues? = nil,
        laterRequestsFollow: (HTTPResponse) -> Bool
    ) -> Result {
        let context = ComparisonContext(rules, for: old.request, usedValues: usedValues)
        let comparison = Comparison(old: old, new: live, context: context)
        func result(_ stored: Interaction, _ choice: Choice) -> Result {
            Result(comparison: comparison, stored: stored.keepingShapes(of: old), choice: choice)
        }
        func replays(_ candidate: Interaction) -> Bool { candidate.response.map(laterRequestsFollow) ?? false }

        var whole = comparison.merged
        // Two placeholders are no difference. But in a list that has changed, each must stay with its own value.
        if let response = live.response, whole.response != old.response,
            !response.placeholderNames.isSubset(of: whole.response?.placeholderNames ?? [])
        {
            whole.response?.body = response.body
        }
        if whole.response == old.response { return result(whole, .live) }
        if !keepsValues, requests == .live || replays(whole) { return result(whole, .live) }

        let shapes = Comparison(old: old, new: live, rules: rules.keepingValues)
        let hasChangedShape = shapes.differences.severity ?? .values > .values
        if hasChangedShape, replays(shapes.merged) {
            return result(shapes.merged, keepsValues ? .recordedValues : .shapeForLaterRequests)
        }
        if !hasChangedShape, keepsValues, requests == .recorded || replays(old) { return result(old, .recordedValues) }
        return requests == .live ? result(whole, .liveForLaterRequests) : result(old, .recordingForLaterRequests)
    }
}

extension Interaction {
    /// A new token of the same kind is no reason to change the line of its shape.
    fileprivate func keepingShapes(of old: Interaction) -> Interaction {
        var kept = self
        for (name, shape) in old.response?.shapes ?? [:] {
            guard let new = response?.shapes[name], new != shape, new.isLike(shape) else { continue }
            kept.response?.shapes[name] = shape
        }
        return kept
    }
}

extension Rules {
    /// These rules, with all values of a response's body ignored. Only its shape then counts.
    fileprivate var keepingValues: Rules {
        self + Rules([.body, .events].map { Rule(.ignore, FieldPath(.response, $0)) })
    }
}
