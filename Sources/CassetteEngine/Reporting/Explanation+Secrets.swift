import CassetteCore

extension Explanation {
    /// Explains what a redaction has hidden, and what it has left for a reason.
    package static func all(for redaction: Redaction) -> [Explanation] {
        let hiddenValues = Dictionary(grouping: redaction.hidden, by: \.interaction)
        var found: [Explanation] = []
        for (index, interaction) in redaction.interactions.enumerated() {
            for hidden in hiddenValues[index, default: []] {
                found.append(explanation(of: hidden, in: interaction.request, secrets: redaction.secrets))
            }
            for (field, excuse) in SecretExcuse.all(in: interaction, rules: redaction.secrets.rules) {
                found.append(Explanation(field, of: interaction.request, reason: .notHidden(excuse)))
            }
        }
        return found
    }

    /// Explains the placeholders that a recording has.
    package static func all(forPlaceholdersIn untyped: Interaction, rules: Rules) -> [Explanation] {
        let recording = rules.typed(untyped)
        var found: [Explanation] = []
        func add(_ leaf: FieldValue) {
            guard !leaf.holdsDocument, let name = Placeholder.all(in: leaf.value).first?.name else { return }
            found.append(Explanation(leaf.field, of: recording.request, reason: .hiddenInRecording, placeholder: name))
        }
        recording.request.forEachFieldValue(withLiterals: false, add)
        recording.response?.forEachFieldValue(withLiterals: false, add)
        return found
    }

    private static func explanation(of hidden: Redaction.HiddenValue, in request: HTTPRequest, secrets: SecretSet)
        -> Explanation
    {
        let secret = secrets.all[hidden.secret]
        let field = secrets.redact(hidden.field.anyElement)
        var origin = secret.field.map { secrets.redact($0.anyElement) }
        if origin?.folded == field.folded { origin = nil }
        let reason = Reason.hidden(secret.reason, firstFoundIn: origin)
        return Explanation(field, of: request, reason: reason, placeholder: secret.placeholder)
    }
}
