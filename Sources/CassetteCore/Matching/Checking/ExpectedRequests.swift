/// What each recording of a cassette asks of a request beyond its match key. Each part is worked out when a request
/// first needs it.
package final class ExpectedRequests: Sendable {
    /// What the recordings of one route show about each other.
    private struct Siblings {
        let selecting: [Int: Set<String>]
        let places: [Int: WriteOrder.Place]
    }

    private let matcher: RequestMatcher
    private let flow: ValueFlow
    private let writeOrder: WriteOrder
    private let known: Locked<[Int: (expected: ExpectedRequest, place: WriteOrder.Place)]> = Locked([:])
    private let sharedHeaders: Locked<[ExpectedHeaders.Key: ExpectedHeaders]> = Locked([:])
    private let siblingsByRoute: Locked<[Route: Siblings]> = Locked([:])

    package init(matcher: RequestMatcher, flow: ValueFlow) {
        self.matcher = matcher
        self.flow = flow
        writeOrder = WriteOrder(matcher.interactions, rules: matcher.rules)
    }

    /// What the recording at an index expects, and where it stands among the writes.
    package subscript(index: Int) -> (expected: ExpectedRequest, place: WriteOrder.Place) {
        if let found = known.withLock({ $0[index] }) { return found }
        let found = (
            expectation(at: index, rules: matcher.rules), siblings(of: index)?.places[index] ?? WriteOrder.Place()
        )
        known.withLock { $0[index] = found }
        return found
    }

    /// What the recording at an index would expect under other rules.
    package func expectation(at index: Int, rules: Rules) -> ExpectedRequest {
        let recording = matcher.interactions[index]
        let selecting = SelectingHeaders.namedByVary(in: recording).union(headersTellingApart(index))
        let request = recording.request.opening
        let headers = sharedHeaders.withLock { shared in
            let key = ExpectedHeaders.Key(request, selecting: selecting, rules: rules)
            if let known = shared[key] { return known }
            let made = ExpectedHeaders(request, selecting: selecting, flow: flow, rules: rules)
            shared[key] = made
            return made
        }
        return ExpectedRequest(request, headers: headers, selecting: selecting, flow: flow, rules: rules)
    }

    /// The headers by which alone another recording differs from the one at an index.
    package func headersTellingApart(_ index: Int) -> Set<String> {
        siblings(of: index)?.selecting[index] ?? []
    }

    private func siblings(of index: Int) -> Siblings? {
        let route = Route(of: matcher.interactions[index].request)
        if let found = siblingsByRoute.withLock({ $0[route] }) { return found }
        let indices = matcher.indices(onRouteOf: index)
        guard indices.count > 1 else { return nil }
        let found = Siblings(
            selecting: SelectingHeaders.tellingApart(indices, of: matcher.interactions, rules: matcher.rules),
            places: writeOrder.places(ofReadsAmong: indices, flow: flow))
        siblingsByRoute.withLock { $0[route] = found }
        return found
    }
}
