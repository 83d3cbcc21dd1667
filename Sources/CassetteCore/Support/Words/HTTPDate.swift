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

    /// Reads a date as a cookie's is read (RFC 6265, section 5.1.1), which covers each form that HTTP has had. Its time,
    /// day, month and year may stand in any order, but the day comes before the year.
    package static func parse(_ text: String) -> Int? {
        let words = text.split { !$0.isLetter && !$0.isNumber && $0 != ":" }
        let clock = words.lazy.map { $0.split(separator: ":").compactMap { UInt8($0.prefix(while: \.isNumber)) } }
            .first { $0.count == 3 }
        let numbers = words.filter { !$0.contains(":") }.compactMap { UInt16($0.prefix(while: \.isNumber)) }
        let month = words.lazy.compactMap { months.firstIndex(where: String($0.prefix(3)).equalsIgnoringCase) }.first
        guard let clock, let month, let dayIndex = numbers.firstIndex(where: { $0 < 100 }), numbers.count >= 2 else {
            return nil
        }
        let year = Int32(numbers[dayIndex == 0 ? 1 : 0])
        var parts = tm()
        parts.tm_mday = Int32(numbers[dayIndex])
        parts.tm_mon = Int32(month)
        parts.tm_year = year < 70 ? year + 100 : year < 100 ? year : year - 1900
        parts.tm_hour = Int32(clock[0])
        parts.tm_min = Int32(clock[1])
        parts.tm_sec = Int32(clock[2])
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
