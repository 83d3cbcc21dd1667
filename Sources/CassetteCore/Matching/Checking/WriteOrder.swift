/// Finds the reads whose answer changed after a write to the same path or id.
package struct WriteOrder {
    /// Only so many of the writes before a read are looked at, which keeps the work linear.
    private static let mostWrites: Int = 64

    private let interactions: [Interaction]
    private let rules: Rules
    /// The indices of the writes that were answered in one piece.
    private let writes: Lazy<[Int]>
    private let flow: ValueFlow

    init(_ flow: ValueFlow, rules: Rules) {
        interactions = flow.interactions
        self.rules = rules
        self.flow = flow
        writes = Lazy {
            flow.writes.indices.filter {
                flow.interactions[$0].response != nil && !flow.interactions[$0].isConversation
            }
        }
    }

    /// Where one read stands among the writes.
    package struct Place {
        /// The writes that a client must have sent to get its answer.
        package var precedingWrites: [Int] = []
        /// If it only repeats the answer of an earlier read: that read, and the writes that change the answer next.
        var repeated: (read: Int, until: [Int])?

        /// Whether the client has had this answer, and has since sent the writes that end it. It polls less than it did.
        package func isOutdated(isPlayed: [Bool]) -> Bool {
            repeated.map { isPlayed[$0.read] && $0.until.allSatisfy { isPlayed[$0] } } ?? false
        }
    }

    /// The places of the reads of one route.
    func places(ofReadsAmong indices: [Int]) -> [Int: Place] {
        guard !writes.value.isEmpty else { return [:] }
        let reads = indices.filter { interactions[$0].isRead }
        var found: [Int: Place] = [:]
        for series in Dictionary(grouping: reads, by: { identity(ofReadAt: $0) }).values {
            var withSameAnswer = [series[0]]
            for (earlier, later) in zip(series, series.dropFirst()) {
                let hasChanged = !interactions[earlier].hasSameAnswer(as: interactions[later])
                let causes =
                    hasChanged
                    ? writes(between: earlier, and: later).filter { concerns($0, readAt: later, after: earlier) } : []
                found[later] = Place(precedingWrites: causes.isEmpty ? found[earlier]?.precedingWrites ?? [] : causes)
                for read in withSameAnswer.dropFirst() where !causes.isEmpty {
                    found[read]?.repeated = (withSameAnswer[0], causes)
                }
                if hasChanged { withSameAnswer = [] }
                withSameAnswer.append(later)
            }
        }
        return found
    }

    /// It is equal for the reads with which one client asks for one thing. Its cookies and validators may change.
    private func identity(ofReadAt index: Int) -> [Bytes] {
        let request = interactions[index].request
        let headers = ExpectedHeader.all(of: request, selecting: [], flow: flow, rules: rules).filter { header in
            header.role == .same && header.field.part == .header && !header.isSignature && !header.name.hasPrefix("if-")
        }
        let values = headers.map { request.clock.masking(Placeholder.withoutClaims($0.value)) }
        return [MatchKey(request, rules: rules).bytes()] + values.sorted()
    }

    private func writes(between earlier: Int, and later: Int) -> [Int] {
        let all = writes.value
        let end = all.partitionPoint { $0 < later }
        return all[..<end].suffix(Self.mostWrites).filter { $0 > earlier }
    }

    private func concerns(_ writeIndex: Int, readAt later: Int, after earlier: Int) -> Bool {
        let write = interactions[writeIndex]
        let read = interactions[later]
        guard write.request.url.origin == read.request.url.origin else { return false }
        let written = Route(of: write.request).segments
        let asked = Route(of: read.request).segments
        let isOnSamePath =
            written == asked
            || !written.isEmpty && !asked.isEmpty && (written.starts(with: asked) || asked.starts(with: written))
        if isOnSamePath { return true }
        let ids = Self.ids(in: write.request, url: write.request.url)
        if Self.ids(in: read.request, url: read.request.url).contains(where: { own in
            ids.contains { Self.isSame($0, own) }
        }) {
            return true
        }
        // What a write made may also be new in the answer of a read with another path.
        guard let answer = write.response, let before = interactions[earlier].response, let after = read.response else {
            return false
        }
        return (ids + Self.ids(in: answer, url: write.request.url)).contains { id in
            id.value.count >= Words.shortestDistinctive
                && (before.body.bytes.find(id.value) == nil) != (after.body.bytes.find(id.value) == nil)
        }
    }

    private static func isSame(_ left: LinkableValue, _ right: LinkableValue) -> Bool {
        left.value == right.value && left.hasSameMeaning(as: right)
    }

    /// The numbers and generated values in a path, and the values under the name of an id.
    private static func ids(in message: some HTTPMessage, url: HTTPURL) -> [LinkableValue] {
        LinkableValue.all(in: message, url: url) { found in
            let field = found.place.field
            guard field.part != .header, field.part != .cookie, !Placeholder.occurs(in: found.value) else {
                return false
            }
            guard field.part == .path else { return field.name.map(LinkCriteria.isIDName) ?? false }
            return Words.kind(of: found.value) == .number || Words.hasRandomPart(found.value)
        }
    }
}
