/// Server-sent events, or one JSON value a line. Comments and keep-alives carry no data, and are left out.
struct EventStreamCodec: BodyCodec {
    let name: String = "a stream"

    /// The data of an event that has several `data` lines, from the start of the first value to the end of the last.
    private static let dataLines: Spelling = Spelling(
        decode: { raw in Bytes(joining: Array(valueRanges(in: raw).flatMap { ["\n", raw.slice($0)] }.dropFirst())) },
        encode: { value, raw in
            let ranges = valueRanges(in: raw)
            let lines = value.ranges(separatedBy: .lineFeed).map(value.slice)
            // Each line goes back into its own place, so that indentation and other fields between them stay.
            guard lines.count != ranges.count else { return raw.applying(zip(ranges, lines).map(Splice.init)) }
            return value.replacingAll("\n", with: raw.find("\r\n") == nil ? "\ndata: " : "\r\ndata: ")
        })

    /// A line may end in a line feed, in a carriage return, or in both. The ranges have no white space at their ends.
    private static func lineRanges(in text: Bytes) -> [Range<Int>] {
        let start = text.count - text.droppingByteOrderMark.count
        return text.slice(from: start).ranges(separatedBy: .lineFeed).flatMap { inner in
            let line = inner.shifted(by: start)
            let content = text.slice(line).hasSuffix("\r") ? line.dropLast() : line
            return text.slice(content).ranges(separatedBy: .carriageReturn).map {
                text.trimming($0.shifted(by: line.lowerBound))
            }
        }
    }

    private static func valueRanges(in raw: Bytes) -> [Range<Int>] {
        let lines = lineRanges(in: raw)
        return lines.prefix(1) + values(of: "data:", among: lines.dropFirst(), in: raw)
    }

    private static func values(of field: Bytes, among lines: ArraySlice<Range<Int>>, in text: Bytes) -> [Range<Int>] {
        lines.filter { text.hasPrefix(field, at: $0.lowerBound) }.map { text.trimming($0.dropFirst(field.count)) }
    }

    func tree(of source: BodySource) -> BodyNode? {
        let body = source.bytes
        guard source.mediaType.map(Headers.streamTypes.contains) == true, source.reading.problem == nil else {
            return nil
        }
        let lines = Self.lineRanges(in: body)
        guard source.mediaType == "text/event-stream" else {
            let records = lines.filter { !$0.isEmpty }
            guard source.reading.admits(values: records.count * BodySource.Reading.weights.line) else { return nil }
            return .events(records.map { (nil, .jsonOrText(in: body, at: $0)) })
        }
        let groups = lines.split(whereSeparator: \.isEmpty)
        var events = groups.compactMap { event(of: $0, in: body) }
        if !Self.endsWithBlankLine(body), let last = groups.last, let unfinished = event(of: last, in: body) {
            events[events.count - 1].name = "\(BodyNode.unfinishedEvent) \(unfinished.name ?? "")".trimmed
        }
        return .events(events)
    }

    /// Clients discard a last event that lacks its blank line.
    private static func endsWithBlankLine(_ body: Bytes) -> Bool {
        ["\n\n", "\r\r", "\n\r\n", "\n\r"].contains(where: body.hasSuffix)
    }

    private func event(of lines: ArraySlice<Range<Int>>, in body: Bytes) -> BodyNode.Member? {
        let name = Self.values(of: "event:", among: lines, in: body).last.map { body.slice($0).string }
        let data = Self.values(of: "data:", among: lines, in: body)
        guard let first = data.first, let last = data.last else {
            // A client reads an event with no data line as empty text.
            return name.map { ($0, .value(0..<0, Self.dataLines)) }
        }
        guard data.count > 1 else {
            let json = JSONValue(container: body.slice(first))
            return (name, json.map { .json($0, offset: first.lowerBound) } ?? .value(first, Self.dataLines))
        }
        let range = first.lowerBound..<last.upperBound
        let joined = Self.dataLines.decode(body.slice(range))
        return (name, .embedded(range, Self.dataLines, .jsonOrText(in: joined, at: 0..<joined.count)))
    }
}
