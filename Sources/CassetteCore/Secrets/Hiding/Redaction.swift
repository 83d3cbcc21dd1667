/// Interactions with their secrets replaced, and what was hidden in them.
package struct Redaction: Sendable {
    /// One secret that was replaced in one field.
    package struct HiddenValue: Hashable, Sendable {
        /// The index of the interaction.
        package let interaction: Int
        /// It is the whole message for a secret that stood between the values, or in bytes of an unknown format.
        package let field: FieldPath
        /// The secret's number in `secrets`.
        package let secret: Int
    }

    package let secrets: SecretSet
    package private(set) var interactions: [Interaction] = []
    package private(set) var hidden: [HiddenValue] = []
    /// The secrets that were replaced in bytes of an unknown format.
    private var namesInUnknownBytes: Set<String> = []

    /// Finds the secrets in interactions that have no old file to agree with, and hides them.
    package init(of interactions: [Interaction], rules: Rules, named: NamedSecrets = NamedSecrets()) {
        self.init(of: interactions, hiding: SecretSet(in: interactions, rules: rules, named: named))
    }

    /// Hides the secrets, on all cores.
    package init(of originals: [Interaction], hiding secrets: SecretSet) {
        self.secrets = secrets
        let parts = originals.inParallel { part in
            let pass = RedactionPass(secrets)
            return (pass: pass, redacted: part.indices.map { pass.redact(part[$0], at: $0) })
        }
        for (pass, redacted) in parts {
            interactions += redacted
            hidden += pass.hidden
            namesInUnknownBytes.formUnion(pass.namesInUnknownBytes)
        }
        Self.addHashes(to: &interactions, hidden: hidden, secrets: secrets)
    }

    /// The names of the placeholders that were written, sorted.
    package var placeholders: [String] {
        Set(hidden.map(\.secret)).compactMap { secrets.all[$0].placeholder }.distinct(by: \.self).sorted()
    }

    /// The same names, each under the index of the first interaction that has it.
    package var placeholdersByFirstInteraction: [Int: [String]] {
        Dictionary(grouping: hidden.distinct(by: \.secret), by: \.interaction).mapValues { values in
            values.compactMap { secrets.all[$0.secret].placeholder }
        }
    }

    /// The fields that were hidden on doubt, and those that got a fake.
    package var guesses: [(fields: [FieldPath], arePersonal: Bool)] {
        let used = Set(hidden.map(\.secret)).sorted().map { secrets.all[$0] }.filter(\.isGuess)
        return [false, true].compactMap { arePersonal in
            let fields = used.filter { $0.isPersonal == arePersonal }.compactMap(\.field?.anyElement).distinct(
                by: \.self)
            return fields.isEmpty ? nil : (fields.map(secrets.redact), arePersonal)
        }
    }

    /// What the user should know about the redactions that were made.
    package var warnings: [SecretWarning] {
        namesInUnknownBytes.sorted().map(SecretWarning.replacedInUnknownBytes)
    }

    /// Returns the cassette to write, without the headers that rules drop. It throws if a secret is left in it.
    /// - Parameter path: What the error calls the file.
    package func cassette(rules: Rules, for path: String) throws -> Cassette {
        let cassette = Cassette(rules: rules, interactions: interactions.map { $0.droppingHeaders(by: secrets.rules) })
        try secrets.check(cassette, for: path)
        return cassette
    }
}
