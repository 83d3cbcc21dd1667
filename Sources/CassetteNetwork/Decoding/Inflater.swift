import CZlib

/// Decompresses gzip with any number of members, and `deflate` with or without the zlib wrapper that it should have.
final class Inflater: Decompressor {
    private(set) var isAtEnd: Bool = false
    private let isGzip: Bool
    /// It is on the heap, because zlib remembers its address.
    private let stream: UnsafeMutablePointer<z_stream> = .allocate(capacity: 1)
    private var isStarted: Bool = false
    /// Bytes after the end that do not start another gzip member are padding. Clients ignore them, and so do we.
    private var isInPadding: Bool = false

    init(isGzip: Bool) {
        self.isGzip = isGzip
        stream.initialize(to: z_stream())
    }

    deinit {
        if isStarted { inflateEnd(stream) }
        stream.deallocate()
    }

    func step(_ input: UnsafeBufferPointer<UInt8>, into output: UnsafeMutableRawBufferPointer) -> Progress? {
        if !isStarted {
            // The window bits also choose the wrapper: plus 16 for gzip, negative for none.
            let bits: Int32 = isGzip ? 15 + 16 : (input.first ?? 0) & 0x8F == 0x08 ? 15 : -15
            guard inflateInit2_(stream, bits, zlibVersion(), Int32(MemoryLayout<z_stream>.size)) == Z_OK else {
                return nil
            }
            isStarted = true
        }
        if isAtEnd {
            isInPadding = isInPadding || !isGzip || input.first != 0x1F
            guard !isInPadding else { return (input.count, 0) }
            inflateReset(stream)
        }
        stream.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
        stream.pointee.avail_in = uInt(input.count)
        stream.pointee.next_out = output.baseAddress?.assumingMemoryBound(to: UInt8.self)
        stream.pointee.avail_out = uInt(output.count)
        let code = inflate(stream, Z_SYNC_FLUSH)
        guard code == Z_OK || code == Z_STREAM_END || code == Z_BUF_ERROR else { return nil }
        isAtEnd = code == Z_STREAM_END
        return (input.count - Int(stream.pointee.avail_in), output.count - Int(stream.pointee.avail_out))
    }
}
