/// A request or a response in `application/http`, which is what the parts of a batch hold.
struct HTTPMessageCodec: BodyCodec {
    let name: String = "an HTTP message"

    static let statusName: String = "@status"
    private static let message: Spelling = HeaderBlock.spelling(hasStartLine: true)

    func tree(of source: BodySource) -> BodyNode? {
        guard source.mediaType == "application/http" || source.mediaType == "message/http" else { return nil }
        let text = source.bytes
        let lineEnd = text.find(.lineFeed) ?? text.count
        let words = text.slice(0..<lineEnd).ranges(separatedBy: .space).map(text.trimming)
        guard words.count >= 2, text.slice(words[0]).allSatisfy({ $0.isToken || $0 == .slash }) else { return nil }
        let startLine: [BodyNode.Member] =
            text.hasPrefix("HTTP/")
            ? [(Self.statusName, .constant(text.slice(words[1])))]
            : [("@method", .constant(text.slice(words[0]))), ("@url", .value(words[1], .plain))]
        let block = HeaderBlock(in: text, from: min(lineEnd + 1, text.count))
        return .embedded(
            0..<text.count, Self.message, .object(startLine + block.members(in: text, of: source, defaultType: nil)))
    }
}
