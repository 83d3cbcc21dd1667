/// The values that the API made up and the client sent back, and that are to keep their recorded spelling.
///
/// They are the ignored ones, or all of them under `--keep-values`.
struct KeptIDs {
    private let old: [Interaction]
    private let rules: Rules
    private let keepsAll: Bool
    private let issued: IssuedValues?
    /// The values that the live requests send.
    private let sent: Set<Bytes>

    init(old: [Interaction], captured: [Interaction], rules: Rules, keepsAll: Bool) {
        self.old = old
        self.rules = rules
        self.keepsAll = keepsAll
        let isNeeded = keepsAll || rules[.ignore].contains { $0.field?.side == .response }
        issued = isNeeded ? IssuedValues(old) : nil
        sent =
            isNeeded
            ? Set(captured.flatMap { LinkableValue.all(in: $0.request, url: $0.request.url) }.map(\.value)) : []
    }

    /// Links the values that a recording issued to those that its live response has in their places.
    func link(_ oldIndex: Int, to live: Interaction, in links: inout ValueLinks) {
        guard let issued, let response = live.response, response.status == old[oldIndex].response?.status else {
            return
        }
        let counterparts = issued.counterparts(in: response, of: oldIndex) + old[oldIndex].returnedValues(in: live)
        for case (let recorded, let current?) in counterparts {
            // If this run uses the recorded value for something else, two things would get one id.
            let isTaken = sent.contains(recorded.value) && links.toRecorded.entries(for: recorded.value).isEmpty
            guard !Placeholder.occurs(in: recorded.value), !isTaken || current == recorded.value,
                keepsAll || isIgnored(recorded.value, in: old[oldIndex])
            else { continue }
            links.link(recorded, to: .live(current, issuer: live.request.url))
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
