import CassetteCore

extension MissAccount {
    /// Says why a client's message has no answer.
    /// - Parameters:
    ///   - message: It is nil if the client sent none.
    ///   - earlier: The messages that the client has sent before.
    ///   - sentOpening: The request as the client sent it. A message may repeat its secrets.
    ///   - recording: The conversation that the client has followed so far.
    init(
        of message: Message?, objections: [Objection] = [], after earlier: [Message],
        openedBy sentOpening: HTTPRequest? = nil, in recording: Interaction,
        of cassette: OpenCassette
    ) {
        let opening = recording.request.opening
        let rules = cassette.matcher.rules
        let expected = recording.request.messages.dropFirst(earlier.count).first
        let nearest = expected.map { Interaction(request: $0.asRequest(in: opening), response: nil) }
        let shown = NearMiss(
            message?.asRequest(in: opening), nearest: nearest,
            after: [sentOpening ?? opening] + earlier.map { $0.asRequest(in: opening) },
            rules: rules, named: cassette.options.secrets, unredacted: cassette.unredactedSecrets.value)
        let shownMessage = message?.with(bodyOf: shown.incoming)
        let shownExpected = expected?.with(bodyOf: shown.recorded)
        let recordAgain = NextStep.Recording.again(path: cassette.file.path)
        self.init(
            request: shown.secrets.redact(opening),
            subject: .message(
                number: earlier.count + 1, sent: shown.hasMisplacedSecret ? nil : shownMessage, nearest: shownExpected),
            cassettePaths: [cassette.file.path], nextStep: .recordIfClientIsRight(recordAgain))

        guard let shownMessage, let shownExpected, let nearest else { return }
        let differences = MessageMatcher(opening, rules: rules).differences(from: shownExpected, to: shownMessage)
        if shownMessage.kind != shownExpected.kind {
            findings = differences.map(Finding.difference)
        } else if differences.isEmpty, objections.isEmpty {
            findings = [.playedByOtherConnection]
        } else {
            let advice = MissAdvice(cassette: cassette, recording: nearest, isForMessage: true)
            shown.explain(differences, and: objections, with: advice, in: &self)
        }
    }
}

extension Message {
    fileprivate func with(bodyOf request: HTTPRequest?) -> Message? {
        guard let request else { return nil }
        return Message(kind, request.body.bytes, closeCode: closeCode)
    }
}
