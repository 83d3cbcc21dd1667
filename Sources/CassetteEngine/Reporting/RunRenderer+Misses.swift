import CassetteCore

/// Words a miss. That is done when it happens, because the text is also the client's answer.
extension RunRenderer {
    /// A message is shown up to this many characters.
    private static let excerptLength: Int = 200

    func miss(for account: MissAccount) -> Miss {
        var title = account.request.title
        var lines = account.cassettePaths.map { "  cassette: " + $0 }
        switch account.subject {
        case .request(let nearest?):
            lines.append("  nearest: " + nearest.title)
        case .request(nil):
            lines = lines.map { $0 + " (it has no interactions)" }
        case .message(let number, let sent, let nearest):
            title = "message \(number) of \(title)"
            if let sent { lines.append("  sent: " + Self.excerpt(of: sent)) }
            lines.append("  nearest: " + (nearest.map(Self.excerpt) ?? "the client sent no more"))
        }
        lines += account.findings.map { "    " + Self.words(for: $0) }
        lines.append("  next: " + words(for: account.nextStep))
        return Self.miss(of: title, lines: lines)
    }

    /// - Parameter request: It is redacted.
    static func unexplainedMiss(of request: HTTPRequest) -> Miss {
        miss(of: request.title, lines: ["  Only the first \(RunReport.listLimit) misses are explained."])
    }

    /// - Parameter request: It is redacted.
    static func missAfterEnd(of request: HTTPRequest) -> Miss {
        Miss(title: request.title, description: "The run has ended, so nothing answers \(request.title)")
    }

    private static func miss(of title: String, lines: [String]) -> Miss {
        let all = ["No recording answers \(title)"] + lines
        return Miss(title: title, description: all.map(\.printable).joined(separator: "\n"))
    }

    private static func excerpt(of message: Message) -> String {
        message.kind == .text ? message.bytes.string.shortened(to: excerptLength) : message.noun
    }

    private static func words(for finding: MissAccount.Finding) -> String {
        switch finding {
        case .difference(let difference), .objection(.otherHeader, _, let difference?):
            "\(difference.field): recorded \(difference.old ?? "nothing"), asked \(difference.new ?? "nothing")"
        case .objection(let kind, _, let difference?):
            "\(words(for: .difference(difference))); \(words(for: kind))"
        case .objection(let kind, let field, nil):
            field.part == .all ? words(for: kind) : "\(field): \(words(for: kind))"
        case .clock(let field, let distances):
            "\(field) is read from the clock, and must be: \(distances.map(\.description).joined(separator: ", "))"
        case .more(let count):
            "and \(grouped(count)) more"
        case .unshown(let count):
            "request.body: \(counted(count, "other value is", plural: "other values are")) not shown, "
                + "since the recorded secret is not in its field"
        case .playedByOtherConnection:
            "another connection has already played that recording"
        case .silence(let seconds):
            "the client did not send it within \(seconds) s"
        case .clientLeft:
            "the client left without sending it"
        }
    }

    /// What is wrong, in words that follow the field. They hold none of the request's values.
    private static func words(for objection: Objection.Kind) -> String {
        switch objection {
        case .otherHeader: "it must mean what it did"
        case .addedHeader: "the recordings show that it chooses the answer"
        case .notReturned: "it must carry the value that an earlier response handed out"
        case .tokenMissing(let name): "it must carry \(Placeholder.text(name)), which an earlier response handed out"
        case .tokenAltered(let name): "it has other text around \(Placeholder.text(name)) than the recording has"
        case .wrongLabel(let fault): fault
        case .otherClaim: "the signed payload has another value here"
        case .emptySecret: "it needs a value; any will do"
        case .otherVerifier: "it does not belong to a code_challenge that the client has sent"
        case .otherSubscription: "its id is not that of the subscription that the recorded client ended here"
        case .notRepeated(let field):
            "the recording has the value that \(field) had before, and the client sent another"
        case .repeated(isSecret: true):
            "the recording has two different secrets here, and the client sent one for both; "
                + "if two users share a dummy key, give them two"
        case .repeated: "the recording has a new value here, and the client sent an earlier one again"
        case .replaced: "it has the recorded value, for which an earlier request has sent a new one"
        case .beforeWrite(let title): "its next answer was recorded after \(title), which the client has not sent"
        }
    }

    private func words(for step: NextStep) -> String {
        switch step {
        case .stubOrUseCassette:
            return "add a stub for it, or use a cassette"
        case .record(let recording):
            return "record it: \(words(for: recording))"
        case .recordIfClientIsRight(let recording):
            return "if the client is right, \(words(for: recording))"
        case .checkPort(let port, let recording):
            return "it was recorded for the service on port \(port), and this port is another one's. "
                + "If that is right, \(words(for: recording))"
        case .allowRepeats(let recorded, let asked, let recording):
            let rule = advice.rules([try? Rule(.repeat, parsing: "always")].compactMap(\.self))
            return "recorded \(recorded), asked \(asked). If that is right, \(words(for: recording)), or add \(rule)"
        case .makeConditional(let recording?):
            return "the recorded 304 answers only a conditional request. To record this one, \(words(for: recording))"
        case .makeConditional(nil):
            return "the recorded 304 answers only a conditional request. Use a stub for it"
        case .nameTarget(let base):
            return "if the base URL stands for a path, add --target \(base.printable.shellQuoted)"
        case .returnIssuedValue(let recording):
            return "an earlier response handed out the recorded value, so look for a fault in the client. "
                + "If there is none, \(words(for: recording))"
        case .learn(let recording):
            return "if the client makes these values up, \(advice.learn). Otherwise \(words(for: recording))"
        case .addRules(let rules, let condition, let recording):
            let clause = Self.words(for: condition, ofRuleCount: rules.count)
            return "if \(clause), add \(advice.rules(rules)). Otherwise \(words(for: recording))"
        case .excuseHeaders(let rules, let lacksCredential, let recording):
            let start = lacksCredential ? "\(words(for: .sendCredential)). If" : "if"
            let subject = rules.count == 1 ? "that does" : "those do"
            return "\(start) \(subject) not choose the answer, add \(advice.rules(rules)), or \(advice.learn). "
                + "Otherwise mend the client, or \(words(for: recording))"
        case .sendWrite:
            return "look for the reason why the client does not send that write, or stub it"
        case .sendCredential:
            return "send a credential; any value will do"
        case .sendTwoKeys:
            return "give each user a key of its own; any value will do"
        case .mendClient:
            return "the live API would refuse this request, so look for a fault in the client"
        }
    }

    private func words(for recording: NextStep.Recording) -> String {
        switch recording {
        case .missing(let path): advice.recordMissing(into: path)
        case .again(let path): advice.recordAgain(path)
        }
    }

    private static func words(for condition: NextStep.Condition, ofRuleCount count: Int) -> String {
        switch condition {
        case .orderIsFree: "the order does not matter"
        case .sameAPI: "that is the same API"
        case .fieldsChange: count == 1 ? "that field changes on every run" : "those fields change on every run"
        }
    }
}
