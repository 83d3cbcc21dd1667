/// The dates of `Date`, `Retry-After` and a cookie's `Expires`, as seconds since 1970.
package enum HTTPDate {
    /// The present, in seconds since 1970.
    package static var now: Int { Int(time(nil)) }

    /// Replay writes the same second into many responses.
    private static let lastFormatted: Locked<(seconds: Int, text: String)?> = Locked(nil)

    private static let days: [String] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]
    private static let months: [String] = [
        "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
    ]

    /// Reads `Wed, 01 Jan 2098 00:00:00 GMT`, and the older cookie form `Wednesday, 01-Jan-98 00:00:00 GMT`.
    package static func parse(_ text: String) -> Int? {
        let words = text.split { " ,-:".contains($0) }.drop { Int($0) == nil }.map(String.init)
        func number(at position: Int) -> Int32? { Int16(words[position]).map(Int32.init) }
        guard words.count >= 6, let day = number(at: 0),
            let month = months.firstIndex(where: words[1].equalsIgnoringCase),
            let year = number(at: 2), let hour = number(at: 3), let minute = number(at: 4), let second = number(at: 5)
        else { return nil }
        var parts = tm()
        parts.tm_mday = day
        parts.tm_mon = Int32(month)
        parts.tm_year = year < 70 ? year + 100 : year < 100 ? year : year - 1900
        parts.tm_hour = hour
        parts.tm_min = minute
        parts.tm_sec = second
        return Int(timegm(&parts))
    }

    /// Times past the year 9999 are written as its last second.
    package static func format(_ seconds: Int) -> String {
        lastFormatted.withLock { last in
            if let last, last.seconds == seconds { return last.text }
            let text = spelling(of: seconds)
            last = (seconds, text)
            return text
        }
    }

    private static func spelling(of seconds: Int) -> String {
        func two(_ number: Int32) -> Substring { String(100 + number).dropFirst() }
        var time = time_t(max(0, min(seconds, 253_402_300_799)))
        var parts = tm()
        gmtime_r(&time, &parts)
        return
            "\(days[Int(parts.tm_wday)]), \(two(parts.tm_mday)) \(months[Int(parts.tm_mon)]) \(parts.tm_year + 1900) "
            + "\(two(parts.tm_hour)):\(two(parts.tm_min)):\(two(parts.tm_sec)) GMT"
    }
}
