import CassetteCore

// Brotli and Zstandard come from the libraries that libcurl has loaded, so building needs neither. Where libcurl
// lacks one, that coding is unknown and its bodies are kept as bytes.

func loadedFunction<Function>(_ name: String) -> Function? {
    guard let process = dlopen(nil, RTLD_NOW) else { return nil }
    defer { dlclose(process) }
    return dlsym(process, name).map { unsafeBitCast($0, to: Function.self) }
}

final class BrotliDecompressor: Decompressor {
    private typealias Create =
        @convention(c) (UnsafeRawPointer?, UnsafeRawPointer?, UnsafeRawPointer?) -> OpaquePointer?
    private typealias Destroy = @convention(c) (OpaquePointer) -> Void
    private typealias Decompress =
        @convention(c) (
            OpaquePointer, UnsafeMutablePointer<Int>, UnsafeMutablePointer<UnsafePointer<UInt8>?>,
            UnsafeMutablePointer<Int>, UnsafeMutablePointer<UnsafeMutableRawPointer?>, UnsafeMutablePointer<Int>?
        ) -> Int32

    private static let create: Create? = loadedFunction("BrotliDecoderCreateInstance")
    private static let destroy: Destroy? = loadedFunction("BrotliDecoderDestroyInstance")
    private static let decompress: Decompress? = loadedFunction("BrotliDecoderDecompressStream")

    private(set) var isAtEnd: Bool = false
    private let state: OpaquePointer

    init?() {
        guard let state = Self.create?(nil, nil, nil) else { return nil }
        self.state = state
    }

    deinit {
        Self.destroy?(state)
    }

    func step(_ input: UnsafeBufferPointer<UInt8>, into output: UnsafeMutableRawBufferPointer) -> Decompressor.Progress?
    {
        var inputLeft = input.count
        var nextInput = input.baseAddress
        var outputLeft = output.count
        var nextOutput = output.baseAddress
        // Brotli returns 0 for an error and 1 for the end. Other results ask for more input or more room.
        guard let result = Self.decompress?(state, &inputLeft, &nextInput, &outputLeft, &nextOutput, nil), result != 0
        else { return nil }
        isAtEnd = result == 1
        return (input.count - inputLeft, output.count - outputLeft)
    }
}

final class ZstdDecompressor: Decompressor {
    private typealias Create = @convention(c) () -> OpaquePointer?
    private typealias Destroy = @convention(c) (OpaquePointer) -> Int
    /// Each buffer is three words: its address, its size, and the position in it.
    private typealias Decompress =
        @convention(c) (OpaquePointer, UnsafeMutablePointer<Int>, UnsafeMutablePointer<Int>) -> Int
    private typealias IsError = @convention(c) (Int) -> UInt32

    private static let create: Create? = loadedFunction("ZSTD_createDStream")
    private static let destroy: Destroy? = loadedFunction("ZSTD_freeDStream")
    private static let decompress: Decompress? = loadedFunction("ZSTD_decompressStream")
    private static let isError: IsError? = loadedFunction("ZSTD_isError")

    private(set) var isAtEnd: Bool = false
    private let state: OpaquePointer

    init?() {
        guard let state = Self.create?() else { return nil }
        self.state = state
    }

    deinit {
        _ = Self.destroy?(state)
    }

    func step(_ input: UnsafeBufferPointer<UInt8>, into output: UnsafeMutableRawBufferPointer) -> Decompressor.Progress?
    {
        var source = [Int(bitPattern: input.baseAddress), input.count, 0]
        var destination = [Int(bitPattern: output.baseAddress), output.count, 0]
        guard let result = Self.decompress?(state, &destination, &source), Self.isError?(result) == 0 else {
            return nil
        }
        isAtEnd = result == 0
        return (source[2], destination[2])
    }
}
