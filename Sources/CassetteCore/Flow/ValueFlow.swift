/// The one account of a cassette's values: who had each first, and which requests send it later.
///
/// Replay, learning, redaction, refresh and recording again all ask here, and no other layer can make a part of the
/// analysis. Each part runs when it is first needed, so that a large cassette still opens at once.
package final class ValueFlow: Sendable {
    package let interactions: [Interaction]
    /// The hidden values by the names of their placeholders. Finding those parses no body.
    private let hidden: Lazy<[String: ValueTrace]>
    private let sent: Lazy<SentValues>
    private let given: Lazy<GivenValues>
    private let headerValues: Lazy<HeaderValues>
    /// The days on which the responses were made, counted from 1970.
    private let days: Lazy<Set<Int>>
    let records: Lazy<RecordUses>
    let unfollowed: Lazy<UnfollowedTokens>
    let recordedWrites: Lazy<RecordedWrites>
    /// For each token, the indices of the interactions that have it.
    let tokenHolders: Lazy<[Bytes: [Int]]>

    private static let secondsInDay: Int = 86_400

    /// - Parameter countsRequest: Says by its index whether what a request sends is taken into account.
    package init(_ interactions: [Interaction], countsRequest: @escaping @Sendable (Int) -> Bool = { _ in true }) {
        let sent = Lazy { SentValues(interactions, countsRequest: countsRequest) }
        self.interactions = interactions
        self.sent = sent
        given = Lazy { GivenValues(interactions, sent: sent.value) }
        headerValues = Lazy { HeaderValues(interactions) }
        days = Lazy {
            Set(
                interactions.compactMap { $0.response?.headers["Date"].flatMap(HTTPDate.parse) }.map {
                    $0 / Self.secondsInDay
                })
        }
        hidden = Lazy { Self.tracePlaceholders(in: interactions) }
        let records = Lazy { RecordUses(interactions) }
        self.records = records
        unfollowed = Lazy { UnfollowedTokens(interactions, records: records.value) }
        recordedWrites = Lazy { RecordedWrites(interactions) }
        tokenHolders = Lazy { Self.findTokenHolders(in: interactions) }
    }

    // MARK: Who had a value first

    /// The origin of a value that some request sends, or of a generated part of one.
    package func origin(of value: Bytes) -> ValueTrace.Origin {
        let traces = given.value.traces
        if let origin = traces[value]?.origin, origin != .client { return origin }
        return traces[Words.comparable(value)]?.origin ?? .client
    }

    /// Whether the API handed out the text, or a generated part of it. Another value there is a fault of the client.
    package func holdsValueFromAPI(_ text: Bytes) -> Bool {
        var candidates = SentValues.generatedParts(of: text)
        if LinkCriteria.isDistinctive(text) { candidates.append(text) }
        return candidates.contains { candidate in
            if case .api = origin(of: candidate) { return true }
            return false
        }
    }

    /// The origin of the value that some recorded request has in a header.
    package func origin(ofHeader name: String, value: String) -> HeaderOrigin {
        var origin = HeaderOrigin.fixed
        if RequestHeaders.isMadeUp(name) {
            origin = .madeUp
        } else if HeaderValues.mayBeRandom(value), !name.equalsIgnoringCase("Cookie") {
            origin = headerValues.value.origin(of: Header(name, value))
        }
        if origin == .fixed || holdsValueFromAPI(Bytes(value)) { return .fixed }
        return origin
    }

    /// Whether a time is within a day of some response's `Date`, or no response has one.
    func mayBeTimeOfRecording(_ time: Timestamp) -> Bool {
        let day = time.seconds / Self.secondsInDay
        return days.value.isEmpty || (day - 1...day + 1).contains(where: days.value.contains)
    }

    /// Returns nil for a placeholder that the cassette does not have.
    package func trace(ofPlaceholder name: String) -> ValueTrace? { hidden.value[name] }

    /// Of the placeholders in a response, those that the client had not sent by then and sends later.
    ///
    /// One that it had sent, such as an API key, is its own. The response only echoes it.
    package func handedOut(among names: Set<String>, at step: FlowStep) -> Set<String> {
        names.filter { name in
            guard let trace = trace(ofPlaceholder: name), let firstSent = trace.firstSent else { return false }
            return trace.origin != .client && step < firstSent
        }
    }

    // MARK: Who sends it later

    /// The ids, cursors and tokens of a response that a later request sends back.
    package func issued(at index: Int) -> [LinkableValue] { given.value.issued[index] ?? [] }

    /// The values of a conversation's server that its own client sends back.
    func returned(at index: Int) -> [LinkableValue] { given.value.returned[index] ?? [] }

    /// The places in the response bodies of a route from which some later request has taken a value.
    func issuingPlaces(on route: Route) -> Set<LinkableValue.Place> { given.value.bodyPlaces[route] ?? [] }

    /// Whether a later request has the value as its URL, in a field, or as a generated part of one.
    package func isSent(_ value: Bytes, after index: Int) -> Bool {
        sent.value.traces[Placeholder.withoutClaims(value)]?.isSent(after: index) ?? false
    }

    package func wasSent(_ value: Bytes, before index: Int) -> Bool {
        sent.value.traces[value]?.wasSent(before: .request(index)) ?? false
    }

    /// Whether any request uses the value in a way that could identify something.
    package func isUsed(_ value: Bytes) -> Bool { sent.value.traces[value]?.uses.isEmpty == false }

    private static func tracePlaceholders(in interactions: [Interaction]) -> [String: ValueTrace] {
        var traces: [String: ValueTrace] = [:]
        for (index, interaction) in interactions.enumerated() {
            for (step, request) in interaction.sentParts(at: index) {
                for name in request.placeholderNames {
                    traces[name, default: ValueTrace()].noteSent(at: step, idKinds: [])
                }
            }
            for (step, response) in interaction.givenParts(at: index) {
                for name in response.placeholderNames { traces[name, default: ValueTrace()].noteGiven(at: step) }
            }
        }
        return traces
    }
}

extension Interaction {
    /// The request, and each message of the client's as a request of its own.
    func sentParts(at index: Int) -> [(step: FlowStep, request: HTTPRequest)] {
        guard !request.messages.isEmpty else { return [(.request(index), request)] }
        let messages = request.messages.enumerated().map { position, message in
            (step: FlowStep.clientMessage(position, of: index), request: message.asRequest(in: request))
        }
        return [(.request(index), request.opening)] + messages
    }

    /// The response, and each message of the server's as a response of its own.
    fileprivate func givenParts(at index: Int) -> [(step: FlowStep, response: HTTPResponse)] {
        guard let response else { return [] }
        let messages = response.messages.map { message in
            (step: FlowStep.response(index, afterMessages: message.turn), response: message.asResponse(in: response))
        }
        return [(.response(index), response.withoutMessages)] + messages
    }
}
