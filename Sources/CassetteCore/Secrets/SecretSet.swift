/// The secrets of some interactions, and the placeholder of each. It never changes, so any thread may redact with it.
package struct SecretSet: Sendable {
    /// Ends the placeholder of a request value that was the base64 of a secret, or of something that held one.
    package static let base64Suffix: String = "_BASE64"

    package let rules: Rules
    /// The secrets in the order they were found. A secret's number is its index here.
    package let all: [Secret]
    let numbers: [Bytes: Int]
    /// It finds the secrets that are replaced wherever they stand.
    let scanner: ValueScanner
    let fieldBound: FieldBoundSecrets
    /// Whether some of them are hidden only on doubt or as personal data.
    let hasGuesses: Bool

    /// The interaction with every secret replaced. One that holds none keeps its text.
    package func redact(_ interaction: Interaction) -> Interaction {
        RedactionPass(self).redact(interaction)
    }

    package func redact(_ request: HTTPRequest) -> HTTPRequest {
        RedactionPass(self).redact(request)
    }

    /// The field with the secrets in its keys replaced.
    package func redact(_ field: FieldPath) -> FieldPath {
        var clean = field
        for case (let depth, .key(let key)) in field.steps.enumerated() { clean.steps[depth] = .key(redact(text: key)) }
        return clean
    }

    /// Any text, such as a message, with the secrets replaced.
    package func redact(text: String) -> String {
        RedactionPass(self).redact(text: text)
    }
}

extension SecretSet {
    /// Finds the secrets in interactions that are shown or written apart from an old file.
    /// - Parameter places: Recordings whose placeholders show further secrets.
    package init(in interactions: [Interaction], rules: Rules, named: NamedSecrets, places: PlaceholderPlaces? = nil) {
        let builder = SecretSetBuilder(rules: rules, named: named)
        if let places {
            for interaction in interactions { builder.learn(interaction, hiding: places) }
        } else {
            builder.learn(all: interactions)
        }
        self = builder.build(around: interactions)
    }

    /// Finds the secrets in requests that have no response.
    package init(in requests: [HTTPRequest], rules: Rules, named: NamedSecrets, places: PlaceholderPlaces? = nil) {
        let interactions = requests.map { Interaction(request: $0, response: nil) }
        self.init(in: interactions, rules: rules, named: named, places: places)
    }

    /// The secrets that stored interactions still hold, without those that would be hidden only on a guess.
    package init(provenIn interactions: [Interaction], rules: Rules) {
        let found = SecretSetBuilder(rules: rules)
        found.learn(all: interactions)
        let proven = SecretSetBuilder(rules: rules)
        for secret in found.secrets where secret.reason.isProof {
            proven.remember(secret.value, name: secret.spelledName, field: secret.field, reason: secret.reason)
        }
        self = proven.build()
    }

    /// Holds only the secrets that the user has named.
    package init(named: NamedSecrets) {
        self = SecretSetBuilder(rules: Rules(), named: named).build()
    }
}

/// The secrets that a search of the text would miss, or would find by chance. They are replaced field by field.
struct FieldBoundSecrets: Sendable {
    /// Whether there is any such secret.
    var needsFieldSearch: Bool = false
    /// Whether some secret could be a JSON number.
    var includesNumber: Bool = false
    /// Short secrets that are replaced in any field, but only where they are its whole value.
    var wholeValues: Set<Bytes> = []
    /// Values that are secret in a field whose own name does not say so.
    var byField: [FieldPath: Set<Bytes>] = [:]
    /// The values that are base64 with something to hide inside.
    var wrappedValues: Set<Bytes> = []
    /// Short passwords, by the fields of their responses that repeat them.
    var passwordEchoes: [FieldPath: Set<Bytes>] = [:]
}

extension SecretSet {
    /// A secret that is a short number or word also occurs by chance: inside a longer one, or as the name of a field.
    static func isCoincidence(_ range: Range<Int>, in text: Bytes) -> Bool {
        func byte(_ offset: Int) -> UInt8 { offset >= 0 && offset < text.count ? text[offset] : .space }
        guard range.count < Words.shortestKey else { return false }
        let value = text.slice(range)
        let before = range.lowerBound - 1
        let after = range.upperBound
        if value.allSatisfy(\.isDigit) {
            return byte(before).isDigit || byte(after).isDigit || byte(before) == .dot && byte(before - 1).isDigit
                || byte(after) == .dot && byte(after + 1).isDigit
        }
        return value.allSatisfy(\.isLowercase)
            && (byte(before).isLowercase || byte(after).isLowercase || text.hasPrefix("\":", at: after))
    }
}
