/// A request or a response in `application/http`, which is what the parts of a batch hold.
package struct HTTPMessageCodec: BodyCodec {
    package let name: String = "an HTTP message"

    package static let statusName: String = "@status"
    private static let message: Spelling = HeaderBlock.spelling(hasStartLine: true)

    package func tree(of source: BodySource) -> BodyNode? {
        guard source.mediaType == "application/http" || source.mediaType == "message/http" else { return nil }
        let text = source.bytes
        let lineEnd = text.find(.lineFeed) ?? text.count
        let words = text.slice(0..<lineEnd).ranges(separatedBy: .space).map(text.trimming)
        guard words.count >= 2, text.slice(words[0]).allSatisfy({ $0.isToken || $0 == .slash }) else { return nil }
        // Some clients leave the spaces in a batched URL as they are.
        let lastWord = words.count > 2 && text.hasPrefix("HTTP/", at: words[words.count - 1].lowerBound) ? 2 : 1
        let url = words[1].lowerBound..<max(words[1].upperBound, words[words.count - lastWord].upperBound)
        let startLine: [BodyNode.Member] =
            text.hasPrefix("HTTP/")
            ? [(Self.statusName, .constant(text.slice(words[1])))]
            : [("@method", .constant(text.slice(words[0]))), ("@url", .value(url, .plain))]
        let block = HeaderBlock(in: text, from: min(lineEnd + 1, text.count))
        return .embedded(
            0..<text.count, Self.message, .object(startLine + block.members(in: text, of: source, defaultType: nil)))
    }
}
