/// Server-sent events, or one JSON value a line. Comments and keep-alives carry no data, and are left out.
struct EventStreamCodec: BodyCodec {
    let name: String = "a stream"

    /// The data of an event that has several `data` lines, from the start of the first value to the end of the last.
    private static let dataLines: Spelling = Spelling(
        decode: { raw in
            let rest: [Bytes] = raw.lines.dropFirst().filter { $0.hasPrefix("data:") }.flatMap {
                ["\n", $0.slice(from: 5).trimmed]
            }
            return Bytes(joining: raw.lines.prefix(1).map(\.trimmed) + rest)
        },
        encode: { value, raw in value.replacingAll("\n", with: raw.find("\r\n") == nil ? "\ndata: " : "\r\ndata: ") })

    func tree(of body: Bytes, headers: Headers) -> BodyNode? {
        guard headers.isStream else { return nil }
        let lines = body.ranges(separatedBy: .lineFeed).map(body.trimming)
        guard headers.mediaType == "text/event-stream" else {
            return .events(lines.filter { !$0.isEmpty }.map { (nil, .jsonOrText(in: body, at: $0)) })
        }
        return .events(lines.split(whereSeparator: \.isEmpty).compactMap { event(of: $0, in: body) })
    }

    private func event(of lines: ArraySlice<Range<Int>>, in body: Bytes) -> BodyNode.Member? {
        func values(of field: Bytes) -> [Range<Int>] {
            lines.filter { body.hasPrefix(field, at: $0.lowerBound) }.map { body.trimming($0.dropFirst(field.count)) }
        }
        let name = values(of: "event:").last.map { body.slice($0).string }
        let data = values(of: "data:")
        guard let first = data.first, let last = data.last else { return name.map { ($0, .object([])) } }
        guard data.count > 1 else { return (name, .jsonOrText(in: body, at: first)) }
        let range = first.lowerBound..<last.upperBound
        let joined = Self.dataLines.decode(body.slice(range))
        return (name, .embedded(range, Self.dataLines, .jsonOrText(in: joined, at: 0..<joined.count)))
    }
}
