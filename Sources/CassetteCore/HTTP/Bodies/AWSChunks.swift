/// A body in `aws-chunked`, with which the AWS SDKs sign an upload or send its checksum after it.
struct AWSChunks {
    let content: Bytes
    /// What follows the size of the first chunk, such as its signature.
    private let firstExtension: Bytes
    /// The line of the last chunk, which is empty, and the trailers after it.
    private let ending: Bytes

    static func isNamed(by headers: Headers) -> Bool {
        headers["X-Amz-Decoded-Content-Length"] != nil || headers["Content-Encoding"]?.includes("aws-chunked") == true
    }

    init?(_ bytes: Bytes) {
        var pieces: [Bytes] = []
        var firstExtension: Bytes?
        var at = 0
        while true {
            let sizeEnd = bytes.skip(from: at) { $0.hexValue != nil }
            guard let size = Int(bytes.slice(at..<sizeEnd).string, radix: 16), size <= bytes.count,
                let lineEnd = bytes.find("\r\n", from: sizeEnd), sizeEnd == lineEnd || bytes[sizeEnd] == .semicolon
            else { return nil }
            guard size > 0 else { break }
            let end = lineEnd + 2 + size
            guard bytes.hasPrefix("\r\n", at: end) else { return nil }
            firstExtension = firstExtension ?? bytes.slice(sizeEnd..<lineEnd)
            pieces.append(bytes.slice(lineEnd + 2..<end))
            at = end + 2
        }
        content = Bytes(joining: pieces)
        self.firstExtension = firstExtension ?? ""
        ending = bytes.slice(from: at)
    }

    /// Edited content is written as one chunk, and the checksums in the trailers are computed again.
    var spelling: Spelling {
        Spelling(decoded: content) { value, _ in
            let size = Bytes(String(value.count, radix: 16))
            let chunk: [Bytes] = value.isEmpty ? [] : [size, firstExtension, "\r\n", value, "\r\n"]
            return Bytes(joining: chunk + [ending(after: value)])
        }
    }

    private func ending(after value: Bytes) -> Bytes {
        ending.lines.compactMap { Header(line: $0.trimmed) }.reduce(ending) { text, trailer in
            text.replacingAll(
                Bytes(trailer.value), with: Bytes(trailer.updatingChecksum(from: content, to: value).value))
        }
    }
}
