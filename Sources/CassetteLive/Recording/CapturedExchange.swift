import CassetteCore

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
    /// The interactions, each with the times that its client read from the clock.
    func notingClockValues(under rules: Rules, secrets: SecretSet) -> [Interaction] {
        let flow = ValueFlow(map(\.interaction))
        return mapInParallel { exchange in
            var interaction = exchange.interaction
            guard interaction.request.containsText(where: Timestamp.mayOccur) else { return interaction }
            func clockValues(in request: HTTPRequest) -> [ClockValue] {
                let ignore = FieldSet(rules.ignoredInMatching, for: request)
                return request.clockValues(sentAt: exchange.time, ignore: ignore, flow: flow)
            }
            // Most times are constants, such as a version. Redaction can only take times away.
            guard !clockValues(in: interaction.request).isEmpty else { return interaction }
            interaction.request.setClock(to: clockValues(in: secrets.redact(interaction.request)))
            return interaction
        }
    }

    /// Notes in each stream which requests its events followed.
    /// - Parameter stored: The interactions as the file is to hold them, in the order of the exchanges.
    func markAwaitedRequests(in stored: inout [Interaction]) {
        guard contains(where: { !$0.precedingWrites.isEmpty }) else { return }
        var counts: [String: Int] = [:]
        var writes: [Int: AwaitedRequest] = [:]
        for (exchange, interaction) in zip(self, stored) where !interaction.request.hasSafeMethod {
            let name = interaction.route.description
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
