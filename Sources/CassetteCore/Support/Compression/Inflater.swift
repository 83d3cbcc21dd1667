/// Decompresses gzip with any number of members, and `deflate` with or without the zlib wrapper that it should have.
package final class Inflater: Decompressor {
    package private(set) var isAtEnd: Bool = false
    private let isGzip: Bool
    /// It is on the heap, because zlib remembers its address.
    private let stream: UnsafeMutablePointer<Zlib.Stream> = .allocate(capacity: 1)
    private var isStarted: Bool = false
    /// Bytes after the end that do not start another gzip member are padding. Clients ignore them, and so do we.
    private var isInPadding: Bool = false

    package init(isGzip: Bool) {
        self.isGzip = isGzip
        stream.initialize(to: Zlib.Stream())
    }

    deinit {
        if isStarted { _ = Zlib.inflateEnd?(stream) }
        stream.deallocate()
    }

    package func step(_ input: UnsafeBufferPointer<UInt8>, into output: UnsafeMutableRawBufferPointer) -> Decompressor
        .Progress?
    {
        if !isStarted {
            let bits = Zlib.Format(isGzip: isGzip, firstByte: input.first).windowBits
            guard Zlib.inflateInit?(stream, bits, Zlib.version, Zlib.streamSize) == Zlib.ok else { return nil }
            isStarted = true
        }
        if isAtEnd {
            isInPadding = isInPadding || !isGzip || input.first != 0x1F
            guard !isInPadding else { return (input.count, 0) }
            _ = Zlib.inflateReset?(stream)
        }
        stream.pointee.nextInput = input.baseAddress
        stream.pointee.availableInput = CUnsignedInt(input.count)
        stream.pointee.nextOutput = output.baseAddress
        stream.pointee.availableOutput = CUnsignedInt(output.count)
        let code = Zlib.inflate?(stream, Zlib.syncFlush)
        guard code == Zlib.ok || code == Zlib.streamEnd || code == Zlib.needsRoom else { return nil }
        isAtEnd = code == Zlib.streamEnd
        return (input.count - Int(stream.pointee.availableInput), output.count - Int(stream.pointee.availableOutput))
    }
}
