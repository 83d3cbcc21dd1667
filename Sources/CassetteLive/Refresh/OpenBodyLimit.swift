import CassetteCore

/// Decides when a refresh leaves a body of unknown length that is not stored as events, such as a stream of gRPC-web,
/// Connect or multipart, or the lines of a watch.
struct OpenBodyLimit {
    /// Whether the recorded body was still open when its client left. Otherwise the live one should end too.
    let wasOpen: Bool
    private let recordedSize: Int
    private let recordedCount: Int
    private let recordedMilliseconds: Int
    private let silenceMilliseconds: Int
    private let headers: Headers

    init(recorded: Interaction, silenceMilliseconds: Int) {
        wasOpen = recorded.isOpen
        headers = recorded.response?.headers ?? Headers()
        // Only a body that is left needs measuring, and most are never loaded here.
        let bytes = wasOpen ? recorded.response?.body.bytes ?? "" : ""
        recordedSize = bytes.count
        recordedCount = Self.messageStarts(in: bytes, headers: headers).count
        recordedMilliseconds = recorded.streamMilliseconds
        self.silenceMilliseconds = silenceMilliseconds
    }

    /// - Parameter time: The milliseconds since the head.
    func isReached(at time: Int, by pieces: [Bytes]) -> Bool {
        let patience = StreamLimit.patience(forRecorded: recordedMilliseconds)
        if time > patience + silenceMilliseconds { return true }
        guard wasOpen, time > patience else { return false }
        return Self.messageStarts(in: Bytes(joining: pieces), headers: headers).count >= recordedCount
    }

    /// The live body up to as many messages as were recorded. It is nil if the body has nothing to compare.
    func comparedPart(of live: Bytes) -> Bytes? {
        if live.isEmpty, recordedSize > 0 { return nil }
        let starts = Self.messageStarts(in: live, headers: headers)
        if starts.count > recordedCount { return live.slice(0..<starts[recordedCount]) }
        // With no marks between its messages, only the size tells how much of the body the client read.
        let isUndivided = starts.count == 1 && live.count > 2 * recordedSize
        return isUndivided ? live.slice(0..<recordedSize) : live
    }

    /// Where each frame, part or line begins.
    static func messageStarts(in body: Bytes, headers: Headers) -> [Int] {
        guard !body.isEmpty else { return [] }
        let type = headers.mediaType ?? ""
        if FramedCodec.isNamed(by: type), !type.hasPrefix("application/grpc-web-text") {
            var starts: [Int] = []
            var at = 0
            while at < body.count {
                starts.append(at)
                at += GRPC.frameSize(in: body, at: at) ?? body.count
            }
            return starts
        }
        let lines = body.ranges(separatedBy: .lineFeed).filter { !body.slice($0).trimmed.isEmpty }
        guard type.hasPrefix("multipart/"), let delimiter = lines.map(body.slice).first(where: { $0.hasPrefix("--") })
        else { return lines.map(\.lowerBound) }
        // The line break before a delimiter belongs to it (RFC 2046, section 5.1.1).
        return lines.filter { body.slice($0).trimmed == delimiter.trimmed }.map { max(0, $0.lowerBound - 2) }
    }
}

extension Interaction {
    /// How long the response went on after its head.
    var streamMilliseconds: Int { streamGaps.reduce(0, +) }

    /// The milliseconds before each event, message or slow piece of the response.
    var streamGaps: [Int] {
        guard let response else { return [] }
        let events = response.body.chunks ?? []
        return events.map(\.milliseconds) + response.messages.map(\.milliseconds) + pace.map(\.milliseconds)
    }

    /// How many events, messages, frames, parts or lines the response has.
    var streamLength: Int {
        guard let response else { return 0 }
        if isConversation { return response.messages.count(where: \.isData) }
        if let chunks = response.body.chunks { return chunks.count }
        return OpenBodyLimit.messageStarts(in: response.body.bytes, headers: response.headers).count
    }
}
