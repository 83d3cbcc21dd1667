import CassetteCore

/// Compares what follows the bodies of two responses: the server's messages, and the trailers.
struct AfterBodyComparison {
    private let trailers: HeaderComparison
    private let messages: MessageComparison
    /// Whether the new side must be stored even if nothing differs, because the cassette would not replay without it.
    let mustBeStored: Bool

    init(old: Interaction, new: Interaction, context: ComparisonContext) {
        let before = old.response ?? HTTPResponse(status: 200)
        let after = new.response ?? HTTPResponse(status: 200)
        // A trailer tells how the response ended, so each counts that is not volatile.
        let names = (before.trailers.all + after.trailers.all).map(\.name).distinct { $0.lowercased() }
            .filter { !HeaderKinds.isVolatileInResponse($0) && !HeaderKinds.followsBody($0) }
        trailers = HeaderComparison(
            old: before.trailers, new: after.trailers, context: context, hasBody: false, significantNames: names)
        messages = MessageComparison(old: old, new: new, context: context)
        // The server's messages are placed by the number of the client's. A client may now wait for one that it used
        // to get later.
        let comesSooner = zip(before.messages.filter(\.isData), after.messages.filter(\.isData)).contains {
            $1.turn < $0.turn
        }
        mustBeStored =
            comesSooner || old.request.messages.count != new.request.messages.count || trailers.holdsUsedValue
    }

    var differences: [Change] { messages.differences + trailers.differences }

    func merge(into response: inout HTTPResponse, bodyChanged: Bool) {
        response.messages = messages.merged
        response.trailers = trailers.merged(bodyChanged: bodyChanged)
    }
}
