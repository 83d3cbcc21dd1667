import CassetteCore

/// A recorded stream or conversation whose events may have followed later writes. A refresh keeps it open while it sends
/// those.
struct Watch {
    /// How many events came before the first that followed a write, if the recording says so.
    private let leadingEventCount: Int?
    /// Whether the client was still listening when it left, and needed nothing from the stream for later requests.
    private let onlyListens: Bool
    /// After this long with nothing new, the server is taken to wait for something to happen.
    private let stallMilliseconds: Int

    /// A server has long registered a watch once it has been quiet for this long after its first words.
    private static let settlingMilliseconds: Int = 300
    /// A stream that is never quiet is given this long. It is less than the time after which a refresh leaves it.
    private static let longestStartMilliseconds: Int = 1500
    /// It is less than the time after which the client of a conversation gives up.
    private static let longestStallMilliseconds: Int = 4000

    /// Returns nil for an interaction that is no stream, or whose stream ended with no write before its last event.
    init?(_ recorded: Interaction, issuesValues: Bool) {
        guard let response = recorded.response else { return nil }
        leadingEventCount = response.body.chunks?.firstIndex { $0.awaited != nil }
        guard leadingEventCount != nil || recorded.isOpen || recorded.isConversation else { return nil }
        onlyListens = recorded.isOpen && response.body.chunks == nil && !issuesValues
        stallMilliseconds = Self.stallMilliseconds(of: recorded)
    }

    /// A long poll has no head until the write that it waits for has come.
    init(longPoll recorded: Interaction) {
        leadingEventCount = nil
        onlyListens = false
        stallMilliseconds = Self.stallMilliseconds(of: recorded)
    }

    private static func stallMilliseconds(of recorded: Interaction) -> Int {
        let longestWait = (recorded.streamGaps + [recorded.milliseconds ?? 0]).max() ?? 0
        return min(longestStartMilliseconds + 2 * longestWait, longestStallMilliseconds)
    }

    /// Whether the later requests may go out.
    /// - Parameter start: When the request was sent.
    func isListening(_ capture: ResponseCapture, since start: Int) -> Bool {
        let now = uptimeMilliseconds()
        guard let activity = capture.activity else { return now - start > stallMilliseconds }
        let quietTime = now - activity.lastPartTime
        if let leadingEventCount, activity.eventCount >= leadingEventCount {
            return leadingEventCount > 0 || quietTime > Self.settlingMilliseconds
        }
        guard onlyListens else { return quietTime > stallMilliseconds }
        return quietTime > Self.settlingMilliseconds || now - activity.headTime > Self.longestStartMilliseconds
    }
}
