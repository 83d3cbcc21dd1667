/// Immutable bytes. A slice shares its parent's memory and is indexed from 0.
///
/// Tests run in debug builds, where each generic call on an array costs as much as scanning a line. So the bytes are
/// reached through one pointer, and searched, compared and copied by the C library.
package struct Bytes: @unchecked Sendable {
    /// This array keeps `base` valid, because its elements never move or change while a reference to it is held. Code
    /// that uses `base` must keep the array alive with `_fixLifetime`. It is empty for a string literal.
    private let storage: [UInt8]
    private let base: UnsafePointer<UInt8>
    package let count: Int

    private static let nothing: Bytes = Bytes(storage: [], base: ("" as StaticString).utf8Start, count: 0)

    package init() {
        self = Self.nothing
    }

    package init(_ bytes: [UInt8]) {
        let buffer = bytes.withUnsafeBufferPointer { $0 }
        self.init(storage: bytes, base: buffer.baseAddress ?? Self.nothing.base, count: buffer.count)
    }

    package init(_ text: String) {
        var text = text
        self = text.withUTF8 { Bytes(copying: $0.baseAddress ?? Self.nothing.base, count: $0.count) }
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
        // An array of capacity 0 is the runtime's shared one, and setting its count would race with other threads.
        guard capacity > 0 else {
            self = Self.nothing
            return
        }
        var base = Self.nothing.base
        var count = 0
        let storage = [UInt8](unsafeUninitializedCapacity: capacity) { buffer, filled in
            guard let target = buffer.baseAddress else { return }
            filled = fill(target)
            base = UnsafePointer(target)
            count = filled
        }
        self.init(storage: storage, base: base, count: count)
    }

    private init(storage: [UInt8], base: UnsafePointer<UInt8>, count: Int) {
        self.storage = storage
        self.base = base
        self.count = count
    }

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
    package var string: String {
        defer { _fixLifetime(storage) }
        return String(unsafeUninitializedCapacity: count) { buffer in
            if let target = buffer.baseAddress { memcpy(target, base, count) }
            return count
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
        left.count == right.count && left.hasPrefix(right)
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
            self.init(storage: [], base: text.utf8Start, count: text.utf8CodeUnitCount)
        } else {
            self.init(text.description)
        }
    }

    package init(stringInterpolation: StringInterpolation) {
        self.init(stringInterpolation.text)
    }

    package var description: String { string }
}
