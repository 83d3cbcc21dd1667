import CassetteCore

/// The HTML that shows two versions of an interaction next to each other.
struct SideBySide {
    private(set) var html: String = ""
    private let old: [Bytes]
    private let new: [Bytes]
    private var rowCount: Int = 0

    /// The unchanged lines that stay in view on each side of a change.
    private static let context: Int = 3
    /// A longer run of unchanged lines is left out, and only its length is shown.
    private static let foldLimit: Int = 200
    /// Nobody reads more lines of one interaction, and they would make the page slow.
    private static let rowLimit: Int = 1000
    /// The bytes of one line that are shown, around its change.
    private static let lineLimit: Int = 600
    /// A picture is written into the page, so a larger one would take the room of many changes.
    private static let pictureLimit: Int = 4 << 20
    /// SVG is safe here, because inside an `img` it runs no script and loads nothing.
    private static let pictureTypes: Set<String> = Set(
        ["png", "jpeg", "gif", "webp", "avif", "bmp", "svg+xml", "x-icon", "vnd.microsoft.icon"].map { "image/" + $0 })

    init(old before: Interaction?, new after: Interaction?) {
        old = before?.lines ?? []
        new = after?.lines ?? []
        for pair in [[before?.request, after?.request], [before?.response, after?.response]] as [[(any HTTPMessage)?]] {
            let pictures = pair.map { $0.map(Self.picture) ?? "" }
            guard pictures != ["", ""] else { continue }
            html += "<div class=\"row\">\(pictures.map { "<figure>\($0)</figure>" }.joined())</div>\n"
        }
        let runs = LineAlignment(old: old, new: new).runs
        for (place, run) in runs.enumerated() {
            let count = max(run.old.count, run.new.count)
            if run.isSame {
                addUnchanged(
                    run, leading: place == 0 ? 0 : Self.context, trailing: place == runs.count - 1 ? 0 : Self.context)
            } else {
                addRows(0..<min(count, max(1, Self.rowLimit - rowCount)), of: run)
            }
            guard rowCount >= Self.rowLimit else { continue }
            html += "<p class=\"gap\">Cut after \(counted(rowCount, "line")). The list above has every change.</p>\n"
            break
        }
    }

    private mutating func addUnchanged(_ run: LineAlignment.Run, leading: Int, trailing: Int) {
        let all = 0..<run.old.count
        let folded = all.dropFirst(leading).dropLast(trailing)
        guard folded.count > 2 else { return addRows(all, of: run) }
        addRows(all.prefix(leading), of: run)
        let label = counted(folded.count, "unchanged line")
        if folded.count > Self.foldLimit || rowCount + folded.count > Self.rowLimit / 2 {
            html += "<p class=\"gap\">\(label)</p>\n"
        } else {
            html += "<details><summary class=\"gap\">\(label)</summary>\n"
            addRows(folded, of: run)
            html += "</details>\n"
        }
        addRows(all.suffix(trailing), of: run)
    }

    private mutating func addRows(_ offsets: Range<Int>, of run: LineAlignment.Run) {
        for offset in offsets {
            let left = offset < run.old.count ? old[run.old.lowerBound + offset] : nil
            let right = offset < run.new.count ? new[run.new.lowerBound + offset] : nil
            let ends = run.isSame ? nil : left.flatMap { left in right.map { left.commonEnds(with: $0, by: ==) } }
            let cells = [(left, "del"), (right, "ins")].map { line, change in
                let tag = run.isSame || line == nil ? "span" : change
                return "<\(tag)>\(line.map { Self.cell($0, unmarked: ends) } ?? "")</\(tag)>"
            }
            html += "<div class=\"row\">\(cells.joined())</div>\n"
        }
        rowCount += offsets.count
    }

    /// - Parameter unmarked: How many bytes at each end the other side has too.
    private static func cell(_ line: Bytes, unmarked: (head: Int, tail: Int)?) -> String {
        func part(_ from: Int, _ to: Int) -> String {
            let shown = line.slice(from: scalarStart(from), to: scalarStart(min(to, from + lineLimit)))
            return shown.string.escapedForHTML + (to > from + lineLimit ? "…" : "")
        }
        func scalarStart(_ offset: Int) -> Int {
            var start = offset
            while start > 0, start < line.count, line[start] & 0xC0 == 0x80 { start -= 1 }
            return start
        }
        guard let (head, tail) = unmarked else { return part(0, line.count) }
        let start = max(0, head - lineLimit)
        let end = line.count - tail
        return (start > 0 ? "…" : "") + part(start, head) + "<mark>\(part(head, end))</mark>" + part(end, line.count)
    }

    private static func picture(of message: any HTTPMessage) -> String {
        guard let type = message.headers.mediaType, pictureTypes.contains(type), case let bytes = message.body.bytes,
            !bytes.isEmpty
        else { return "" }
        guard bytes.count <= pictureLimit else { return "A picture of more than \(byteCount(pictureLimit))" }
        return
            "<img alt=\"\(type), \(counted(bytes.count, "byte"))\" src=\"data:\(type);base64,\(bytes.base64Encoded)\">"
    }
}

extension String {
    /// The text as one printable line that is safe inside an element or a quoted attribute.
    var escapedForHTML: String {
        [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")]
            .reduce(Bytes(printable)) { $0.replacingAll(Bytes($1.0), with: Bytes($1.1)) }.string
    }
}
