/// A text with one kind of escape undone, which can map a splice back onto the original.
struct DecodedLayer {
    /// The raw values are the bytes that start each kind.
    enum Escape: UInt8, CaseIterable {
        case percent = 0x25
        case backslash = 0x5C
        case characterReference = 0x26
        /// A line break inside wrapped base64.
        case lineBreak = 0x0A

        /// Reads the escape whose marker is at an offset.
        func read(in text: Bytes, at start: Int) -> (range: Range<Int>, plain: Bytes)? {
            switch self {
            case .percent:
                return text.percentEscape(at: start).map { (start..<start + 3, Bytes([$0])) }
            case .backslash:
                if let (scalar, length) = JSONString.escape(in: text, at: start) {
                    return (start..<start + length, Bytes(String(scalar)))
                }
                guard text.hasPrefix("\\x", at: start), start + 4 <= text.count else { return nil }
                return UInt8(text.slice(start + 2..<start + 4).string, radix: 16).map {
                    (start..<start + 4, Bytes([$0]))
                }
            case .characterReference:
                return XMLText.reference(in: text, at: start).map { (start..<start + $0.length, $0.plain) }
            case .lineBreak:
                let lineEnd = text.hasPrefix("\r", at: start - 1) ? start - 1 : start
                let shortestLine = 32
                guard lineEnd >= shortestLine,
                    text.slice(lineEnd - shortestLine..<lineEnd).skip(from: 0, while: { $0.isBase64 }) == shortestLine
                else { return nil }
                return (lineEnd..<text.skip(from: start + 1) { $0 == .space || $0 == .tab }, "")
            }
        }
    }

    let text: Bytes
    private let escape: Escape
    /// For the end of each escape, the offset in `text` and the offset in the original.
    private var marks: [(inner: Int, outer: Int)] = []

    init?(_ original: Bytes, escape: Escape) {
        var decoded: [UInt8] = []
        var done = 0
        var from = 0
        while let at = original.find(escape.rawValue, from: from) {
            from = at + 1
            guard let (range, plain) = escape.read(in: original, at: at) else { continue }
            decoded.append(original.slice(done..<range.lowerBound))
            decoded.append(plain)
            from = range.upperBound
            done = from
            marks.append((decoded.count, done))
        }
        guard !marks.isEmpty else { return nil }
        decoded.append(original.slice(from: done))
        self.text = Bytes(decoded)
        self.escape = escape
    }

    func outer(_ splice: Splice) -> Splice {
        let lower = outer(splice.range.lowerBound)
        let upper = outer(splice.range.upperBound)
        return Splice(
            lower..<max(lower, upper),
            with: escape == .percent ? splice.replacement.percentEncoded() : splice.replacement)
    }

    private func outer(_ offset: Int) -> Int {
        let low = marks.partitionPoint { $0.inner <= offset }
        return low == 0 ? offset : marks[low - 1].outer + offset - marks[low - 1].inner
    }
}
