/// What a recording asks of a request's headers and cookies. Recordings that were sent with the same ones share it.
final class ExpectedHeaders: Sendable {
    /// All that it is made from, but for the cassette.
    struct Key: Hashable {
        private let headers: Headers
        private let clock: [Bytes: ClockDistance]
        private let hasContent: Bool
        private let selecting: Set<String>
        private let rules: [Rule]

        init(_ recorded: HTTPRequest, selecting: Set<String>, rules: Rules) {
            headers = recorded.headers
            clock = recorded.clock
            hasContent = !recorded.body.isEmpty || recorded.opensConversation
            self.selecting = selecting
            self.rules = rules.all.filter { $0.applies(to: recorded) }
        }
    }

    private let all: [ExpectedHeader]
    private let clock: [Bytes: ClockDistance]
    private let flow: ValueFlow
    private let ignore: FieldSet
    /// A client sends the same headers with most of its requests, so the last comparison is kept.
    private let last: Locked<(sent: Headers, check: RequestCheck)?> = Locked(nil)

    init(_ recorded: HTTPRequest, selecting: Set<String>, flow: ValueFlow, rules: Rules) {
        all = ExpectedHeader.all(of: recorded, selecting: selecting, flow: flow, rules: rules)
        clock = recorded.clock
        self.flow = flow
        ignore = FieldSet(rules[.ignore] + rules[.drop], for: recorded)
    }

    /// - Parameter restored: The request with recorded values in place of those that earlier requests have bound.
    func check(_ request: HTTPRequest, restored: HTTPRequest?, now: Int) -> RequestCheck {
        let dependsOnlyOnHeaders = restored == nil && clock.isEmpty && request.clock.isEmpty
        if dependsOnlyOnHeaders, let known = last.withLock({ $0 }), known.sent == request.headers {
            return known.check
        }
        let sent = SentHeaders(request)
        let sentRestored = restored.map(SentHeaders.init)
        var check = RequestCheck()
        for header in all { compare(header, in: sent, restored: sentRestored, now: now, into: &check) }
        if dependsOnlyOnHeaders { last.withLock { $0 = (request.headers, check) } }
        return check
    }

    private func compare(
        _ header: ExpectedHeader, in sent: SentHeaders, restored: SentHeaders?, now: Int,
        into check: inout RequestCheck
    ) {
        let live = sent.value(for: header)
        if case .excused(let excuse) = header.role {
            if live != header.value { check.excused.append((header.spelledField, excuse)) }
            return
        }
        if let live, let values = values(of: header, sentAs: live, by: sent.request, now: now) {
            check.values += values
            return
        }
        if let restored, let live = restored.value(for: header),
            values(of: header, sentAs: live, by: restored.request, now: now) != nil
        {
            return
        }
        let isFromAPI = !Placeholder.occurs(in: header.value) && flow.holdsValueFromAPI(header.value)
        let kind: Objection.Kind = isFromAPI ? .notReturned : .otherHeader
        check.objections.append(Objection(field: header.spelledField, kind: kind, recorded: header.value, live: live))
    }

    /// The values that a live header has in place of the recorded ones, or nil if it does not fit.
    private func values(of header: ExpectedHeader, sentAs live: Bytes, by request: HTTPRequest, now: Int)
        -> [SentValue]?
    {
        guard !live.isEmpty || header.value.isEmpty else { return nil }
        if header.role == .present { return [] }
        if header.role == .madeUp {
            let needsUUID = Words.kind(of: header.value) == .uuid && RequestHeaders.isMadeUp(header.name)
            if needsUUID, Words.kind(of: live) != .uuid { return nil }
            return [SentValue(kind: .madeUp, field: header.field, recorded: header.value, live: live)]
        }
        if Placeholder.occurs(in: header.value) { return secrets(in: header, sentAs: live) }
        let recordedParts = ignore.ranges(in: header.value, of: header.field).map(header.value.slice)
        let liveParts = ignore.ranges(in: live, of: header.field).map(live.slice)
        guard live == header.value || hasSameMeaning(header, live, of: request, now: now) else { return nil }
        return zip(recordedParts, liveParts).filter { Timestamp.whole($0.0) == nil }.map { recorded, live in
            SentValue(kind: .madeUp, field: header.field, recorded: recorded, live: live)
        }
    }

    private func hasSameMeaning(_ header: ExpectedHeader, _ live: Bytes, of request: HTTPRequest, now: Int) -> Bool {
        if let payload = Placeholder.unwrapping(header.value) {
            return live.base64Decoded.map { Payload.mismatches(of: payload, with: $0).isEmpty } ?? false
        }
        let times = ClockComparison(recorded: clock, incoming: request.clock, now: now)
        let meanings = [header.value, times.restoring(live, like: header.value)].map { value in
            Header.meaning(of: ignore.masking(value, of: header.field), named: header.name)
        }
        return meanings[0] == meanings[1]
    }

    private func secrets(in header: ExpectedHeader, sentAs sent: Bytes) -> [SentValue]? {
        var live = sent
        // A scheme is the same in any letter case.
        if let space = header.value.find(.space), space < live.count,
            header.value.slice(0..<space).allSatisfy(\.isWord),
            header.value.slice(0..<space).string.equalsIgnoringCase(live.slice(0..<space).string)
        {
            live = live.applying([Splice(0..<space, with: header.value.slice(0..<space))])
        }
        guard Placeholder.accepts(header.value, live) else { return nil }
        let found = SentValue.secrets(
            of: header.value, in: live, at: header.spelledField, isSignature: header.isSignature)
        let hasFurtherScheme = found.contains { value in
            value.live.find(.space).map { RequestHeaders.schemes.contains(value.live.slice(0..<$0).string) } ?? false
        }
        if hasFurtherScheme, header.name.hasSuffix("authorization") { return nil }
        return found.contains(where: \.live.isEmpty) ? nil : found
    }
}

/// The headers of a request, with its cookies read once.
private struct SentHeaders {
    let request: HTTPRequest
    private let cookies: [String: Bytes]

    init(_ request: HTTPRequest) {
        self.request = request
        cookies = Dictionary(uniqueKeysWithValues: request.cookies.map { ($0.name, $0.value) })
    }

    func value(for expected: ExpectedHeader) -> Bytes? {
        if expected.field.part == .cookie { return cookies[expected.name] }
        return request.headers.joined(expected.name).map { Bytes($0) }
    }
}
