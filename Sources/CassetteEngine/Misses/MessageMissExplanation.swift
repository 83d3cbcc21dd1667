import CassetteCore

/// Says why a client's message has no answer, and the next step.
struct MessageMissExplanation {
    let cassette: OpenCassette
    /// The conversation that the client has followed so far.
    let recording: Interaction
    /// The messages that the client has sent before.
    let earlier: [Message]
    let options: RunOptions

    private static let excerptLength: Int = 200

    /// - Parameters:
    ///   - message: It is nil if the client stayed silent.
    ///   - reason: What is wrong, if it is not the message's content.
    func miss(for message: Message?, reason: String?) -> Miss {
        let opening = recording.request.opening
        let expected = recording.request.messages.dropFirst(earlier.count).first
        let nearest = expected.map { Interaction(request: $0.asRequest(in: opening), response: nil) }
        let shown = NearMiss(
            message?.asRequest(in: opening), nearest: nearest, after: earlier.map { $0.asRequest(in: opening) },
            rules: cassette.matcher.rules, named: options.secrets)
        let shownMessage = Self.message(message, withBodyOf: shown.incoming)
        let shownExpected = Self.message(expected, withBodyOf: shown.recorded)

        let title = "message \(earlier.count + 1) of \(shown.secrets.redact(opening).title)"
        let recordAgain = options.advice.recordAgain(cassette.file.path)
        var lines = ["No recording answers \(title)", "  cassette: \(cassette.file.path.printable)"]
        var next = "if the client is right, \(recordAgain)"
        if let shownMessage { lines.append("  sent: " + Self.excerpt(of: shownMessage)) }
        lines.append("  nearest: " + (shownExpected.map(Self.excerpt) ?? "the client sent no more"))
        if let shownMessage, let shownExpected, let nearest {
            let matcher = MessageMatcher(opening, rules: cassette.matcher.rules)
            let differences = matcher.differences(from: shownExpected, to: shownMessage)
            lines += NearMiss.lines(for: differences)
            if !differences.isEmpty, shownMessage.kind == shownExpected.kind {
                let request = shownMessage.asRequest(in: opening)
                var advice = MissAdvice(cassette: cassette, recording: nearest, style: options.advice)
                advice.recordStep = recordAgain
                next = advice.text(for: request, shown: (shownExpected.asRequest(in: opening), request))
            } else if differences.isEmpty, reason == nil {
                lines.append("    another connection has already played that recording")
            }
        }
        lines += reason.map { ["    " + $0.printable] } ?? []
        return Miss(title: title, description: (lines + ["  next: " + next]).joined(separator: "\n"))
    }

    private static func message(_ message: Message?, withBodyOf request: HTTPRequest?) -> Message? {
        guard let message, let request else { return nil }
        return Message(message.kind, request.body.bytes, closeCode: message.closeCode)
    }

    private static func excerpt(of message: Message) -> String {
        message.kind == .text ? message.bytes.string.shortened(to: excerptLength).printable : message.noun
    }
}
