/// Says why a client's message has no answer, and the next step.
struct MessageMissExplanation {
    let cassette: OpenCassette
    /// The conversation that the client has followed so far.
    let recording: Interaction
    /// The messages that the client has sent before.
    let earlier: [Message]
    let options: RunOptions

    private static let shownDifferences: Int = 10

    /// - Parameters:
    ///   - message: It is nil if the client stayed silent.
    ///   - reason: What is wrong, if it is not the message's content.
    func miss(for message: Message?, reason: String?) -> Miss {
        let opening = recording.request.opening
        let expected = recording.request.messages.dropFirst(earlier.count).first
        let builder = SecretSetBuilder(rules: cassette.matcher.rules, named: options.secrets)
        func interaction(_ message: Message) -> Interaction {
            Interaction(request: message.asRequest(in: opening), response: nil)
        }
        for each in earlier + [message, expected].compactMap(\.self) { builder.learn(interaction(each)) }
        if let message, let expected { builder.adopt(from: interaction(expected), for: interaction(message)) }
        let secrets = builder.build()
        func shown(_ message: Message) -> Message {
            Message(
                message.kind, secrets.redact(message.asRequest(in: opening)).body.bytes, closeCode: message.closeCode)
        }

        let title = "message \(earlier.count + 1) of \(secrets.redact(opening).title)"
        let recordAgain = options.advice.recordAgain(cassette.file.path)
        var lines = ["No recording answers \(title)", "  cassette: \(cassette.file.path.printable)"]
        var next = "if the client is right, \(recordAgain)"
        lines += message.map { ["  sent: " + Self.excerpt(of: shown($0))] } ?? []
        lines.append("  nearest: " + (expected.map { Self.excerpt(of: shown($0)) } ?? "the client sent no more"))
        if let message = message.map(shown), let expected = expected.map(shown) {
            let differences = MessageMatcher(opening, rules: cassette.matcher.rules).differences(
                from: expected, to: message)
            lines += differences.prefix(Self.shownDifferences).map {
                "    \($0.field): recorded \($0.old ?? "nothing"), asked \($0.new ?? "nothing")".printable
            }
            if !differences.isEmpty, message.kind == expected.kind {
                let request = message.asRequest(in: opening)
                var advice = MissAdvice(cassette: cassette, recording: interaction(expected), style: options.advice)
                advice.recordStep = recordAgain
                next = advice.text(for: request, shown: (expected.asRequest(in: opening), request))
            } else if differences.isEmpty, reason == nil {
                lines.append("    another connection has already played that recording")
            }
        }
        lines += reason.map { ["    " + $0.printable] } ?? []
        return Miss(title: title, description: (lines + ["  next: " + next]).joined(separator: "\n"))
    }

    private static func excerpt(of message: Message) -> String {
        message.kind == .text ? message.bytes.string.shortened(to: 200).printable : message.noun
    }
}
