/// Immutable bytes. A slice shares its parent's memory and is indexed from 0.
///
/// Searching, comparing and hashing go through the C library, so they stay fast in the debug builds that run tests.
package struct Bytes: Sendable {
    private let storage: [UInt8]
    private let start: Int
    package let count: Int

    package init(_ bytes: [UInt8] = []) {
        self.init(storage: bytes, start: 0, count: bytes.count)
    }

    package init(_ text: String) {
        self.init([UInt8](text.utf8))
    }

    package init(_ data: Data) {
        self.init([UInt8](data))
    }

    package init(copying base: UnsafeRawPointer, count: Int) {
        self.init([UInt8](UnsafeRawBufferPointer(start: base, count: count)))
    }

    package init(joining pieces: [Bytes]) {
        guard pieces.count != 1 else {
            self = pieces[0]
            return
        }
        var joined: [UInt8] = []
        joined.reserveCapacity(pieces.reduce(0) { $0 + $1.count })
        for piece in pieces { joined.append(piece) }
        self.init(joined)
    }

    private init(storage: [UInt8], start: Int, count: Int) {
        self.storage = storage
        self.start = start
        self.count = count
    }

    /// The pointer is valid only inside `body`.
    package func withPointer<Result>(_ body: (UnsafePointer<UInt8>, Int) throws -> Result) rethrows -> Result {
        func call(_ base: UnsafePointer<UInt8>) throws -> Result { try body(base + start, count) }
        return try call(storage)
    }

    package func slice(_ range: Range<Int>) -> Bytes {
        slice(from: range.lowerBound, to: range.upperBound)
    }

    package func slice(from lower: Int, to upper: Int? = nil) -> Bytes {
        let upper = upper ?? count
        precondition(lower >= 0 && lower <= upper && upper <= count)
        return Bytes(storage: storage, start: start + lower, count: upper - lower)
    }

    /// The bytes as UTF-8, with U+FFFD for anything else.
    package var string: String {
        withPointer { String(decoding: UnsafeBufferPointer(start: $0, count: $1), as: UTF8.self) }
    }

    package var data: Data { withPointer { Data(bytes: $0, count: $1) } }

    package var isUTF8: Bool {
        var text = string
        return text.withUTF8 { decoded in
            decoded.count == count && withPointer { memcmp($0, decoded.baseAddress ?? $0, $1) == 0 }
        }
    }

    package func find(_ byte: UInt8, from offset: Int = 0) -> Int? {
        guard offset < count else { return nil }
        return withPointer { base, count in
            memchr(base + offset, Int32(byte), count - offset).map { UnsafeRawPointer($0) - UnsafeRawPointer(base) }
        }
    }

    package func find(_ needle: Bytes, from offset: Int = 0) -> Int? {
        guard needle.count > 0 else { return offset <= count ? offset : nil }
        return needle.withPointer { wanted, length in
            withPointer { base, count in
                var at = offset
                while at <= count - length, let hit = memchr(base + at, Int32(wanted[0]), count - length - at + 1) {
                    at = UnsafeRawPointer(hit) - UnsafeRawPointer(base)
                    if memcmp(base + at, wanted, length) == 0 { return at }
                    at += 1
                }
                return nil
            }
        }
    }

    package func hasPrefix(_ prefix: Bytes, at offset: Int = 0) -> Bool {
        offset >= 0 && offset + prefix.count <= count && slice(from: offset, to: offset + prefix.count) == prefix
    }

    package func hasSuffix(_ suffix: Bytes) -> Bool {
        hasPrefix(suffix, at: count - suffix.count)
    }

    /// The ranges between separators, empty ones too.
    package func ranges(separatedBy separator: UInt8) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var lower = 0
        while let upper = find(separator, from: lower) {
            ranges.append(lower..<upper)
            lower = upper + 1
        }
        ranges.append(lower..<count)
        return ranges
    }

    /// The first offset from `offset` on whose byte fails the test, or `count`.
    package func skip(from offset: Int, while test: (UInt8) -> Bool) -> Int {
        withPointer { base, count in
            var at = offset
            while at < count, test(base[at]) { at += 1 }
            return at
        }
    }

    /// `range` without the white space at its ends.
    package func trimming(_ range: Range<Int>) -> Range<Int> {
        var (lower, upper) = (range.lowerBound, range.upperBound)
        while lower < upper, self[lower].isSpace { lower += 1 }
        while lower < upper, self[upper - 1].isSpace { upper -= 1 }
        return lower..<upper
    }

    package var trimmed: Bytes { slice(trimming(0..<count)) }
    package var droppingByteOrderMark: Bytes { hasPrefix("\u{FEFF}") ? slice(from: 3) : self }

    /// FNV-1a: the same in every run and on every platform. It names things; it does not protect them.
    package var fingerprint: String {
        var hash: UInt64 = 0xcbf2_9ce4_8422_2325
        withPointer { base, count in
            var at = 0
            while at < count {
                hash = (hash ^ UInt64(base[at])) &* 0x100_0000_01b3
                at += 1
            }
        }
        let digits = String(hash, radix: 16)
        return String(repeating: "0", count: 16 - digits.count) + digits
    }
}

extension Bytes: RandomAccessCollection {
    package var startIndex: Int { 0 }
    package var endIndex: Int { count }
    package var isEmpty: Bool { count == 0 }

    package subscript(offset: Int) -> UInt8 {
        precondition(offset >= 0 && offset < count)
        return storage[start + offset]
    }

    package func withContiguousStorageIfAvailable<Result>(
        _ body: (UnsafeBufferPointer<UInt8>) throws -> Result
    ) rethrows -> Result? {
        try withPointer { try body(UnsafeBufferPointer(start: $0, count: $1)) }
    }
}

extension Bytes: Hashable, Comparable {
    package static func == (left: Bytes, right: Bytes) -> Bool {
        left.count == right.count && left.compare(right) == 0
    }

    package static func < (left: Bytes, right: Bytes) -> Bool {
        let order = left.compare(right)
        return order == 0 ? left.count < right.count : order < 0
    }

    package func hash(into hasher: inout Hasher) {
        withPointer { hasher.combine(bytes: UnsafeRawBufferPointer(start: $0, count: $1)) }
    }

    private func compare(_ other: Bytes) -> Int32 {
        withPointer { mine, count in other.withPointer { memcmp(mine, $0, count < $1 ? count : $1) } }
    }
}

extension Bytes: ExpressibleByStringInterpolation, CustomStringConvertible {
    package init(stringLiteral text: String) {
        self.init(text)
    }

    package var description: String { string }
}

extension [UInt8] {
    package mutating func append(_ bytes: Bytes) {
        bytes.withPointer { append(contentsOf: UnsafeBufferPointer(start: $0, count: $1)) }
    }

    package mutating func append(text: String) {
        append(contentsOf: text.utf8)
    }
}
