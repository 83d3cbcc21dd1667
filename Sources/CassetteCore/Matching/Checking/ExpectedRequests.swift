/// What each recording of a cassette asks of a request beyond its match key. Each part is worked out when a request
/// first needs it.
package final class ExpectedRequests: Sendable {
    /// What the recordings of one route show about each other.
    private struct Siblings {
        let selecting: [Int: Set<String>]
        let places: [Int: WriteOrder.Place]
    }

    /// What the recordings that were sent with the same headers have in common.
    private struct Shared {
        let headers: ExpectedHeaders
        /// It serves all of them that have nothing else to check.
        let request: ExpectedRequest?
    }

    private let matcher: RequestMatcher
    private let flow: ValueFlow
    private let writeOrder: WriteOrder
    private let known: Locked<[Int: (expected: ExpectedRequest, place: WriteOrder.Place)]> = Locked([:])
    private let shared: Locked<[ExpectedHeaders.Key: Shared]> = Locked([:])
    private let siblingsByRoute: Locked<[Route: Siblings]> = Locked([:])

    package init(matcher: RequestMatcher, flow: ValueFlow) {
        self.matcher = matcher
        self.flow = flow
        writeOrder = WriteOrder(flow, rules: matcher.rules)
    }

    /// What the recording at an index expects, and where it stands among the writes.
    package subscript(index: Int) -> (expected: ExpectedRequest, place: WriteOrder.Place) {
        if let found = known.withLock({ $0[index] }) { return found }
        let siblings = siblings(of: index)
        let expected = expectation(at: index, rules: matcher.rules, tellingApart: siblings?.selecting[index])
        let found = (expected, siblings?.places[index] ?? WriteOrder.Place())
        known.withLock { $0[index] = found }
        return found
    }

    /// What the recording at an index would expect under other rules.
    package func expectation(at index: Int, rules: Rules) -> ExpectedRequest {
        expectation(at: index, rules: rules, tellingApart: headersTellingApart(index))
    }

    /// The headers by which alone another recording differs from the one at an index.
    package func headersTellingApart(_ index: Int) -> Set<String> {
        siblings(of: index)?.selecting[index] ?? []
    }

    private func expectation(at index: Int, rules: Rules, tellingApart: Set<String>?) -> ExpectedRequest {
        let recording = matcher.interactions[index]
        var selecting = SelectingHeaders.namedByVary(in: recording)
        if let tellingApart { selecting.formUnion(tellingApart) }
        let request = recording.request.opening
        let key = ExpectedHeaders.Key(request, selecting: selecting, rules: rules)
        let hasOnlyHeaders = ExpectedRequest.hasOnlyHeaders(request)
        let known = shared.withLock { $0[key] }
        if hasOnlyHeaders, let whole = known?.request { return whole }

        let headers = known?.headers ?? ExpectedHeaders(request, selecting: selecting, flow: flow, rules: rules)
        let made = ExpectedRequest(request, headers: headers, selecting: selecting, flow: flow, rules: rules)
        let whole = hasOnlyHeaders && made.dependsOnlyOnHeaders ? made : known?.request
        shared.withLock { $0[key] = Shared(headers: headers, request: whole) }
        return made
    }

    private func siblings(of index: Int) -> Siblings? {
        let route = Route(of: matcher.interactions[index].request)
        if let found = siblingsByRoute.withLock({ $0[route] }) { return found }
        let indices = matcher.indices(onRouteOf: index)
        guard indices.count > 1 else { return nil }
        let found = Siblings(
            selecting: SelectingHeaders.tellingApart(indices, of: matcher.interactions, rules: matcher.rules),
            places: writeOrder.places(ofReadsAmong: indices))
        siblingsByRoute.withLock { $0[route] = found }
        return found
    }
}
