/// What the app's models make of a change.
struct ModelVerdict: Equatable, Sendable {
    /// The models that no longer decode because of it.
    var broken: [String] = []
    /// The models that read the field, and still decode.
    var accepting: [String] = []
    var unaware: [String] = []
    /// The decoder's own words, if a test has decoded the live response.
    var reason: String?

    var evidence: Evidence {
        if !broken.isEmpty { return .modelBreaks }
        return accepting.isEmpty ? .modelDoesNotRead : .modelAccepts
    }

    var text: String {
        let verdict =
            switch evidence {
            case .modelBreaks: "breaks " + broken.joined(separator: ", ")
            case .modelAccepts: "accepted by " + accepting.joined(separator: ", ")
            default: "not read by " + unaware.joined(separator: ", ")
            }
        guard let reason else { return verdict }
        return verdict + ": " + reason
    }
}
