/// Finds the line numbers of offsets in a text. It takes only one pass if the offsets come in order.
package struct LineCounter {
    private let text: Bytes
    private var line: Int = 1
    private(set) var lineStart: Int = 0
    private var lineEnd: Int

    package init(_ text: Bytes) {
        self.text = text
        lineEnd = text.find(.lineFeed) ?? text.count
    }

    package mutating func line(at offset: Int) -> Int {
        if offset < lineStart { self = LineCounter(text) }
        while lineEnd < offset {
            line = line + 1
            lineStart = lineEnd + 1
            lineEnd = text.find(.lineFeed, from: lineStart) ?? max(text.count, offset)
        }
        return line
    }
}
