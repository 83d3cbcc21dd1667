extension SecretSet {
    /// The last check before a write. It throws if what is about to be written holds a known secret.
    ///
    /// It searches each body decoded, and also what redaction does not edit, such as rules and the names of headers.
    /// - Parameter old: The file as it is now. A secret that is in it already is `lint`'s to report.
    package func check(_ cassette: Cassette, for path: String, replacing old: Cassette? = nil) throws {
        try checkForUnreadText(in: cassette, for: path, includingUnchanged: old == nil)
        guard !scanner.isEmpty else { return }
        var leaks = self.leaks(in: cassette, includingUnchanged: old == nil)
        if !leaks.isEmpty, let old {
            let known = Set(self.leaks(in: old, includingUnchanged: true).map(\.secret))
            leaks.removeAll { known.contains($0.secret) }
        }
        guard let (secret, place) = leaks.first else { return }
        throw CassetteError(
            .couldNotRun,
            "\(path) was not written: the secret \(all[secret].name) could not be removed from \(redact(text: place).printable). If it is no secret, add a keep rule for \(all[secret].field.map { redact(text: $0.description) } ?? "its field")"
        )
    }

    private typealias Leak = (secret: Int, place: String)

    private func leaks(in cassette: Cassette, includingUnchanged: Bool) -> [Leak] {
        cassette.rules.all.flatMap { leaks(in: Bytes($0.description), at: "the rule \($0.kind.key) \($0)") }
            + cassette.interactions.inParallel { self.leaks(in: $0, includingUnchanged: includingUnchanged) }.joined()
    }

    private func leaks(in text: Bytes, at place: @autoclosure () -> String) -> [Leak] {
        var found: [Leak] = []
        _ = scanner.splices(in: text) { layer, hit in
            if !Self.isCoincidence(hit.range, in: layer) { found.append((hit.secret, place())) }
            return nil
        }
        return found
    }

    private func leaks(in interactions: ArraySlice<Interaction>, includingUnchanged: Bool) -> [Leak] {
        var found: [Leak] = []
        func search(_ text: Bytes, in place: @autoclosure () -> String) {
            found += leaks(in: text, at: place())
        }
        for index in interactions.indices where includingUnchanged || interactions[index].isModified {
            let interaction = rules.typed(interactions[index])
            func place(_ part: String) -> String { "\(part) of interaction \(index + 1), \(interaction.request.title)" }
            func searchAll<Message: HTTPMessage>(of message: Message) {
                let countBefore = found.count
                _ = message.containsText(acrossParts: true) { text in
                    search(text, in: place("the \(Message.side)"))
                    return false
                }
                if found.count > countBefore, !ContentKind(of: message, url: interaction.request.url).allowsGuesses {
                    found.replaceSubrange(
                        countBefore..., with: found[countBefore...].filter { !all[$0.secret].isGuess })
                }
                for header in message.headers.all {
                    search(Bytes(header.name), in: place("a header's name in the \(Message.side)"))
                }
                for joined in JoinedEvents.all(in: message) { search(joined.text, in: place(joined.field.description)) }
            }
            searchAll(of: interaction.request)
            if let response = interaction.response { searchAll(of: response) }
            let names = interaction.response?.body.chunks?.compactMap(\.awaited?.name) ?? []
            for text in [interaction.request.method, interaction.note ?? ""] + names {
                search(Bytes(text), in: place("the text"))
            }
        }
        return found
    }
}
