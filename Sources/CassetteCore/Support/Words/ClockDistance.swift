/// How far a time that the client read from its clock was from the time of its request.
package enum ClockDistance: Hashable, Sendable, CustomStringConvertible {
    case seconds(Int)
    /// A date, or the midnight that starts it, so many days from today.
    case days(Int)

    /// A client may read its clock this long before it sends, and two clocks may differ by as much.
    package static let tolerance: Int = 300

    private static let day: Int = 86_400

    /// The distances that people choose: multiples of `unit` up to `longest`. A fixed time lies within `slack` of
    /// one only by chance, which is why the slack is much less than the tolerance.
    private static let roundDistances: [(unit: Int, longest: Int, slack: Int)] = [
        (day, 3660 * day, 120), (3600, 14 * day, 30), (900, 2 * day, 10), (60, 3600, 5),
    ]

    /// Every date is a whole number of days away, so only these count as round.
    private static let roundDayCounts: Set<Int> = [0, 1, 7, 14, 21, 28, 30, 60, 90, 180, 365]

    /// A distance within the tolerance is kept in steps of this size, so that a short window keeps its length.
    private static let smallestStep: Int = 10

    private static let units: [(sign: String, seconds: Int)] = [("d", day), ("h", 3600), ("m", 60), ("s", 1)]

    /// Fails for a time that is no clock value.
    package init?(of time: Timestamp, at moment: Int) {
        if let count = time.dayCounts(from: moment).first(where: { Self.roundDayCounts.contains(abs($0)) }) {
            self = .days(count)
            return
        }
        let distances = time.distances(from: moment)
        if let near = distances.first(where: { abs($0) <= Self.tolerance }) {
            self = .seconds(Self.nearestMultiple(of: Self.smallestStep, to: near))
            return
        }
        for distance in distances {
            for (unit, longest, slack) in Self.roundDistances {
                let round = Self.nearestMultiple(of: unit, to: distance)
                guard abs(round) <= longest, abs(distance - round) <= slack else { continue }
                self = .seconds(round)
                return
            }
        }
        return nil
    }

    /// Reads a distance as a cassette writes it, such as `now`, `now - 1h` or `today + 30d`.
    init?(_ text: String) {
        let words = text.split(separator: " ").map(String.init)
        var seconds = 0
        if words.count == 3, ["+", "-"].contains(words[1]), let count = UInt32(words[2].dropLast()),
            let unit = Self.units.first(where: { words[2].hasSuffix($0.sign) })
        {
            seconds = Int(count) * unit.seconds * (words[1] == "+" ? 1 : -1)
        } else if words.count != 1 {
            return nil
        }
        if words[0] == "now" {
            self = .seconds(seconds)
        } else if words[0] == "today", seconds.isMultiple(of: Self.day) {
            self = .days(seconds / Self.day)
        } else {
            return nil
        }
    }

    package var description: String {
        switch self {
        case .seconds(let count): "now" + Self.spelling(of: count)
        case .days(let count): "today" + Self.spelling(of: count * Self.day)
        }
    }

    /// Whether a time has this distance from a moment.
    func fits(_ time: Timestamp, at moment: Int) -> Bool {
        switch self {
        case .seconds(let count): time.distances(from: moment).contains { abs($0 - count) <= Self.tolerance }
        case .days(let count): time.dayCounts(from: moment).contains(count)
        }
    }

    /// Whether two runs of one client could give the two distances.
    package func isNear(_ other: ClockDistance) -> Bool {
        guard case .seconds(let own) = self, case .seconds(let theirs) = other else { return self == other }
        return abs(own - theirs) <= Self.tolerance
    }

    /// The seconds to add to a recorded time, to give it this distance from a moment.
    package func offset(moving time: Timestamp, to moment: Int) -> Int {
        switch self {
        case .seconds(let count): moment + count - time.seconds
        case .days(let count): (count - (time.dayCounts(from: moment).first ?? count)) * Self.day
        }
    }

    private static func nearestMultiple(of unit: Int, to number: Int) -> Int {
        (abs(number) + unit / 2) / unit * unit * number.signum()
    }

    private static func spelling(of seconds: Int) -> String {
        guard seconds != 0, let unit = units.first(where: { seconds.isMultiple(of: $0.seconds) }) else { return "" }
        return " \(seconds > 0 ? "+" : "-") \(abs(seconds) / unit.seconds)\(unit.sign)"
    }
}
