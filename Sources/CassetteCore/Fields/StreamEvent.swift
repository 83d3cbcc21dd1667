/// One event of an SSE stream, or one line of NDJSON.
struct StreamEvent {
    /// The SSE `event` field.
    let name: String?
    /// Where its data lines are in the whole body.
    let dataRanges: [Range<Int>]

    /// Comments and keep-alives carry no data, and are left out.
    static func all(in body: Bytes, headers: Headers) -> [StreamEvent] {
        let lines = body.ranges(separatedBy: .lineFeed).map(body.trimming)
        guard headers.mediaType == "text/event-stream" else {
            return lines.filter { !$0.isEmpty }.map { StreamEvent(name: nil, dataRanges: [$0]) }
        }
        return lines.split(whereSeparator: \.isEmpty).compactMap { lines in
            func values(of field: Bytes) -> [Range<Int>] {
                lines.filter { body.hasPrefix(field, at: $0.lowerBound) }
                    .map { body.trimming($0.lowerBound + field.count..<$0.upperBound) }
            }
            let event = StreamEvent(
                name: values(of: "event:").last.map { body.slice($0).string }, dataRanges: values(of: "data:"))
            return event.name == nil && event.dataRanges.isEmpty ? nil : event
        }
    }

    func data(in body: Bytes) -> Bytes {
        Bytes(joining: Array(dataRanges.flatMap { ["\n", body.slice($0)] }.dropFirst()))
    }
}
