/// Returns a count with its noun, such as "1 miss" or "3,000 misses".
package func counted(_ count: Int, _ noun: String, plural: String? = nil) -> String {
    "\(grouped(count)) \(count == 1 ? noun : plural ?? noun + "s")"
}

/// Returns a count with commas between the thousands.
package func grouped(_ count: Int) -> String {
    count < 1000 ? String(count) : grouped(count / 1000) + "," + String(1000 + count % 1000).dropFirst()
}

/// Returns a size in the largest unit that divides it, such as "256 MiB" or "1,500 bytes".
package func byteCount(_ count: Int) -> String {
    for (shift, unit) in [(30, "GiB"), (20, "MiB"), (10, "KiB")] where count > 0 && count % (1 << shift) == 0 {
        return "\(count >> shift) \(unit)"
    }
    return counted(count, "byte")
}

extension String {
    /// The text as one line that is safe for a terminal. Control and direction characters are written as escapes.
    package var printable: String {
        var result = ""
        for scalar in unicodeScalars {
            switch scalar.value {
            case 0x0A: result += "\\n"
            case 0x0D: result += "\\r"
            case 0x09: result += "\\t"
            case 0..<0x20, 0x7F...0x9F, 0x200E, 0x200F, 0x2028...0x202E, 0x2066...0x2069:
                result += "\\u" + String(0x10000 + scalar.value, radix: 16).dropFirst()
            default: result.unicodeScalars.append(scalar)
            }
        }
        return result
    }

    package func shortened(to length: Int) -> String {
        let start = unicodeScalars.prefix(length + 1)
        return start.count > length ? String(start.dropLast(2)) + "…" : self
    }

    /// The text as one word of a POSIX shell command.
    package var shellQuoted: String {
        let isPlain = !isEmpty && utf8.allSatisfy { $0.isWord || $0.isOne(of: "./:=@,+") }
        return isPlain ? self : "'" + Bytes(self).replacingAll("'", with: "'\\''").string + "'"
    }

    /// The candidate that this text is most likely a typo of.
    package func closest(among candidates: [String]) -> String? {
        let typed = [UInt8](lowercased().utf8.prefix(64))
        let scored = candidates.map { (word: $0, distance: editDistance(typed, [UInt8]($0.lowercased().utf8))) }
        let tolerance = max(1, min(3, typed.count / 3))
        if let best = scored.min(by: { $0.distance < $1.distance }), best.distance <= tolerance { return best.word }
        return typed.count >= 3 ? candidates.first { $0.hasPrefix(self) } : nil
    }
}

/// Counts the insertions, deletions, replacements and swaps of neighbours that turn one text into the other.
private func editDistance(_ left: [UInt8], _ right: [UInt8]) -> Int {
    var rows = [Array(0...right.count)]
    for (i, byte) in left.enumerated() {
        var row = [i + 1]
        for (j, other) in right.enumerated() {
            var best = min(rows[i][j + 1] + 1, row[j] + 1, rows[i][j] + (byte == other ? 0 : 1))
            if i > 0, j > 0, byte == right[j - 1], left[i - 1] == other { best = min(best, rows[i - 1][j - 1] + 1) }
            row.append(best)
        }
        rows.append(row)
    }
    return rows[left.count][right.count]
}

extension Bytes {
    /// How bytes that are not text are shown.
    package var sizeAndFingerprint: String { "\(counted(count, "byte")) (\(fingerprint.suffix(8)))" }
}
