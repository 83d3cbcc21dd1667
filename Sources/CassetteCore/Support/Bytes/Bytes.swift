/// Immutable bytes. A slice shares its parent's memory and is indexed from 0.
///
/// Tests run in debug builds, where each generic call on an array costs as much as scanning a line. So the bytes are
/// reached through one pointer, and searched, compared and copied by the C library.
package struct Bytes: @unchecked Sendable {
    /// The object that owns the memory at `base`. Code that uses `base` must keep it alive with `_fixLifetime`. It is
    /// nil for a string literal.
    private let storage: AnyObject?
    private let base: UnsafePointer<UInt8>
    package let count: Int

    /// Holds an array, whose elements never move or change while a reference to it is held.
    private final class ArrayOwner {
        let array: [UInt8]

        init(_ array: [UInt8]) {
            self.array = array
        }
    }

    private final class OuterOwner {
        let inner: AnyObject?

        init(_ inner: AnyObject?) {
            self.inner = inner
        }
    }

    package init() {
        self.init(storage: nil, base: ("" as StaticString).utf8Start, count: 0)
    }

    package init(_ bytes: [UInt8]) {
        guard !bytes.isEmpty, let base = bytes.withUnsafeBufferPointer({ $0.baseAddress }) else {
            self.init()
            return
        }
        self.init(storage: ArrayOwner(bytes), base: base, count: bytes.count)
    }

    package init(_ text: String) {
        var text = text
        self = text.withUTF8 { buffer in
            guard let base = buffer.baseAddress else { return Bytes() }
            return Bytes(copying: base, count: buffer.count)
        }
    }

    package init(_ data: Data) {
        self.init([UInt8](data))
    }

    package init(copying source: UnsafeRawPointer, count: Int) {
        self.init(capacity: count) { target in
            memcpy(target, source, count)
            return count
        }
    }

    package init(joining pieces: [Bytes]) {
        guard pieces.count != 1 else {
            self = pieces[0]
            return
        }
        self.init(capacity: pieces.reduce(0) { $0 + $1.count }) { target in
            var done = 0
            for piece in pieces {
                piece.withPointer { _ = memcpy(target + done, $0, $1) }
                done += piece.count
            }
            return done
        }
    }

    /// - Parameter fill: Writes at most `capacity` bytes, and returns how many.
    init(capacity: Int, fill: (UnsafeMutablePointer<UInt8>) -> Int) {
        guard capacity > 0 else {
            self.init()
            return
        }
        let buffer = ManagedBuffer<Void, UInt8>.create(minimumCapacity: capacity) { _ in }
        let base = buffer.withUnsafeMutablePointerToElements { $0 }
        self.init(storage: buffer, base: base, count: fill(base))
    }

    private init(storage: AnyObject?, base: UnsafePointer<UInt8>, count: Int) {
        self.storage = storage
        self.base = base
        self.count = count
    }

    /// Tests the bytes of a string without copying them. They are valid only inside `test`.
    package static func borrowing(_ text: String, _ test: (Bytes) -> Bool) -> Bool {
        var text = text
        return text.withUTF8 { buffer in
            guard let base = buffer.baseAddress else { return test(Bytes()) }
            return test(Bytes(storage: nil, base: base, count: buffer.count))
        }
    }

    /// The same bytes, with an owner of their own. Threads that slice the same bytes would otherwise take turns at one
    /// reference count.
    var withOwnReferenceCount: Bytes { Bytes(storage: OuterOwner(storage), base: base, count: count) }

    /// The pointer is valid only inside `body`.
    package func withPointer<Result>(_ body: (UnsafePointer<UInt8>, Int) throws -> Result) rethrows -> Result {
        defer { _fixLifetime(storage) }
        return try body(base, count)
    }

    package func slice(_ range: Range<Int>) -> Bytes {
        slice(from: range.lowerBound, to: range.upperBound)
    }

    /// - Parameter end: The offset after the last byte, or nil to take all the rest.
    package func slice(from lower: Int, to end: Int? = nil) -> Bytes {
        let upper = if let end { end } else { count }
        precondition(lower >= 0 && lower <= upper && upper <= count)
        return Bytes(storage: storage, base: base + lower, count: upper - lower)
    }

    /// The bytes as UTF-8, with U+FFFD for anything else.
    package var string: String { string(from: 0, to: count) }

    func string(from lower: Int, to upper: Int) -> String {
        precondition(lower >= 0 && lower <= upper && upper <= count)
        defer { _fixLifetime(storage) }
        return String(unsafeUninitializedCapacity: upper - lower) { buffer in
            if let target = buffer.baseAddress { memcpy(target, base + lower, upper - lower) }
            return upper - lower
        }
    }

    package var data: Data { withPointer { Data(bytes: $0, count: $1) } }

    package var isUTF8: Bool { equals(string) }

    package func find(_ byte: UInt8, from offset: Int = 0) -> Int? {
        defer { _fixLifetime(storage) }
        guard offset < count, let hit = memchr(base + offset, Int32(byte), count - offset) else { return nil }
        return Int(bitPattern: hit) - Int(bitPattern: base)
    }

    package func find(_ needle: Bytes, from offset: Int = 0) -> Int? {
        guard needle.count > 0 else { return offset <= count ? offset : nil }
        var at = offset
        while at <= count - needle.count, let hit = find(needle[0], from: at) {
            if hasPrefix(needle, at: hit) { return hit }
            at = hit + 1
        }
        return nil
    }

    package func hasPrefix(_ prefix: Bytes, at offset: Int = 0) -> Bool {
        defer {
            _fixLifetime(storage)
            _fixLifetime(prefix.storage)
        }
        return offset >= 0 && offset + prefix.count <= count && memcmp(base + offset, prefix.base, prefix.count) == 0
    }

    /// Like `hasPrefix`, for a string that need not be copied first.
    func has(_ text: String, at offset: Int) -> Bool {
        var text = text
        let start = base + offset
        let room = count - offset
        defer { _fixLifetime(storage) }
        return text.withUTF8 { $0.count <= room && memcmp(start, $0.baseAddress ?? start, $0.count) == 0 }
    }

    /// The first offset from `offset` on whose byte fails the test, or `count`.
    package func skip(from offset: Int, while test: (UInt8) -> Bool) -> Int {
        defer { _fixLifetime(storage) }
        var at = offset
        while at < count, test(base[at]) { at &+= 1 }
        return at
    }
}

