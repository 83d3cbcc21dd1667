/// The content of one cassette file.
package struct Cassette: Sendable {
    /// The newest format version, which is the one written.
    package static let version: Int = 1

    /// The rules in the file itself. `RuleFile` finds the ones it inherits.
    package var rules: Rules
    package var interactions: [Interaction]
    /// The indentation and line ends of the file it was read from, which a rewrite keeps.
    var layout: JSONLayout = .standard

    package init(rules: Rules = Rules(), interactions: [Interaction] = []) {
        self.rules = rules
        self.interactions = interactions
    }

    /// A copy that forgets its original text, so that it is written again in the standard layout.
    package var reformatted: Cassette {
        var fresh = Cassette(rules: rules, interactions: interactions)
        for index in fresh.interactions.indices { fresh.interactions[index].source = nil }
        return fresh
    }
}

/// One request and its outcome. That is a response, a transport error, or a response that then broke off.
package struct Interaction: Sendable {
    package var request: HTTPRequest { didSet { source = nil } }
    package var response: HTTPResponse? { didSet { source = nil } }
    package var error: TransportError? { didSet { source = nil } }
    /// The time until the response head arrived.
    package var milliseconds: Int? { didSet { source = nil } }
    package var isPinned: Bool { didSet { source = nil } }
    package var note: String? { didSet { source = nil } }
    /// Its place in the file it was read from. That text is written back as long as nothing is changed.
    package internal(set) var source: JSONValue?

    package init(
        request: HTTPRequest, response: HTTPResponse?, error: TransportError? = nil, milliseconds: Int? = nil,
        isPinned: Bool = false, note: String? = nil
    ) {
        self.request = request
        self.response = response
        self.error = error
        self.milliseconds = milliseconds
        self.isPinned = isPinned
        self.note = note
    }

    /// Whether it is new, or differs from the text that it was read from.
    package var isModified: Bool { source == nil }

    /// The outcome in words, such as "200", "timeout" or "200, then connectionLost".
    package var outcome: String {
        [response.map { String($0.status) }, error?.rawValue].compactMap { $0 }.joined(separator: ", then ")
    }
}

extension Interaction: Equatable {
    package static func == (left: Interaction, right: Interaction) -> Bool {
        left.request == right.request && left.response == right.response && left.error == right.error
            && left.milliseconds == right.milliseconds && left.isPinned == right.isPinned && left.note == right.note
    }
}
