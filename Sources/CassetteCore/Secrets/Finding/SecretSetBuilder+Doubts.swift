/// The values in doubt, and the evidence about them. They are judged last, since any interaction may hold evidence.
struct Doubts {
    /// `isFirstSight` is false if the value was known to be a secret by then.
    fileprivate var waiting: [(doubt: Doubt, isFirstSight: Bool)] = []
    /// For each random value that is shown in public, whether it stands under the name of an id.
    fileprivate var publicValues: [Bytes: Bool] = [:]
    /// The fields that a recording has in the clear, so that a live value there is no more in doubt than that one.
    fileprivate var trustedFields: Set<FieldPath> = []
    var fieldsWithSecrets: Set<FieldPath> = []
    /// The addresses and phone numbers that the client sent before the API gave them, in one spelling.
    fileprivate var ownContacts: Set<Bytes> = []

    mutating func add(_ doubt: Doubt, isKnown: Bool) {
        waiting.append((doubt, !isKnown))
    }

    mutating func notePublic(_ value: Bytes, isID: Bool) {
        let known = publicValues[value]
        if known == nil || isID && known == false { publicValues[Bytes([UInt8](value))] = isID }
    }

    /// The request headers whose doubtful values are each sent only once, and so are made up for their requests.
    fileprivate var madeUpHeaders: Set<FieldPath> {
        var sent: [FieldPath: [Bytes]] = [:]
        for (doubt, _) in waiting where doubt.cause == .random && doubt.field.side == .request {
            if doubt.field.part == .header { sent[doubt.field.folded, default: []].append(doubt.value) }
        }
        let neverRepeated = sent.filter { _, values in values.count > 1 && Set(values).count == values.count }
        return Set(neverRepeated.keys)
    }

    fileprivate func isPublic(_ doubt: Doubt) -> Bool {
        switch doubt.cause {
        case .stored, .login: false
        case .name, .route: publicValues[doubt.value] == true
        case .random, .field: publicValues[doubt.value] != nil
        }
    }
}

extension SecretSetBuilder {
    /// A phone number may be written with its country's code or without, so only so many of its last digits count.
    private static let comparedDigits: Int = 9

    /// Hides each value in doubt that nothing has shown to be public.
    func settleDoubts() {
        guard !doubts.waiting.isEmpty else { return }
        let madeUp = doubts.madeUpHeaders
        // With no schema, a known secret may read as a protobuf field, whose first two bytes are its tag and its length.
        let insideSecrets = Set(
            secrets.lazy.filter { $0.value.count > Words.shortestKey }.map { $0.value.slice(from: 2) })
        let all = doubts.waiting.filter {
            !insideSecrets.contains($0.doubt.value) && !onlySpellsSecrets($0.doubt.value)
        }
        doubts.waiting = []
        // Those that need another hidden value in their field come last.
        for (doubt, isFirstSight) in all.filter({ $0.doubt.cause != .field }) + all.filter({ $0.doubt.cause == .field })
        {
            let field = doubt.field.folded.anyElement
            if let number = numbers[doubt.value], isFirstSight, doubt.field.side == .response,
                secrets[number].reason.isProof
            {
                noteEarlierPlace(doubt.field, of: number)
            }
            guard !doubts.isPublic(doubt), !madeUp.contains(field), !doubts.trustedFields.contains(field),
                !keptValues.contains(doubt.value), doubt.cause != .field || doubts.fieldsWithSecrets.contains(field)
            else { continue }
            let name = doubt.field.side == .response ? Secret.doubtPrefix + doubt.name : doubt.name
            if doubt.cause == .stored || doubt.cause == .login {
                let isDoubtful = !Words.looksGenerated(doubt.value)
                remember(
                    local: doubt.value, name: name, field: doubt.field, reason: .doubt(doubt.cause),
                    isDoubtful: isDoubtful)
            } else {
                remember(doubt.value, name: name, field: doubt.field, reason: .doubt(doubt.cause))
            }
        }
    }

    /// Whether a value is random only because it holds known secrets, in any spelling. Those keep their own placeholders.
    private func onlySpellsSecrets(_ value: Bytes) -> Bool {
        guard numbers[value] == nil else { return false }
        let removals = scanner.splices(in: value) { _, hit in Splice(hit.range, with: "") }
        return !removals.isEmpty && !Words.isToken(value.applying(removals).percentDecoded())
    }

    /// Takes the evidence from interactions that stay in the file as they are.
    package func learnPublicValues(from recordings: [Interaction]) {
        guard !doubts.waiting.isEmpty else { return }
        for finding in SecretFinder.findings(inEach: recordings, rules: rules).joined() {
            if case .publicValue(let value, let isID) = finding { doubts.notePublic(value, isID: isID) }
        }
    }

    /// Leaves values in doubt alone in each field that a recorded request has in the clear.
    package func trustPlainFields(of recorded: HTTPRequest) {
        recorded.forEachFieldValue(withLiterals: false) { leaf in
            if !Placeholder.occurs(in: leaf.value) { doubts.trustedFields.insert(leaf.field.folded.anyElement) }
        }
    }

    /// An address or a phone number gets a fake, unless the test itself sent it first.
    func learn(contact value: Bytes, isPhone: Bool, in field: FieldPath) {
        let key =
            isPhone ? Bytes(Array(value.filter(\.isDigit).suffix(Self.comparedDigits))) : Bytes(value.map(\.lowercased))
        if field.side == .request {
            if numbers[value] == nil { doubts.ownContacts.insert(key) }
        } else if !doubts.ownContacts.contains(key), !keptValues.contains(value) {
            let reason = SecretReason.personal(isPhone: isPhone)
            let name = isPhone ? "PHONE" : "EMAIL"
            if Self.isSearchable(value) {
                remember(value, name: name, field: field, reason: reason)
            } else {
                remember(local: value, name: name, field: field, reason: reason, isDoubtful: true)
            }
        }
    }
}
