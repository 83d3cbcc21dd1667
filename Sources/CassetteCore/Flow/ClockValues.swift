extension HTTPRequest {
    /// Finds the times that the client read from its clock, and that the API had not handed out.
    /// - Parameters:
    ///   - moment: When the request was sent.
    ///   - ignore: A rule lets any time pass, so what it names needs no distance.
    package func clockValues(sentAt moment: Int, ignore: FieldSet, flow: ValueFlow) -> [ClockValue] {
        var found: [ClockValue] = []
        forEachTime { field, text, time in
            guard let distance = ClockDistance(of: time, at: moment), !ignore.covers(field),
                !ignore.ranges(in: text, of: field).contains(where: time.range.overlaps)
            else { return }
            // Today's date stands in many responses without being handed out.
            let value = text.slice(time.range)
            guard !time.hasTimeOfDay || flow.origin(of: value) == .client else { return }
            found.append(ClockValue(field: field, text: value, distance: distance))
        }
        return found
    }

    /// The entries of `clock` that the request holds, each with its field.
    package var recordedClockValues: [ClockValue] {
        guard !clock.isEmpty else { return [] }
        var found: [ClockValue] = []
        forEachTime { field, text, time in
            let value = text.slice(time.range)
            if let distance = clock[value] { found.append(ClockValue(field: field, text: value, distance: distance)) }
        }
        return found
    }

    /// Makes these the request's clock values. Of two with one text, the first counts.
    package mutating func setClock(to values: [ClockValue]) {
        clock = Dictionary(values.map { ($0.text, $0.distance) }) { first, _ in first }
    }

    private func forEachTime(_ visit: (FieldPath, _ text: Bytes, Timestamp) -> Void) {
        let shortestTime = 10
        forEachFieldValue { leaf in
            guard leaf.raw.count >= shortestTime, !leaf.holdsDocument, !leaf.spelling.holdsUnknownBytes else { return }
            if leaf.field.part == .header, HeaderExcuse(forName: leaf.field.name ?? "") != nil { return }
            let text = Placeholder.withoutClaims(leaf.value)
            for time in Timestamp.all(in: text) { visit(leaf.field, text, time) }
        }
    }
}

/// A time that the client read from its clock.
package struct ClockValue {
    package let field: FieldPath
    let text: Bytes
    package let distance: ClockDistance
}
