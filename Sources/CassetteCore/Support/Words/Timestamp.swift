/// A point in time as it is spelled somewhere in a text.
package struct Timestamp {
    private enum Form {
        /// Digits since 1970, of which the first ten are the seconds.
        case epoch(digitCount: Int)
        /// `2026-01-31T10:00:00`, or the same without punctuation. The ranges are those of its six numbers.
        case calendar([Range<Int>])
        case httpDate
    }

    package let range: Range<Int>
    /// Seconds since 1970. A time that names no zone is read as UTC.
    package let seconds: Int
    package let hasZone: Bool
    /// False for a date alone.
    let hasTimeOfDay: Bool
    private let form: Form

    /// Numbers of seconds from 2001 to 2099. Others of that length are more likely to be ids.
    private static let plausibleSeconds: Range<Int> = 1_000_000_000..<4_100_000_000

    package static func all(in text: Bytes) -> [Timestamp] {
        var found: [Timestamp] = []
        var at = text.skip(from: 0) { !$0.isDigit }
        while at < text.count {
            let startsWord = at == 0 || !text[at - 1].isAlphanumeric
            let time =
                startsWord ? calendar(in: text, at: at) ?? epoch(in: text, at: at) ?? httpDate(in: text, day: at) : nil
            if let time { found.append(time) }
            at = text.skip(from: time?.range.upperBound ?? text.skip(from: at) { $0.isDigit }) { !$0.isDigit }
        }
        return found
    }

    /// A quick test that rules most texts out, with their escapes or without. Every time has a year or more digits.
    package static func mayOccur(in text: Bytes) -> Bool {
        var start = text.skip(from: 0) { !$0.isDigit }
        while start < text.count {
            let end = text.skip(from: start, while: \.isDigit)
            let isYear =
                end - start >= 4 && text.hasPrefix("20", at: end - 4) && end < text.count && text[end].isOne(of: "- +%")
            if end - start >= 8 || isYear { return true }
            start = text.skip(from: end) { !$0.isDigit }
        }
        return false
    }

    /// The timestamp that `text` is, with nothing around it.
    package static func whole(_ text: Bytes) -> Timestamp? {
        text.count <= 40 ? all(in: text).first { $0.range == 0..<text.count } : nil
    }

    /// The kind of spelling, which a client keeps from run to run.
    package var formName: String {
        switch form {
        case .epoch(let digitCount): "\(digitCount) digits"
        case .calendar where hasTimeOfDay: hasZone ? "time" : "local time"
        case .calendar: "date"
        case .httpDate: "HTTP date"
        }
    }

    /// Whether it is that close to a moment.
    package func isNear(_ moment: Int, within tolerance: Int) -> Bool {
        distances(from: moment).contains { abs($0) <= tolerance }
    }

    /// The seconds from a moment to this time. One that names no zone may be in UTC or in the local zone, and a date
    /// alone has no such distance.
    func distances(from moment: Int) -> [Int] {
        guard hasTimeOfDay else { return [] }
        if hasZone { return [seconds - moment] }
        return [seconds - moment, seconds - Self.localOffset(at: moment) - moment]
    }

    /// The days from a moment's date to this one, in UTC and in the local zone. Only a date or a midnight has any.
    func dayCounts(from moment: Int) -> [Int] {
        let day = 86_400
        return [0, Self.localOffset(at: moment)].compactMap { offset in
            let start = hasZone ? seconds + offset : seconds
            guard start.isMultiple(of: day) else { return nil }
            return start / day - (moment + offset) / day
        }
    }

    private static func localOffset(at moment: Int) -> Int {
        var time = time_t(moment)
        var local = tm()
        localtime_r(&time, &local)
        return Int(local.tm_gmtoff)
    }

    /// The splices that move the time, and keep its form, its zone and its fraction of a second.
    package func splices(addingSeconds offset: Int, in text: Bytes) -> [Splice] {
        switch form {
        case .epoch: return [Splice(range.prefix(10), with: Bytes(String(seconds + offset)))]
        case .httpDate: return [Splice(range, with: Bytes(HTTPDate.format(seconds + offset)))]
        case .calendar(let fields):
            var moved = time_t(Self.seconds(of: fields, in: text) + offset)
            var parts = tm()
            gmtime_r(&moved, &parts)
            let numbers = [
                parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
            ]
            return zip(fields, numbers).map { Splice($0, with: Bytes(String(String(100_000 + $1).suffix($0.count)))) }
        }
    }

    private static func epoch(in text: Bytes, at start: Int) -> Timestamp? {
        var end = text.skip(from: start) { $0.isDigit }
        let digitCount = end - start
        guard [10, 13, 16, 19].contains(digitCount), let seconds = Int(text.slice(start..<start + 10).string),
            plausibleSeconds.contains(seconds)
        else { return nil }
        if text.hasPrefix(".", at: end), case let fractionEnd = text.skip(from: end + 1, while: { $0.isDigit }),
            fractionEnd > end + 1
        {
            end = fractionEnd
        }
        guard end == text.count || !text[end].isLetter else { return nil }
        return Timestamp(
            range: start..<end, seconds: seconds, hasZone: true, hasTimeOfDay: true,
            form: .epoch(digitCount: digitCount))
    }

    private static func calendar(in text: Bytes, at start: Int) -> Timestamp? {
        let layouts: [Bytes] = [
            "0000-00-00T00:00:00", "0000-00-00T00:00", "00000000T000000", "00000000000000", "0000-00-00",
        ]
        guard text[start].isOne(of: "12"), let layout = layouts.first(where: { fits($0, in: text, at: start) }) else {
            return nil
        }
        var fields = [start..<start + 4]
        while let last = fields.last, last.upperBound < start + layout.count {
            let next = text[last.upperBound].isDigit ? last.upperBound : last.upperBound + 1
            fields.append(next..<next + 2)
        }
        // Fourteen digits are more often an id than a time, so each number must be in its range.
        let isInRange = zip(fields, [2099, 12, 31, 23, 59, 60]).allSatisfy { number($0, in: text) <= $1 }
        guard isInRange || !layout.allSatisfy(\.isDigit) else { return nil }
        var end = start + layout.count
        var zone: Int?
        if fields.count == 6, text.hasPrefix(".", at: end), fits("0", in: text, at: end + 1) {
            end = text.skip(from: end + 1) { $0.isDigit }
        }
        if fields.count > 3, text.hasPrefix("Z", at: end) {
            zone = 0
            end += 1
        } else if fields.count > 3, let offset = zoneOffset(in: text, at: end) {
            zone = offset.seconds
            end = offset.end
        }
        guard end == text.count || !text[end].isDigit else { return nil }
        return Timestamp(
            range: start..<end, seconds: seconds(of: fields, in: text) - (zone ?? 0), hasZone: zone != nil,
            hasTimeOfDay: fields.count > 3,
            form: .calendar(fields))
    }

    /// Reads `+02:00` or `-0500`, also after a space, as Swift prints a `Date`.
    private static func zoneOffset(in text: Bytes, at offset: Int) -> (seconds: Int, end: Int)? {
        let sign = text.hasPrefix(" +", at: offset) ? offset + 1 : offset
        let layouts: [Bytes] = ["00:00", "0000"]
        guard sign < text.count, text[sign].isOne(of: "+-"),
            let layout = layouts.first(where: { fits($0, in: text, at: sign + 1) })
        else { return nil }
        let end = sign + 1 + layout.count
        let minutes = number(sign + 1..<sign + 3, in: text) * 60 + number(end - 2..<end, in: text)
        return (text[sign] == .plus ? minutes * 60 : -minutes * 60, end)
    }

    /// `Wed, 01 Jan 2098 00:00:00 GMT`, found from its day of the month.
    private static func httpDate(in text: Bytes, day: Int) -> Timestamp? {
        guard day >= 5, text.hasPrefix(", ", at: day - 2), text.hasPrefix(" ", at: day + 20),
            let zone = text.hasPrefix("GMT", at: day + 21)
                ? (seconds: 0, end: day + 24) : zoneOffset(in: text, at: day + 21),
            let seconds = HTTPDate.parse(text.slice(day..<day + 20).string + " GMT")
        else { return nil }
        return Timestamp(
            range: day - 5..<zone.end, seconds: seconds - zone.seconds, hasZone: true, hasTimeOfDay: true,
            form: .httpDate)
    }

    /// In a layout, `0` stands for any digit, and `T` also for a space.
    private static func fits(_ layout: Bytes, in text: Bytes, at start: Int) -> Bool {
        start + layout.count <= text.count
            && layout.indices.allSatisfy { index in
                let byte = text[start + index]
                return layout[index].isDigit
                    ? byte.isDigit : byte == layout[index] || byte == .space && layout[index].isLetter
            }
    }

    private static func number(_ range: Range<Int>, in text: Bytes) -> Int { Int(text.slice(range).string) ?? 0 }

    private static func seconds(of fields: [Range<Int>], in text: Bytes) -> Int {
        var numbers = fields.map { Int32(number($0, in: text)) }[...]
        var parts = tm()
        parts.tm_year = (numbers.popFirst() ?? 0) - 1900
        parts.tm_mon = (numbers.popFirst() ?? 0) - 1
        parts.tm_mday = numbers.popFirst() ?? 0
        parts.tm_hour = numbers.popFirst() ?? 0
        parts.tm_min = numbers.popFirst() ?? 0
        parts.tm_sec = numbers.popFirst() ?? 0
        return Int(timegm(&parts))
    }
}
