/// The white space between the tokens of a JSON text. The file's `layout` key holds its description.
package struct JSONLayout: Equatable, Sendable {
    /// One level of indentation. With nil, everything stays on one line.
    var indent: String?
    /// Whether a space follows each comma and colon.
    package var isSpaced: Bool
    /// Whether each colon has a space on both sides.
    var hasWideColon: Bool = false
    var hasCRLF: Bool = false
    package var hasFinalNewline: Bool

    package init(indent: String? = nil, isSpaced: Bool = false, hasFinalNewline: Bool = false) {
        self.indent = indent
        self.isSpaced = isSpaced
        self.hasFinalNewline = hasFinalNewline
    }

    package static let compact: JSONLayout = JSONLayout()
    /// How this tool writes JSON.
    package static let standard: JSONLayout = JSONLayout(indent: "  ", hasFinalNewline: true)

    var newline: String { hasCRLF ? "\r\n" : "\n" }
    var colon: String { hasWideColon ? " : " : isSpaced || indent != nil ? ": " : ":" }

    /// Guesses the layout from the start of `text`. To know whether all of the text follows it, compare with `render`.
    package static func guess(from text: Bytes) -> JSONLayout {
        var layout = JSONLayout()
        layout.hasFinalNewline = text.last == .lineFeed
        if let lineEnd = text.find(.lineFeed) {
            layout.hasCRLF = lineEnd > 0 && text[lineEnd - 1] == .carriageReturn
            let width = text.skip(from: lineEnd + 1) { $0 == .space } - lineEnd - 1
            if (1...8).contains(width) { layout.indent = String(repeating: " ", count: width) }
            if text.hasPrefix("\t", at: lineEnd + 1) { layout.indent = "\t" }
        }
        text.withPointer { base, count in
            var at = 1
            var sawColon = false
            var sawComma = false
            while at < count - 1, !(sawColon && sawComma) {
                if base[at] == .colon, !sawColon {
                    sawColon = true
                    layout.hasWideColon = base[at - 1] == .space
                    if layout.indent == nil, !layout.hasWideColon { layout.isSpaced = base[at + 1] == .space }
                } else if base[at] == .comma, !sawComma {
                    sawComma = true
                    layout.isSpaced = base[at + 1] == .space
                }
                at = base[at] == .quote ? stringEnd(base, from: at, end: count) : at + 1
            }
        }
        return layout
    }

    /// Returns valid JSON with its white space replaced by this layout's.
    package func render(_ json: Bytes) -> Bytes {
        guard self != .compact else { return Self.compacted(json) }
        var output: [UInt8] = []
        output.reserveCapacity(json.count)
        append(json, depth: 0, to: &output)
        if hasFinalNewline { output.append(text: newline) }
        return Bytes(output)
    }

    func append(_ json: Bytes, depth: Int, to output: inout [UInt8]) {
        let text = json.withPointer { laidOut($0, count: $1, depth: depth) }
        text.finish(into: &output)
    }

    private func laidOut(_ base: UnsafePointer<UInt8>, count: Int, depth startDepth: Int) -> OutputBuffer {
        var text = OutputBuffer(capacity: 3 * count + 64)
        let unit = indent?.utf8.first ?? 0
        let width = indent?.utf8.count ?? 0
        let spacesColon = hasWideColon || isSpaced || indent != nil
        var depth = startDepth
        var at = 0
        while at < count {
            let byte = base[at]
            let start = at
            at &+= 1
            var breaksLine = false
            if byte <= 0x20 {
                continue
            } else if byte == 0x3A {
                if hasWideColon { text.append(0x20) }
                text.append(byte)
                if spacesColon { text.append(0x20) }
            } else if byte == 0x2C {
                text.append(byte)
                if isSpaced { text.append(0x20) }
                breaksLine = true
            } else if byte == 0x7B || byte == 0x5B {
                text.append(byte)
                while base[at] <= 0x20 { at &+= 1 }
                if base[at] == byte &+ 2 {
                    text.append(base[at])
                    at &+= 1
                } else {
                    depth &+= 1
                    breaksLine = true
                }
            } else if byte == 0x7D || byte == 0x5D {
                depth &-= 1
                breaksLine = true
            } else {
                if byte == 0x22 {
                    at = Self.stringEnd(base, from: start, end: count)
                } else {
                    while at < count && base[at] > 0x2C && base[at] != 0x7D && base[at] != 0x5D { at &+= 1 }
                }
                text.append(base + start, count: at &- start)
            }
            if breaksLine && width > 0 {
                if hasCRLF { text.append(0x0D) }
                text.append(0x0A)
                text.append(unit, count: depth * width)
            }
            if byte == 0x7D || byte == 0x5D { text.append(byte) }
        }
        return text
    }

    func breakLine(depth: Int, in output: inout [UInt8]) {
        guard let indent = indent?.utf8, let unit = indent.first else { return }
        if hasCRLF { output.append(.carriageReturn) }
        output.append(.lineFeed)
        output.append(contentsOf: repeatElement(unit, count: depth * indent.count))
    }

    /// Removes all white space between tokens. Most replayed bodies are compact, so this case has its own fast code.
    private static func compacted(_ json: Bytes) -> Bytes {
        json.withPointer { base, count in
            let scratch = UnsafeMutablePointer<UInt8>.allocate(capacity: count)
            defer { scratch.deallocate() }
            var at = 0
            var done = 0
            while at < count {
                let byte = base[at]
                if byte == 0x22 {
                    let length = stringEnd(base, from: at, end: count) &- at
                    memcpy(scratch + done, base + at, length)
                    at &+= length
                    done &+= length
                    continue
                } else if byte > 0x20 {
                    scratch[done] = byte
                    done &+= 1
                } else if byte == 0x0A {
                    at = JSONScanning.skipSpaces(base, from: at &+ 1, end: count)
                    continue
                }
                at &+= 1
            }
            return Bytes(copying: scratch, count: done)
        }
    }

    private static func stringEnd(_ base: UnsafePointer<UInt8>, from start: Int, end: Int) -> Int {
        var at = start &+ 1
        if let quote = memchr(base + at, 0x22, end &- at) {
            let offset = UnsafeRawPointer(quote) - UnsafeRawPointer(base)
            if base[offset &- 1] != 0x5C { return offset &+ 1 }
        }
        while at < end && base[at] != 0x22 { at &+= base[at] == 0x5C ? 2 : 1 }
        return at &+ 1
    }
}

extension JSONLayout: LosslessStringConvertible {
    static let vocabulary: String = "compact, spaced, indent1 to indent8, indentTab, wideColon, crlf, newline"

    package init?(_ description: String) {
        self.init()
        for word in description.lowercased().split(separator: " ") {
            switch word {
            case "compact": break
            case "spaced": isSpaced = true
            case "widecolon": hasWideColon = true
            case "crlf": hasCRLF = true
            case "newline": hasFinalNewline = true
            case "indenttab": indent = "\t"
            default:
                guard word.hasPrefix("indent"), let width = Int(word.dropFirst(6)), (1...8).contains(width) else {
                    return nil
                }
                indent = String(repeating: " ", count: width)
            }
        }
    }

    package var description: String {
        let words: [String?] = [
            isSpaced ? "spaced" : nil, indent.map { $0 == "\t" ? "indentTab" : "indent\($0.count)" },
            hasWideColon ? "wideColon" : nil, hasCRLF ? "crlf" : nil, hasFinalNewline ? "newline" : nil,
        ]
        return self == .compact ? "compact" : words.compactMap { $0 }.joined(separator: " ")
    }
}
