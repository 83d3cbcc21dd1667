/// Collects many short pieces of text. Appending to an array costs several times as much for each piece.
struct OutputBuffer {
    private var base: UnsafeMutablePointer<UInt8>
    private var capacity: Int
    private var count: Int = 0

    init(capacity: Int) {
        self.capacity = capacity
        base = malloc(capacity).assumingMemoryBound(to: UInt8.self)
    }

    /// Appends what was collected to an array, and frees the buffer. Call it exactly once.
    func finish(into output: inout [UInt8]) {
        output.append(contentsOf: UnsafeBufferPointer(start: base, count: count))
        free(base)
    }

    mutating func append(_ byte: UInt8) {
        extend(by: 1).pointee = byte
    }

    mutating func append(_ byte: UInt8, count repeats: Int) {
        memset(extend(by: repeats), Int32(byte), repeats)
    }

    mutating func append(_ source: UnsafePointer<UInt8>, count length: Int) {
        memcpy(extend(by: length), source, length)
    }

    private mutating func extend(by length: Int) -> UnsafeMutablePointer<UInt8> {
        count += length
        if count > capacity {
            capacity = 2 * count
            base = realloc(base, capacity).assumingMemoryBound(to: UInt8.self)
        }
        return base + count - length
    }
}
