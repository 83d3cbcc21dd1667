/// The sizes past which input is refused.
package enum Limits {
    package static let requestHead: Int = 64 << 10
    package static let headerCount: Int = 256
    package static let requestHeadSeconds: Int = 30
    package static let body: Int = 256 << 20
    package static let jsonDepth: Int = 512
    /// How deep XML and the binary formats may nest.
    package static let bodyDepth: Int = 100
    /// How many bodies deep a body may be, where a coding, a frame and a part each count as one.
    package static let innerBodyDepth: Int = 8
    /// How many strings deep JSON and XML are still read.
    package static let stringDepth: Int = 3
    /// How many values a body of that size may have to be read by field, in a format whose tree takes some hundred
    /// bytes of memory for a value of a byte or two. An element, a line or a frame counts as several.
    static func values(inBodyOf byteCount: Int) -> Int { fewestValues + byteCount / 4 }
    static let fewestValues: Int = 500_000
    /// The most that is decompressed from a stored body, and the largest XML that is read by field.
    package static let decodedBody: Int = 64 << 20
    package static let file: Int = 1 << 30
    package static let connections: Int = 1024
    package static let upstreamSilenceSeconds: Int = 60
    /// How long replay waits for a client's next message, beyond twice the time that it took when it was recorded.
    package static let clientSilenceSeconds: Int = 10
    /// The streams that one HTTP/2 connection may have open.
    package static let streams: Int = 1024
    /// How many streams an HTTP/2 client may reset at once, and then in each second.
    package static let streamResets: Int = 4096
    /// The largest `ms` value in a file, which is one day.
    package static let milliseconds: Int = 86_400_000
}
