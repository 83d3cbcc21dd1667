import CassetteCore

/// The ids that one request must carry in a refresh.
struct Addressing {
    /// The id that belongs in one place.
    struct Target {
        let recorded: Mention
        let live: Bytes
        /// The URL that gave the live id.
        let issuer: HTTPURL
    }

    let recorded: HTTPRequest
    let isWrite: Bool
    let uses: [ValueUse]
    let targets: [Target]

    /// Whether a value takes whatever the latest response had in its place. In a write, only credentials and validators
    /// do.
    func followsLatest(_ value: LinkableValue) -> Bool {
        let use = uses.first {
            $0.mention.value == Words.comparable(value.value) && $0.mention.position.place == value.place
        }
        guard let use else { return !isWrite }
        if case .credential = use.origin { return true }
        return false
    }

    /// Returns the request with its live ids.
    func applying(to request: HTTPRequest) throws(NotVerified) -> HTTPRequest {
        guard !targets.isEmpty else { return request }
        let byPosition = Dictionary(grouping: targets, by: \.recorded.position)
        let reader = MentionReader(subject: RequestSubject(recorded))
        // A parameter that is repeated has several values in one position, and some may be constants.
        let recordedValues = Dictionary(grouping: reader.all(in: recorded), by: \.position)
        var stray: Mention?
        let addressed = MentionReader(subject: RequestSubject(request)).rewriting(request) { mention in
            guard let expected = byPosition[mention.position] else { return nil }
            if let target = expected.first(where: { $0.recorded.value == mention.value }) {
                return target.live == mention.value ? nil : target.live
            }
            // A rule may have let the client's request match with another id.
            let allowed = expected.map(\.live) + recordedValues[mention.position, default: []].map(\.value)
            if !allowed.contains(mention.value) { stray = mention }
            return nil
        }
        if let stray, isWrite {
            throw .skipped(.otherID(stray.field))
        }
        return addressed ?? request
    }
}
