/// The content of one cassette file.
package struct Cassette: Sendable {
    /// The newest format version that can be read. A file is written in the lowest version that holds its content.
    package static let version: Int = 2

    /// The rules in the file itself. `RuleFile` finds the ones it inherits.
    package var rules: Rules
    package var interactions: [Interaction]
    /// The indentation and line ends of the file it was read from, which a rewrite keeps.
    var layout: JSONLayout = .standard

    package init(rules: Rules = Rules(), interactions: [Interaction] = []) {
        self.rules = rules
        self.interactions = interactions
    }

    /// A copy whose rules name their files as seen from this path.
    func placed(at path: String) -> Cassette {
        var copy = self
        copy.rules = rules.relative(to: Paths.folder(of: path))
        return copy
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
    /// Whether the API had not finished when the client left or the recording ended. With a response, its stream was
    /// still open. Without one, the request was cancelled.
    package var isOpen: Bool = false { didSet { source = nil } }
    /// How a slow body that is no stream of events arrived. It is empty for most.
    package var pace: [BodyPiece] = [] { didSet { source = nil } }
    package var isPinned: Bool { didSet { source = nil } }
    package var note: String? { didSet { source = nil } }
    /// What each of the app's models reads of the response, by the model's name.
    package var models: [String: ModelNeeds] = [:] { didSet { source = nil } }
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
        guard response != nil || error != nil else { return "cancelled" }
        return [response.map { String($0.status) }, response?.grpcError?.description, error?.rawValue].compactMap { $0 }
            .joined(separator: ", then ")
    }
}

extension Interaction: Equatable {
    package static func == (left: Interaction, right: Interaction) -> Bool {
        left.request == right.request && left.response == right.response && left.error == right.error
            && left.milliseconds == right.milliseconds && left.isPinned == right.isPinned && left.note == right.note
            && left.isOpen == right.isOpen && left.pace == right.pace && left.models == right.models
    }
}

extension Cassette {
    /// The lowest format version that holds the content, so that older releases can open most files.
    var formatVersion: Int {
        max(rules.all.map(\.formatVersion).max() ?? 1, interactions.contains(where: \.needsVersion2) ? 2 : 1)
    }
}

extension Interaction {
    var needsVersion2: Bool {
        isOpen || !pace.isEmpty || response?.reason != nil || response?.shapes.isEmpty == false
            || request.headers.contains { $0.isLatin1 }
            || response?.headers.contains { $0.isLatin1 } == true
            || response?.body.chunks?.contains { $0.awaited != nil } == true
            || response?.body.chunks != nil && response?.headers.isGRPC == true
            || response?.trailers.all.isEmpty == false || isConversation || !models.isEmpty
    }
}
