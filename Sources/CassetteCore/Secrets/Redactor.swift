/// Knows the secrets of one cassette and what stands for each.
///
/// It works in steps: `learn` from every interaction, `adopt` the placeholders of an old file, `number` the rest,
/// and then `redact`. Learning comes first so that a value is also replaced in interactions before the one that
/// showed it to be secret.
package final class Redactor {
    package struct Secret: Sendable {
        /// The secret itself. Of a JWT, only the signature is secret.
        package let value: Bytes
        /// The name comes from the field or the pattern that first revealed the secret.
        package let name: String
        /// The field where it was first found. It is nil for a secret that the user named, or that was in a note.
        package let field: FieldPath?
        /// Whether it is the signature of a JWT.
        let isSignature: Bool
        /// Its name in the file, once it has one.
        package fileprivate(set) var placeholder: String?
    }

    package private(set) var secrets: [Secret] = []
    let rules: Rules
    let finder: SecretFinder
    private(set) var numbers: [Bytes: Int] = [:]
    private(set) var scanner: ValueScanner = ValueScanner()
    /// Whether some secret can be replaced only where it stands, because the scanner would not find it.
    var needsFieldSearch: Bool = false
    /// The values that the scanner looks for, in the order they were added.
    private(set) var replacedEverywhere: [Bytes] = []
    /// Whether one of them could be a JSON number.
    private(set) var searchesForNumber: Bool = false
    private var doubtful: Set<Int> = []
    /// What stands in fields under a `keep` rule. An old file's placeholder does not make it secret.
    var keptValues: Set<Bytes> = []
    /// Short secrets that are replaced in any field, but only where they are its whole value.
    var wholeValueSecrets: Set<Bytes> = []
    /// Values that are secret in a field whose own name does not say so.
    var localSecrets: [FieldPath: Set<Bytes>] = [:]
    /// Short passwords, by the fields of their responses that repeat them.
    var passwordEchoes: [FieldPath: Set<Bytes>] = [:]
    /// The shapes of the secrets in the response that is being redacted.
    var newShapes: [String: SecretShape] = [:]
    /// The values in unknown binary formats that have not yet been searched for secrets.
    var unknownBytes: [Bytes] = []
    private var numberedCount: Int = 0
    private var takenNames: Set<String> = []
    private var nextSuffix: [String: Int] = [:]
    /// The secrets that `redact` has replaced in bytes of an unknown format, by their placeholders.
    var namesInUnknownBytes: Set<String> = []
    /// The placeholders that `redact` has written.
    package internal(set) var usedNames: Set<String> = []

    package init(rules: Rules, named: NamedSecrets = NamedSecrets()) {
        self.rules = rules
        finder = SecretFinder(rules: rules)
        for (name, value) in named.values.sorted(by: { $0.key < $1.key }) {
            guard let number = remember(value, name: name, field: nil), secrets[number].placeholder == nil else {
                continue
            }
            give(name, to: number)
            if value.count < Words.shortestDistinctive || SecretNames.isCommonWord(value) {
                wholeValueSecrets.insert(value)
            }
        }
    }

    /// A redactor for another thread. It has only what `redact` needs.
    init(copying other: Redactor) {
        rules = other.rules
        finder = SecretFinder(rules: rules)
        secrets = other.secrets
        numbers = other.numbers
        scanner = other.scanner
        needsFieldSearch = other.needsFieldSearch
        searchesForNumber = other.searchesForNumber
        wholeValueSecrets = other.wholeValueSecrets
        localSecrets = other.localSecrets
        passwordEchoes = other.passwordEchoes
    }

    /// Runs all the steps in one call, for interactions that have no old file to agree with.
    package func learnAndRedact(_ interactions: [Interaction]) -> [Interaction] {
        learn(all: interactions)
        number(around: interactions)
        return redact(all: interactions)
    }

    /// Names every secret that has no placeholder yet, in the order they were found.
    /// - Parameter others: The interactions that will be in the same file. A placeholder that one of their responses
    ///   issues is not used again. One that starts in their requests, such as an API key, is shared.
    package func number(around others: [Interaction] = []) {
        guard numberedCount < secrets.count else { return }
        var issued: Set<String> = []
        var sentFirst: Set<String> = []
        for other in others {
            sentFirst.formUnion(other.request.placeholderNames.subtracting(issued))
            issued.formUnion(other.response?.placeholderNames.subtracting(sentFirst) ?? [])
        }
        let fixedLength = secretsInUnknownBytes()
        for number in numberedCount..<secrets.count where secrets[number].placeholder == nil {
            let base = secrets[number].name
            // The placeholder has the secret's length everywhere, so that a client finds it in the bytes and sends it on.
            let length = fixedLength.contains(number) ? secrets[number].value.count : nil
            let isFromRequest = secrets[number].field?.side == .request
            var name = Placeholder.name(base, suffix: "", length: length)
            while takenNames.contains(name) || issued.contains(name) || !isFromRequest && sentFirst.contains(name) {
                nextSuffix[base, default: 1] += 1
                name = Placeholder.name(base, suffix: "_\(nextSuffix[base, default: 1])", length: length)
            }
            give(name, to: number)
        }
        numberedCount = secrets.count
    }

    private func secretsInUnknownBytes() -> Set<Int> {
        var found: Set<Int> = []
        for bytes in unknownBytes where numbers[bytes] == nil {
            _ = scanner.splices(in: bytes, depth: 0) { _, hit in
                found.insert(hit.secret)
                return nil
            }
        }
        unknownBytes = []
        return found
    }

    /// - Parameter isDoubtful: Whether it is replaced only where it stands, until another place shows it to be secret.
    @discardableResult
    func remember(_ whole: Bytes, name: String, field: FieldPath?, isDoubtful: Bool = false) -> Int? {
        guard !whole.isEmpty, Placeholder.whole(whole) == nil else { return nil }
        let found = SecretPatterns.signature(ofJWT: whole) ?? whole
        if let number = numbers[found] {
            if !isDoubtful, doubtful.remove(number) != nil { replaceEverywhere(number) }
            return number
        }
        // The value is copied, so that a secret does not keep the whole body that it was found in alive.
        let value = Bytes([UInt8](found))
        let number = secrets.count
        numbers[value] = number
        secrets.append(
            Secret(
                value: value, name: Words.placeholderName(name), field: field,
                isSignature: found.count < whole.count, placeholder: nil))
        if isDoubtful {
            doubtful.insert(number)
            needsFieldSearch = true
        } else {
            replaceEverywhere(number)
        }
        return number
    }

    /// Makes a value secret in its field, and everywhere else too unless it is doubtful or short.
    @discardableResult
    func remember(local value: Bytes, name: String, field: FieldPath, isDoubtful: Bool) -> Int? {
        guard let number = remember(value, name: name, field: field, isDoubtful: isDoubtful) else { return nil }
        localSecrets[field.folded, default: []].insert(value)
        if value.allSatisfy(\.isDigit) { searchesForNumber = true }
        needsFieldSearch = true
        return number
    }

    private func replaceEverywhere(_ number: Int) {
        let value = secrets[number].value
        guard value.count >= Words.shortestDistinctive, !SecretNames.isCommonWord(value) else {
            return needsFieldSearch = true
        }
        scanner.add(value, as: number)
        replacedEverywhere.append(value)
        if value.allSatisfy({ $0.isDigit || $0.isOne(of: ".+-eE") }) { searchesForNumber = true }
    }

    func give(_ name: String, to number: Int) {
        secrets[number].placeholder = name
        takenNames.insert(name)
    }
}
