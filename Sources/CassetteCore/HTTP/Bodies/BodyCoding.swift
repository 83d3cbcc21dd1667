/// The codings that wrap a whole body, whatever its format is: compression, `aws-chunked`, base64 and UTF-16.
enum BodyCoding {
    /// A quick test that rules most bodies out.
    static func mayApply(to bytes: Bytes, headers: Headers) -> Bool {
        isLittleEndianUTF16(bytes) != nil || headers["Content-Encoding"] != nil || AWSChunks.isNamed(by: headers)
    }

    /// Returns the spelling of the body's outermost coding, and the headers that describe what is inside it.
    static func outermost(of source: BodySource) -> (spelling: Spelling, headers: Headers)? {
        if source.headers["Content-Encoding"] != nil || AWSChunks.isNamed(by: source.headers),
            let found = contentCoding(of: source)
        {
            return found
        }
        if source.depth > 0, let found = transferCoding(of: source) { return found }
        guard let isLittleEndian = isLittleEndianUTF16(source.bytes),
            !ParsedBody.isInBinaryFormat(source.bytes, mediaType: source.mediaType)
        else { return nil }
        return utf16(source.bytes, isLittleEndian: isLittleEndian).map { ($0, source.headers) }
    }

    /// Returns the spelling of compressed bytes, or nil if they cannot be decompressed.
    static func compression(_ coding: String, of bytes: Bytes, in source: BodySource) -> Spelling? {
        guard let format = Zlib.Format(coding: coding, of: bytes),
            let decoded = Zlib.decompress(bytes, as: format, limit: source.reading.decompressionBudget)
        else { return nil }
        source.reading.decompressionBudget -= decoded.count
        return Spelling(decoded: decoded) { value, raw in Zlib.compress(value, as: format) ?? raw }
    }

    private static func contentCoding(of source: BodySource) -> (spelling: Spelling, headers: Headers)? {
        var codings = source.headers.list("Content-Encoding").filter { $0 != "identity" && $0 != "aws-chunked" }
        var rest = source.headers.removing("X-Amz-Decoded-Content-Length")
        var spelling = AWSChunks.isNamed(by: source.headers) ? AWSChunks(source.bytes)?.spelling : nil
        if spelling == nil, let coding = codings.popLast() {
            spelling = compression(coding, of: source.bytes, in: source)
            // A client may have undone the coding and left the header.
            if spelling == nil, !source.bytes.isText {
                source.note(problem: "with Content-Encoding \(coding.shortened(to: 40).printable)")
            }
        }
        rest["Content-Encoding"] = codings.isEmpty ? nil : codings.joined(separator: ", ")
        return spelling.map { ($0, rest) }
    }

    /// The base64 of a part that holds JSON or XML. Any other part is left as it is written.
    private static func transferCoding(of source: BodySource) -> (spelling: Spelling, headers: Headers)? {
        guard source.headers.list("Content-Transfer-Encoding") == ["base64"],
            source.mediaType?.hasSuffix("json") == true || source.mediaType?.hasSuffix("xml") == true,
            let decoded = Bytes(source.bytes.filter { !$0.isSpace }).base64Decoded
        else { return nil }
        return (
            Spelling(decoded: decoded) { value, _ in value.base64Encoded },
            source.headers.removing("Content-Transfer-Encoding")
        )
    }

    /// UTF-16 starts with a byte order mark, or as XML or JSON does. The result is nil for anything else.
    private static func isLittleEndianUTF16(_ bytes: Bytes) -> Bool? {
        guard bytes.count >= 4 else { return nil }
        switch (bytes[0], bytes[1]) {
        case (0xFF, 0xFE), (0x3C, 0), (0x7B, 0), (0x5B, 0): return true
        case (0xFE, 0xFF), (0, 0x3C), (0, 0x7B), (0, 0x5B): return false
        default: return nil
        }
    }

    private static func utf16(_ bytes: Bytes, isLittleEndian: Bool) -> Spelling? {
        let encoding: String.Encoding = isLittleEndian ? .utf16LittleEndian : .utf16BigEndian
        let markLength = bytes[0] >= 0xFE ? 2 : 0
        // A body may be cut inside a character.
        let even = bytes.count - bytes.count % 2
        let endsInHalfAPair = bytes[isLittleEndian ? even - 1 : even - 2] & 0xFC == 0xD8
        let end = endsInHalfAPair ? even - 2 : even
        guard let text = String(data: bytes.slice(markLength..<end).data, encoding: encoding).map({ Bytes($0) }),
            !text.hasControlBytes
        else { return nil }
        return Spelling(decoded: text) { value, raw in
            value.string.data(using: encoding).map {
                Bytes(joining: [raw.slice(0..<markLength), Bytes($0), raw.slice(from: end)])
            } ?? raw
        }
    }
}
