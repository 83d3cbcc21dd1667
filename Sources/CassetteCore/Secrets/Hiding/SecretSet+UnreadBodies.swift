extension SecretSet {
    /// A shorter run of letters and digits names no secret.
    private static let shortestWord: Int = 3

    /// Throws for a body that is not read by field only because it has too many values, unless it cannot hold a secret.
    /// In a smaller body of that format, secrets are found by their names and by rules, and users rely on that.
    func checkForUnreadText(in cassette: Cassette, for path: String, includingUnchanged: Bool) throws {
        for untyped in cassette.interactions where includingUnchanged || untyped.isModified {
            let interaction = rules.typed(untyped)
            try checkForUnreadText(in: interaction.request, of: interaction.request, for: path)
            if let response = interaction.response {
                try checkForUnreadText(in: response, of: interaction.request, for: path)
            }
        }
    }

    private func checkForUnreadText<Message: HTTPMessage>(
        in message: Message, of request: HTTPRequest, for path: String
    )
        throws
    {
        if case .json = message.body.storage { return }
        // Each value takes a byte at least, unless it is compressed.
        let bytes = message.body.bytes
        let mayBeCompressed = BodyCoding.mayApply(to: bytes, headers: message.headers) || message.headers.isGRPC
        guard bytes.count > Limits.fewestValues / 2 || mayBeCompressed else { return }
        let parsed = ParsedBody(of: message)
        guard parsed.problem == BodySource.Reading.tooManyValues else { return }

        let body = FieldPath(Message.side, .body)
        let fieldRules = SecretRules(rules, for: request)
        guard !fieldRules.keep.covers(body), !fieldRules.redact.covers(body) else { return }
        let hasRule = rules[.redact].contains { $0.field?.side == Message.side && $0.applies(to: request) }
        guard hasRule || Self.holdsWord(parsed.content) else { return }
        throw CassetteError(
            .couldNotRun,
            "\(path) was not written: the \(Message.side) of \(redact(request).title) has too many values for its size "
                + "to be searched for secrets. The rule 'redact \(body)' hides it, and 'keep \(body)' accepts it")
    }

    private static func holdsWord(_ content: Bytes) -> Bool {
        var length = 0
        for byte in content {
            length = byte.isAlphanumeric ? length + 1 : 0
            if length == shortestWord { return true }
        }
        return false
    }
}
