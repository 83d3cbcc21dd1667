import CassetteCore

/// What another tool wrote in place of a secret. Left as it is, such a value would match no real request.
enum SecretMarks {
    /// VCR users write marks such as `<API_KEY>`, `<<API_KEY>>` or `<ACCESS TOKEN>`.
    case angled
    /// mattt/Replay writes `[FILTERED]`.
    case filtered

    /// The request with our placeholders for the marks that are a whole value.
    func replaced(in request: HTTPRequest) -> HTTPRequest {
        let opener: UInt8 = self == .angled ? UInt8(ascii: "<") : UInt8(ascii: "[")
        let texts = [request.url.text, request.body.bytes] + request.headers.all.map { Bytes($0.value) }
        guard texts.contains(where: { $0.find(opener) != nil || $0.find(.percent) != nil }) else { return request }
        return request.withPlaceholders { field, value in
            guard self == .angled else { return value == "[FILTERED]" ? field.name ?? "" : nil }
            guard let mark = AngledMark(in: value, at: 0), mark.range.upperBound == value.count else { return nil }
            // In a body, `<br>` is more likely to be markup.
            let name = mark.name
            let isMarkup = field.part == .body && name.contains(where: \.isLowercase) && name.find(.underscore) == nil
            return isMarkup ? nil : name.string
        }
    }
}

/// What a VCR filter leaves in a text, such as `<API_KEY>` or `<<API_KEY>>`.
struct AngledMark {
    let name: Bytes
    let range: Range<Int>

    /// Returns nil unless a mark starts at that position.
    init?(in text: Bytes, at position: Int) {
        let start = text.skip(from: position) { $0 == UInt8(ascii: "<") }
        let end = text.skip(from: start) { $0.isWord || $0.isOne(of: " .") }
        let last = end + start - position
        guard start > position, end > start, text[start].isWord,
            text.skip(from: end, while: { $0 == UInt8(ascii: ">") }) >= last
        else { return nil }
        name = text.slice(start..<end)
        range = position..<last
    }
}
