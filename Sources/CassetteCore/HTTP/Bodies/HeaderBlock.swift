/// The header lines of a part or a message that stands inside a body. Lines may end in CRLF or in LF.
struct HeaderBlock {
    private(set) var lines: [(header: Header, value: Range<Int>)] = []
    /// The offset after the empty line, or else of the first line that is no header.
    private(set) var end: Int

    init(in text: Bytes, from start: Int) {
        end = start
        while end < text.count {
            let lineEnd = text.find(.lineFeed, from: end) ?? text.count
            let line = text.trimming(end..<lineEnd)
            let isContinued = !lines.isEmpty && !line.isEmpty && line.lowerBound > end
            if isContinued, let last = lines.popLast() {
                let value = last.value.lowerBound..<line.upperBound
                lines.append((Header(last.header.name, last.header.value + " " + text.slice(line).string), value))
            } else if let header = Header(line: text.slice(line)) {
                lines.append((header, text.trimming(line.dropFirst(header.name.utf8.count + 1))))
            } else if !line.isEmpty {
                return
            }
            end = min(lineEnd + 1, text.count)
            if line.isEmpty { return }
        }
    }

    var headers: Headers { Headers(lines.map(\.header)) }

    func range(of name: String) -> Range<Int>? { lines.first { $0.header.isNamed(name) }?.value }

    mutating func removeLines(named name: String) { lines.removeAll { $0.header.isNamed(name) } }

    /// The spelling of headers with a body after them, which keeps their `Content-Length` true.
    /// - Parameter hasStartLine: Whether a request line or a status line comes before the headers.
    static func spelling(hasStartLine: Bool) -> Spelling {
        Spelling(isEncoded: true, decode: Spelling.plain.decode) { value, raw in
            func block(of text: Bytes) -> HeaderBlock {
                HeaderBlock(in: text, from: hasStartLine ? text.find(.lineFeed).map { $0 + 1 } ?? text.count : 0)
            }
            let new = block(of: value)
            guard let range = new.range(of: "Content-Length"), let stated = Int32(value.slice(range).string) else {
                return value
            }
            let growth = (value.count - new.end) - (raw.count - block(of: raw).end)
            return value.applying([Splice(range, with: "\(Int(stated) + growth)")])
        }
    }

    /// The members for these headers and for the body that follows them.
    /// - Parameter defaultType: The media type of a body whose headers give none.
    func members(in text: Bytes, of source: BodySource, defaultType: String?) -> [BodyNode.Member] {
        var bodyHeaders = headers
        bodyHeaders["Content-Type"] = bodyHeaders["Content-Type"] ?? defaultType
        let body = ParsedBody(source.inner(text.slice(from: end), headers: bodyHeaders))
        let content = BodyNode.embedded(end..<text.count, Self.content, body.tree ?? .value(0..<0, .plain))
        return [(nil, .headers(lines)), (nil, content)]
    }

    private static let content: Spelling = Spelling(
        isEncoded: true, decode: Spelling.plain.decode, encode: Spelling.plain.encode)
}
