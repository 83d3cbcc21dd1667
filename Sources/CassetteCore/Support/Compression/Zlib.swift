/// The system's zlib. It is loaded when it is first needed, so that the test libraries build without its header.
enum Zlib {
    enum Format {
        case gzip, wrapped, raw

        /// `deflate` should have the zlib wrapper, but is also sent without it.
        init?(coding: String, of bytes: Bytes) {
            guard ["gzip", "x-gzip", "deflate"].contains(coding) else { return nil }
            self.init(isGzip: coding != "deflate", firstByte: bytes.first)
        }

        init(isGzip: Bool, firstByte: UInt8?) {
            self = isGzip ? .gzip : (firstByte ?? 0) & 0x8F == 0x08 ? .wrapped : .raw
        }

        /// The window bits also choose the wrapper.
        var windowBits: Int32 { self == .gzip ? 15 + 16 : self == .wrapped ? 15 : -15 }
    }

    /// The layout of `z_stream`, which is part of zlib's stable binary interface.
    struct Stream {
        var nextInput: UnsafePointer<UInt8>?
        var availableInput: CUnsignedInt = 0
        var totalInput: CUnsignedLong = 0
        var nextOutput: UnsafeMutableRawPointer?
        var availableOutput: CUnsignedInt = 0
        /// The nine further words, which only zlib uses.
        var rest: (Int, Int, Int, Int, Int, Int, Int, Int, Int) = (0, 0, 0, 0, 0, 0, 0, 0, 0)
    }

    typealias Call = @convention(c) (UnsafeMutableRawPointer) -> Int32
    typealias Run = @convention(c) (UnsafeMutableRawPointer, _ flush: Int32) -> Int32
    typealias StartInflating =
        @convention(c) (UnsafeMutableRawPointer, _ windowBits: Int32, _ version: UnsafePointer<CChar>, _ size: Int32) ->
        Int32
    private typealias StartDeflating =
        @convention(c) (
            UnsafeMutableRawPointer, _ level: Int32, _ method: Int32, _ windowBits: Int32, _ memoryLevel: Int32,
            _ strategy: Int32, _ version: UnsafePointer<CChar>, _ size: Int32
        ) -> Int32

    /// zlib checks only the major version.
    static let version: String = "1"
    static let streamSize: Int32 = Int32(MemoryLayout<Stream>.size)
    static let ok: Int32 = 0
    static let streamEnd: Int32 = 1
    static let needsRoom: Int32 = -5
    static let syncFlush: Int32 = 2
    private static let finish: Int32 = 4

    static let inflateInit: StartInflating? = function("inflateInit2_")
    static let inflate: Run? = function("inflate")
    static let inflateReset: Call? = function("inflateReset")
    static let inflateEnd: Call? = function("inflateEnd")
    private static let deflateInit: StartDeflating? = function("deflateInit2_")
    private static let deflate: Run? = function("deflate")
    private static let deflateEnd: Call? = function("deflateEnd")

    #if canImport(Darwin)
        private static let libraryName: String = "/usr/lib/libz.1.dylib"
    #else
        private static let libraryName: String = "libz.so.1"
    #endif

    private static func function<Function>(_ name: String) -> Function? {
        dlopen(libraryName, RTLD_NOW).flatMap { dlsym($0, name) }.map { unsafeBitCast($0, to: Function.self) }
    }

    /// Returns nil if the bytes are corrupt or cut short, or if they hold more than `limit` bytes.
    static func decompress(_ bytes: Bytes, as format: Format, limit: Int) -> Bytes? {
        let inflater = Inflater(isGzip: format == .gzip)
        let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: 64 << 10, alignment: 1)
        defer { buffer.deallocate() }
        var output: [UInt8] = []
        var rest = bytes
        while !rest.isEmpty || !inflater.isAtEnd {
            let progress = rest.withPointer { inflater.step(UnsafeBufferPointer(start: $0, count: $1), into: buffer) }
            guard let (read, written) = progress, read + written > 0, output.count + written <= limit else {
                return nil
            }
            output.append(contentsOf: buffer.assumingMemoryBound(to: UInt8.self)[..<written])
            rest = rest.slice(from: read)
        }
        return Bytes(output)
    }

    static func compress(_ bytes: Bytes, as format: Format) -> Bytes? {
        let stream = UnsafeMutablePointer<Stream>.allocate(capacity: 1)
        defer { stream.deallocate() }
        stream.initialize(to: Stream())
        guard deflateInit?(stream, 6, 8, format.windowBits, 8, 0, version, streamSize) == ok else { return nil }
        defer { _ = deflateEnd?(stream) }
        // Deflate never grows its input by more than this.
        let capacity = bytes.count + bytes.count / 100 + 64
        var code: Int32?
        let output = Bytes(capacity: capacity) { target in
            bytes.withPointer { base, count in
                stream.pointee.nextInput = base
                stream.pointee.availableInput = CUnsignedInt(count)
                stream.pointee.nextOutput = UnsafeMutableRawPointer(target)
                stream.pointee.availableOutput = CUnsignedInt(capacity)
                code = deflate?(stream, finish)
                return capacity - Int(stream.pointee.availableOutput)
            }
        }
        return code == streamEnd ? output : nil
    }
}
