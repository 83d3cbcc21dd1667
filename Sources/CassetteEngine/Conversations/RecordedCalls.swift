import CassetteCore

/// What a cassette holds of the WebSockets and gRPC calls on one route.
struct RecordedCalls {
    /// The indices of those that are conversations.
    private(set) var conversations: [Int] = []
    /// The longest that one of the others took to be answered. It is nil if there is none.
    private(set) var slowestMilliseconds: Int?
    private(set) var origins: Set<String> = []

    fileprivate mutating func add(_ recording: Interaction, at index: Int) {
        origins.insert(recording.request.url.origin)
        if recording.isConversation {
            conversations.append(index)
        } else {
            slowestMilliseconds = max(slowestMilliseconds ?? 0, recording.milliseconds ?? 0)
        }
    }

    /// - Parameter isIncluded: Says whether a recording can be played in this run.
    static func byRoute(_ interactions: [Interaction], where isIncluded: (Interaction) -> Bool) -> [Route:
        RecordedCalls]
    {
        var routes: [Route: RecordedCalls] = [:]
        for (index, recording) in interactions.enumerated()
        where (recording.request.isWebSocket || recording.request.isGRPC) && isIncluded(recording) {
            routes[Route(of: recording.request), default: RecordedCalls()].add(recording, at: index)
        }
        return routes
    }
}
