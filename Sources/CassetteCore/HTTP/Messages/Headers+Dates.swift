extension Headers {
    /// Sets `Date`, and keeps `Expires` and `Retry-After` at their distance from it.
    package mutating func moveDates(to now: Int) {
        guard let position = all.firstIndex(where: { $0.isNamed("Date") }) else { return }
        let recorded = all[position].value
        all[position].value = HTTPDate.format(now)
        for index in all.indices where all[index].isNamed("Expires") || all[index].isNamed("Retry-After") {
            guard let time = HTTPDate.parse(all[index].value), let date = HTTPDate.parse(recorded) else { continue }
            all[index].value = HTTPDate.format(time + now - date)
        }
    }
}
