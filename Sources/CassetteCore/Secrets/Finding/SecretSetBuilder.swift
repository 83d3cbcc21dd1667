/// Collects secrets step by step, and gives each its placeholder.
///
/// Most callers need only `SecretSet(in:rules:named:)` or `Redaction(of:rules:named:)`. A builder is for those that
/// also `adopt` the placeholders of an old file, or that learn as a run goes on.
package final class SecretSetBuilder {
    package private(set) var secrets: [Secret] = []
    let rules: Rules
    let finder: SecretFinder
    private(set) var numbers: [Bytes: Int] = [:]
    private(set) var scanner: ValueScanner = ValueScanner()
    var fieldBound: FieldBoundSecrets = FieldBoundSecrets()
    /// The values that the scanner looks for, in the order they were added.
    package private(set) var replacedEverywhere: [Bytes] = []
    private var doubtful: Set<Int> = []
    /// What stands in fields under a `keep` rule. An old file's placeholder does not make it secret.
    var keptValues: Set<Bytes> = []
    /// The values in unknown binary formats that have not yet been searched for secrets.
    var unknownBytes: [Bytes] = []
    var doubts: Doubts = Doubts()
    private var hasGuesses: Bool = false
    private var numberedCount: Int = 0
    private var takenNames: Set<String> = []
    private var nextSuffix: [String: Int] = [:]

    package init(rules: Rules, named: NamedSecrets = NamedSecrets()) {
        self.rules = rules
        finder = SecretFinder(rules: rules)
        for (name, value) in named.values.sorted(by: { $0.key < $1.key }) {
            guard let number = remember(value, name: name, field: nil, reason: .named(name)),
                secrets[number].placeholder == nil
            else { continue }
            give(name, to: number)
            if !Self.isSearchable(value) { fieldBound.wholeValues.insert(value) }
        }
    }

    /// Gives each secret that has no placeholder one, and returns them all. The builder can learn more afterwards.
    /// - Parameter others: The interactions that will be in the same file. A placeholder that one of their responses
    ///   issues is not used again. One that starts in their requests, such as an API key, is shared.
    package func build(around others: [Interaction] = []) -> SecretSet {
        settleDoubts()
        number(around: others)
        return draft
    }

    /// The secrets so far. Those that have no placeholder yet are all hidden behind one that matches any other.
    ///
    /// Learning copies the tables for as long as a draft is kept, so take a new one for each use.
    package var draft: SecretSet {
        SecretSet(
            rules: rules, all: secrets, numbers: numbers, scanner: scanner, fieldBound: fieldBound,
            hasGuesses: hasGuesses)
    }

    /// Names every secret that has no placeholder yet, in the order they were found.
    private func number(around others: [Interaction]) {
        guard numberedCount < secrets.count else { return }
        let flow = ValueFlow(others)
        let fixedLength = secretsInUnknownBytes()
        for number in numberedCount..<secrets.count where secrets[number].placeholder == nil {
            // More secrets are known by now.
            let base = safeName(secrets[number].spelledName)
            secrets[number].name = base
            // The placeholder has the secret's length everywhere, so that a client finds it in the bytes and sends it on.
            let length = fixedLength.contains(number) ? secrets[number].value.count : nil
            let isFromRequest = secrets[number].field?.side == .request
            var name = Placeholder.name(base, suffix: "", length: length)
            func isTaken(_ name: String) -> Bool {
                if takenNames.contains(name) { return true }
                guard let origin = flow.trace(ofPlaceholder: name)?.origin else { return false }
                return origin != .client || !isFromRequest
            }
            while isTaken(name) {
                nextSuffix[base, default: 1] += 1
                name = Placeholder.name(base, suffix: "_\(nextSuffix[base, default: 1])", length: length)
            }
            give(name, to: number)
        }
        numberedCount = secrets.count
    }

    /// A name as a placeholder spells it, with a plain word for each secret in it and each part that may yet be one.
    private func safeName(_ name: String) -> String {
        let word: Bytes = "_value_"
        let text = Bytes(name)
        let clean = text.applying(scanner.splices(in: text) { _, hit in Splice(hit.range, with: word) })
        let parts = clean.ranges(separatedBy: .underscore).filter { Words.isToken(clean.slice($0)) }
        return Words.placeholderName(clean.applying(parts.map { Splice($0, with: word) }).string)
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
    func remember(_ whole: Bytes, name: String, field: FieldPath?, reason: SecretReason, isDoubtful: Bool = false)
        -> Int?
    {
        let found = SecretPatterns.secretPart(of: whole)
        guard !found.isEmpty, Placeholder.whole(whole) == nil, Placeholder.whole(found) == nil else { return nil }
        if let field, !field.steps.isEmpty, reason != .recordedPlaceholder, Words.hasRandomPart(found) {
            doubts.fieldsWithSecrets.insert(field.folded.anyElement)
        }
        if let number = numbers[found] {
            if secrets[number].isGuess, reason.isProof { secrets[number].reason = reason }
            if !isDoubtful, doubtful.remove(number) != nil { replaceEverywhere(number) }
            return number
        }
        // The value is copied, so that a secret does not keep the whole body that it was found in alive.
        let value = Bytes([UInt8](found))
        let number = secrets.count
        numbers[value] = number
        if !reason.isProof { hasGuesses = true }
        secrets.append(
            Secret(
                value: value, spelledName: name, name: safeName(name), field: field, reason: reason,
                isSignature: SecretPatterns.signature(ofJWT: whole) != nil, placeholder: nil))
        if isDoubtful {
            doubtful.insert(number)
            fieldBound.needsFieldSearch = true
        } else {
            replaceEverywhere(number)
        }
        return number
    }

    /// Makes a value secret in its field, and everywhere else too unless it is doubtful or short.
    @discardableResult
    func remember(local value: Bytes, name: String, field: FieldPath, reason: SecretReason, isDoubtful: Bool) -> Int? {
        guard let number = remember(value, name: name, field: field, reason: reason, isDoubtful: isDoubtful) else {
            return nil
        }
        fieldBound.byField[field.folded, default: []].insert(value)
        if value.allSatisfy(\.isDigit) { fieldBound.includesNumber = true }
        fieldBound.needsFieldSearch = true
        return number
    }

    private func replaceEverywhere(_ number: Int) {
        let value = secrets[number].value
        guard Self.isSearchable(value), !Words.isOrdinaryWord(value) || secrets[number].reason.isUsersChoice else {
            // A client may put a short token into its next request under any name.
            if secrets[number].field?.side == .response, Self.isShortToken(value) {
                fieldBound.wholeValues.insert(value)
            }
            fieldBound.needsFieldSearch = true
            return
        }
        scanner.add(value, as: number)
        replacedEverywhere.append(value)
        if value.allSatisfy({ $0.isDigit || $0.isOne(of: ".+-eE") }) { fieldBound.includesNumber = true }
    }

    /// Whether a value can be searched for in any text, because it would not stand there by chance.
    static func isSearchable(_ value: Bytes) -> Bool {
        value.count >= Words.shortestDistinctive && !SecretNames.isCommonWord(value)
    }

    private static func isShortToken(_ value: Bytes) -> Bool {
        let shortest = 6
        return value.count >= shortest && value.allSatisfy(\.isWord) && value.contains(where: \.isDigit)
    }

    /// Notes that the API gave a secret before a request showed it to be one.
    func noteEarlierPlace(_ field: FieldPath, of number: Int) {
        secrets[number].field = field
    }

    func give(_ name: String, to number: Int) {
        secrets[number].placeholder = name
        takenNames.insert(name)
    }
}
