/// One live exchange of a recording run, with what is known about it beyond what the file stores.
struct CapturedExchange {
    var interaction: Interaction
    /// The request's place in the run. Responses may end in another order.
    let sequence: Int
    /// When the request was sent, in seconds since 1970.
    let time: Int
    /// It is nil unless the upstream failed. A client that gives up is no failure of the recording.
    let failure: RequestFailure?
    /// By the index of an event, the `sequence` of the unsafe request that came since the event before it.
    let precedingWrites: [Int: Int]
}

extension [CapturedExchange] {
    /// How far from the time of its request a value may be, and still be taken for the client's clock.
    private static let clockToleranceSeconds: Int = 300

    /// The `ignore` rules for values that the client read from its clock, and that the API had not handed out.
    func clockRules(under rules: Rules, flow: ValueFlow, secrets: SecretSet) -> [Rule] {
        var times: [(position: Int, field: FieldPath, text: Bytes, ranges: [Range<Int>])] = []
        var fixed: [(request: HTTPRequest, field: FieldPath, form: String)] = []
        for (position, exchange) in enumerated() where exchange.interaction.request.mayHoldTime {
            for term in MatchKey(secrets.redact(exchange.interaction.request), rules: rules).terms
            where term.text.count >= 10 {
                let ranges = Timestamp.all(in: term.text).filter {
                    $0.isNear(exchange.time, within: Self.clockToleranceSeconds)
                }.map(\.range)
                if ranges.isEmpty, let time = Timestamp.whole(term.text) {
                    fixed.append((exchange.interaction.request, term.field, time.formName))
                }
                guard !ranges.isEmpty else { continue }
                times.append((position, term.field, term.text, ranges))

            }
        }
        guard !times.isEmpty else { return [] }
        var proposal = RuleProposal()
        for (position, field, text, ranges) in times {
            let parts = ranges.filter { flow.origin(of: text.slice($0)) == .client }.map {
                GeneratedPart(kind: .time, range: $0)
            }
            guard !parts.isEmpty, let pattern = GeneratedPart.pattern(for: parts, in: text) else { continue }
            proposal.add(pattern, in: field, of: secrets.redact(self[position].interaction.request))
        }
        // A rule that also freed a fixed time of the same form would let any other time pass there.
        let forms = Set(
            times.flatMap { time in time.ranges.compactMap { Timestamp.whole(time.text.slice($0))?.formName } })
        return proposal.rules(among: map(\.interaction.request)).filter { rule in
            let freed = FieldSet([rule.field].compactMap { $0 })
            return !fixed.contains { forms.contains($0.form) && freed.covers($0.field) && rule.applies(to: $0.request) }
        }
    }

    /// Notes in each stream which requests its events followed.
    /// - Parameter stored: The interactions as the file is to hold them, in the order of the exchanges.
    func markAwaitedRequests(in stored: inout [Interaction]) {
        guard contains(where: { !$0.precedingWrites.isEmpty }) else { return }
        var counts: [String: Int] = [:]
        var writes: [Int: AwaitedRequest] = [:]
        for (exchange, interaction) in zip(self, stored) where !interaction.request.hasSafeMethod {
            let name = Route(withOperationOf: interaction.request).description
            counts[name, default: 0] += 1
            // A request that is answered by a stream of its own has no need of another stream.
            if interaction.response?.body.chunks == nil {
                writes[exchange.sequence] = AwaitedRequest(name: name, number: counts[name] ?? 1)
            }
        }
        for (position, exchange) in enumerated() {
            guard var chunks = stored[position].response?.body.chunks,
                chunks.count == exchange.interaction.response?.body.chunks?.count
            else { continue }
            for index in chunks.indices {
                chunks[index].awaited = exchange.precedingWrites[index].flatMap { writes[$0] }
            }
            if chunks != stored[position].response?.body.chunks {
                stored[position].response?.body = Body(chunks: chunks)
            }
        }
    }
}

extension HTTPRequest {
    /// Most requests have only a URL, which is quicker to search than to read into fields.
    fileprivate var mayHoldTime: Bool {
        !body.isEmpty || !Timestamp.all(in: url.target.percentDecoded(plusIsSpace: true)).isEmpty
    }
}

extension [CapturedExchange] {
    /// The exchanges with each message as one of its own.
    var splitIntoMessages: [CapturedExchange] {
        guard contains(where: \.interaction.isConversation) else { return self }
        return flatMap { exchange in
            exchange.interaction.splitIntoMessages.map { part in
                var copy = exchange
                copy.interaction = part
                return copy
            }
        }
    }
}
