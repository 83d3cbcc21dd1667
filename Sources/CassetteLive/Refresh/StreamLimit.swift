import CassetteCore
import CassetteDrift

/// Decides when a refresh leaves a stream, which may never end. Keep-alives do not count as events.
struct StreamLimit {
    /// The limit for a live body that is not cut into events.
    let forOpenBody: OpenBodyLimit
    private let recordedCount: Int
    private let recordedMilliseconds: Int
    private let silenceMilliseconds: Int
    private let headers: Headers
    /// The indices of the live chunks that are events.
    private var events: [Int] = []
    private var chunkCount: Int = 0
    /// The time of the latest live event, and of the latest chunk, in milliseconds since the head.
    private var eventTime: Int = 0
    private var chunkTime: Int = 0

    /// - Parameter silenceMilliseconds: How long the stream may go without an event.
    init(recorded interaction: Interaction, silenceMilliseconds: Int) {
        forOpenBody = OpenBodyLimit(recorded: interaction, silenceMilliseconds: silenceMilliseconds)
        let recorded = interaction.response
        let headers = recorded?.headers ?? Headers()
        let text = headers.isStream ? recorded?.body.bytes : nil
        let chunks = recorded?.body.chunks ?? text.flatMap { EventSplitter.body($0, headers: headers).chunks } ?? []
        self.headers = headers
        self.silenceMilliseconds = silenceMilliseconds
        recordedCount = chunks.count { Self.isEvent($0, headers: headers) }
        recordedMilliseconds = chunks.reduce(0) { $0 + $1.milliseconds }
    }

    /// How long a stream is read before it is taken for an endless one. A live API may well be a few times slower than
    /// the recorded one.
    static func patience(forRecorded milliseconds: Int) -> Int { 2000 + 3 * milliseconds }

    /// Takes note of the live chunks so far.
    mutating func note(_ chunks: [Body.Chunk]) {
        for index in chunkCount..<chunks.count {
            chunkTime += chunks[index].milliseconds
            guard Self.isEvent(chunks[index], headers: headers) else { continue }
            events.append(index)
            eventTime = chunkTime
        }
        chunkCount = chunks.count
    }

    /// Whether the stream has had no event for too long, or has given as many as were recorded and run clearly longer.
    /// - Parameter time: The milliseconds since the head.
    func isReached(at time: Int) -> Bool {
        time - eventTime > silenceMilliseconds
            || events.count >= recordedCount && time > Self.patience(forRecorded: recordedMilliseconds)
    }

    /// Whether the recording has events and the live stream has given none, so that there is nothing to compare.
    var lacksEvents: Bool { events.isEmpty && recordedCount > 0 }

    /// The live chunks up to as many events as were recorded.
    func comparedPart(of chunks: [Body.Chunk]) -> [Body.Chunk] {
        Array(chunks.prefix(events.prefix(recordedCount).last.map { $0 + 1 } ?? 0))
    }

    private static func isEvent(_ chunk: Body.Chunk, headers: Headers) -> Bool {
        !ParsedBody(chunk.bytes, headers: headers, side: .response).hasOnlyKeepAlives
    }
}
