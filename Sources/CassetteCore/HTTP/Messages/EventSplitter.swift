/// Cuts a stream at event boundaries, wherever the reads fell: after a blank line in SSE, after each message in gRPC,
/// and else after each line.
package struct EventSplitter: Sendable {
    package private(set) var chunks: [Body.Chunk] = []
    /// A chunk takes some hundred bytes of memory and a line of the file, however short its event is.
    private static let mostTinyChunks: Int = 50_000
    private static let tinyChunkSize: Int = 64

    private let isSSE: Bool
    private let isGRPC: Bool
    private var pending: [UInt8] = []
    private var previous: UInt8 = 0
    private var lineIsBlank: Bool = true
    private var lastEventTime: Int = 0
    private var lastByteTime: Int = 0

    package init(headers: Headers) {
        isSSE = headers.mediaType == "text/event-stream"
        isGRPC = headers.isGRPC
    }

    /// Returns `bytes` as a body, which is split into events if the headers name a stream.
    package static func body(_ bytes: Bytes, headers: Headers) -> Body {
        guard headers.isStream else { return Body(bytes) }
        var splitter = EventSplitter(headers: headers)
        splitter.append(bytes, at: 0)
        return splitter.body
    }

    /// - Parameter time: The number of milliseconds since the head arrived.
    package mutating func append(_ bytes: Bytes, at time: Int) {
        lastByteTime = time
        guard !isGRPC else { return appendFrames(bytes, at: time) }
        for (offset, byte) in bytes.enumerated() {
            defer { previous = byte }
            // The event that a carriage return ended gets the line feed that came in the next read.
            if isSSE, byte == .lineFeed, previous == .carriageReturn, pending.isEmpty, let last = chunks.indices.last {
                chunks[last].bytes = Bytes(joining: [chunks[last].bytes, "\n"])
                continue
            }
            pending.append(byte)
            let isLoneReturn = isSSE && byte == .carriageReturn && !bytes.hasPrefix("\n", at: offset + 1)
            let wasCounted = isSSE && offset == 0 && previous == .carriageReturn
            guard isLoneReturn || byte == .lineFeed && !wasCounted else {
                if byte != .carriageReturn, byte != .lineFeed { lineIsBlank = false }
                continue
            }
            if lineIsBlank || !isSSE, !joinsNextEvent(at: time) {
                chunks.append(Body.Chunk(milliseconds: time - lastEventTime, bytes: Bytes(pending)))
                pending = []
                lastEventTime = time
            }
            lineIsBlank = true
        }
    }

    /// In a stream of very many events, tiny ones that arrive together share a chunk.
    private func joinsNextEvent(at time: Int) -> Bool {
        chunks.count >= Self.mostTinyChunks && time == lastEventTime && pending.count < Self.tinyChunkSize
    }

    private mutating func appendFrames(_ bytes: Bytes, at time: Int) {
        pending.append(bytes)
        var start = 0
        while let size = GRPC.frameSize(in: pending, at: start), start + size <= pending.count {
            chunks.append(
                Body.Chunk(milliseconds: time - lastEventTime, bytes: Bytes(Array(pending[start..<start + size]))))
            start += size
            lastEventTime = time
        }
        pending.removeFirst(start)
    }

    /// The body so far, including any unfinished event.
    package var body: Body {
        let rest = Body.Chunk(milliseconds: lastByteTime - lastEventTime, bytes: Bytes(pending))
        return Body(chunks: pending.isEmpty ? chunks : chunks + [rest])
    }
}
