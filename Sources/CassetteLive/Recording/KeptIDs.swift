import CassetteCore

/// The values that the API made up, and that are to keep their recorded spelling when a cassette is recorded again.
///
/// They are the ids that the run's own writes made, and the ignored ones that the client sent back. Under
/// `--keep-values` they are all that the client sent back.
struct KeptIDs {
    private let recorded: ValueFlow
    let live: ValueFlow
    private let rules: Rules
    private let keepsAll: Bool
    let keepsAny: Bool
    /// The tokens of the requests that differ from their recordings. One that is still a live id was not translated, so
    /// the answer that gave it must keep it too.
    var tokensOfChangedRequests: Set<Bytes> = []

    init(recorded: ValueFlow, live: ValueFlow, rules: Rules, keepsAll: Bool) {
        self.recorded = recorded
        self.live = live
        self.rules = rules
        self.keepsAll = keepsAll
        keepsAny = keepsAll || rules[.ignore].contains { $0.field?.side == .response }
    }

    /// Binds the values that a recording issued to those that the live response at `index` has in their places.
    /// - Parameter keepsMade: Whether the ids that this very request made are kept without a rule.
    func bind(_ oldIndex: Int, to index: Int, keepsMade: Bool, in bindings: inout Bindings) {
        let recording = recorded.interactions[oldIndex]
        let exchange = live.interactions[index]
        guard let response = exchange.response, response.status == recording.response?.status else { return }
        if keepsMade {
            for binding in bindingsOfMadeIDs(at: index, like: recording, after: bindings).flatMap(\.inBothCases) {
                bindings.bind(binding)
            }
        }
        guard keepsAny else { return }
        let counterparts =
            recorded.counterparts(in: response, of: oldIndex)
            + recorded.counterparts(inConversation: exchange, of: oldIndex)
        for case (let old, let new?) in counterparts where !Placeholder.occurs(in: old.value) {
            // If this run uses the recorded value for something else, two things would get one id.
            let isTaken = live.isUsed(old.value) && bindings.bindings(of: old.value, on: .live).isEmpty
            if isTaken, new != old.value { continue }
            guard keepsAll || isIgnored(old.value, in: recording) else { continue }
            if let token = MessageToken.mostTelling(in: new), tokensOfChangedRequests.contains(token) { continue }
            for binding in Binding(issued: old, live: new).inBothCases { bindings.bind(binding) }
        }
    }

    /// A response may have an id in several places, such as its `Location` and its body. A rule for one of them will do.
    private func isIgnored(_ value: Bytes, in recording: Interaction) -> Bool {
        let ignore = FieldSet(rules[.ignore], for: recording.request)
        let places = rules.typed(recording).response.map {
            LinkableValue.all(in: $0, url: recording.request.url) { $0.value == value }
        }
        return (places ?? []).map(\.place.field).contains {
            ignore.covers($0) || !ignore.ranges(in: value, of: $0).isEmpty
        }
    }
}
