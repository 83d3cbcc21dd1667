/// Skips runs of bytes in JSON text, eight at a time.
///
/// Eight bytes are read as one number, in which the first byte is the lowest, as it is on every supported processor.
/// So the lowest bit that is set in a result tells which byte ends the run.
enum JSONScanning {
    /// Returns the offset of the first byte that is not a space, or `end`.
    @inline(__always)
    static func skipSpaces(_ base: UnsafePointer<UInt8>, from start: Int, end: Int) -> Int {
        var at = start
        var word: UInt64 = 0
        while at &+ 8 <= end {
            memcpy(&word, base + at, 8)
            let others = word ^ 0x2020_2020_2020_2020
            if others != 0 { return at &+ others.trailingZeroBitCount / 8 }
            at &+= 8
        }
        while at < end && base[at] == 0x20 { at &+= 1 }
        return at
    }

    /// Returns the offset of the first quote, backslash, control character or byte beyond ASCII, or `end`.
    @inline(__always)
    static func skipPlainText(_ base: UnsafePointer<UInt8>, from start: Int, end: Int) -> Int {
        var at = start
        var word: UInt64 = 0
        while at &+ 8 <= end {
            memcpy(&word, base + at, 8)
            // A byte from which more is taken than it holds wraps around, and so gets its highest bit set.
            let quotes = (word ^ 0x2222_2222_2222_2222) &- 0x0101_0101_0101_0101
            let backslashes = (word ^ 0x5C5C_5C5C_5C5C_5C5C) &- 0x0101_0101_0101_0101
            let controls = word &- 0x2020_2020_2020_2020
            let found = (quotes | backslashes | controls | word) & 0x8080_8080_8080_8080
            if found != 0 { return at &+ found.trailingZeroBitCount / 8 }
            at &+= 8
        }
        while at < end && base[at] >= 0x20 && base[at] < 0x80 && base[at] != 0x22 && base[at] != 0x5C { at &+= 1 }
        return at
    }
}