extension Bytes: RandomAccessCollection {
    package var startIndex: Int { 0 }
    package var endIndex: Int { count }
    package var isEmpty: Bool { count == 0 }

    package subscript(offset: Int) -> UInt8 {
        precondition(offset >= 0 && offset < count)
        defer { _fixLifetime(storage) }
        return base[offset]
    }

    package func withContiguousStorageIfAvailable<Result>(
        _ body: (UnsafeBufferPointer<UInt8>) throws -> Result
    ) rethrows -> Result? {
        try withPointer { try body(UnsafeBufferPointer(start: $0, count: $1)) }
    }
}

extension Bytes: Hashable, Comparable {
    package static func == (left: Bytes, right: Bytes) -> Bool {
        left.count == right.count && (left.base == right.base || left.hasPrefix(right))
    }

    package static func < (left: Bytes, right: Bytes) -> Bool {
        let order = left.withPointer { mine, count in right.withPointer { memcmp(mine, $0, Swift.min(count, $1)) } }
        return order == 0 ? left.count < right.count : order < 0
    }

    package func hash(into hasher: inout Hasher) {
        withPointer { hasher.combine(bytes: UnsafeRawBufferPointer(start: $0, count: $1)) }
    }
}

extension Bytes: ExpressibleByStringInterpolation, CustomStringConvertible {
    package struct StringInterpolation: StringInterpolationProtocol {
        fileprivate var text: String = ""

        package init(literalCapacity: Int, interpolationCount: Int) {}
        package mutating func appendLiteral(_ literal: StaticString) { text += literal.description }
        package mutating func appendInterpolation(_ value: some CustomStringConvertible) { text += value.description }
    }

    /// A literal costs no allocation.
    package init(stringLiteral text: StaticString) {
        if text.hasPointerRepresentation {
            self.init(storage: nil, base: text.utf8Start, count: text.utf8CodeUnitCount)
        } else {
            self.init(text.description)
        }
    }

    package init(stringInterpolation: StringInterpolation) {
        self.init(stringInterpolation.text)
    }

    package var description: String { string }
}
