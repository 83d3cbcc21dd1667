/// The values that the API made up and the client sent back, and that are to keep their recorded spelling.
///
/// They are the ignored ones, or all of them under `--keep-values`.
struct KeptIDs {
    private let recorded: ValueFlow
    private let live: ValueFlow
    private let rules: Rules
    private let keepsAll: Bool
    private let keepsAny: Bool

    init(old: [Interaction], captured: [Interaction], rules: Rules, keepsAll: Bool) {
        recorded = ValueFlow(old)
        live = ValueFlow(captured)
        self.rules = rules
        self.keepsAll = keepsAll
        keepsAny = keepsAll || rules[.ignore].contains { $0.field?.side == .response }
    }

    /// Binds the values that a recording issued to those that its live response has in their places.
    func bind(_ oldIndex: Int, to exchange: Interaction, in bindings: inout Bindings) {
        let recording = recorded.interactions[oldIndex]
        guard keepsAny, let response = exchange.response, response.status == recording.response?.status else { return }
        let counterparts =
            recorded.counterparts(in: response, of: oldIndex)
            + recorded.counterparts(inConversation: exchange, of: oldIndex)
        for case (let old, let new?) in counterparts where !Placeholder.occurs(in: old.value) {
            // If this run uses the recorded value for something else, two things would get one id.
            let isTaken = live.isUsed(old.value) && bindings.bindings(of: old.value, on: .live).isEmpty
            if isTaken, new != old.value { continue }
            if keepsAll || isIgnored(old.value, in: recording) { bindings.bind(Binding(issued: old, live: new)) }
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
