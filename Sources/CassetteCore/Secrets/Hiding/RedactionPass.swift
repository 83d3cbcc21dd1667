/// Replaces the secrets of a set, and keeps account of what it has hidden. It serves one call on one thread.
final class RedactionPass {
    private(set) var hidden: [Redaction.HiddenValue] = []
    private(set) var namesInUnknownBytes: Set<String> = []

    private let secrets: SecretSet
    private let finder: SecretFinder
    /// The index of the interaction that is being redacted, and the field in it.
    private var position: Int = 0
    private var field: FieldPath = FieldPath(.request, .all)
    /// The shapes of the secrets in the response that is being redacted.
    private var newShapes: [String: SecretShape] = [:]
    /// The shapes of all secrets that it has hidden, by their numbers. One token may stand in every response.
    private var knownShapes: [Int: SecretShape] = [:]
    /// Whether the text that is being redacted may lose values that are hidden on doubt or as personal data.
    private var allowsGuesses: Bool = true
    private var url: HTTPURL?
    /// The field whose base64 is being redacted, if any is.
    private var wrappingField: FieldPath?

    init(_ secrets: SecretSet) {
        self.secrets = secrets
        finder = SecretFinder(rules: secrets.rules)
    }

    func redact(_ untyped: Interaction, at index: Int = 0) -> Interaction {
        guard !secrets.all.isEmpty else { return untyped }
        position = index
        url = untyped.request.url
        let interaction = secrets.rules.typed(untyped)
        var copy = untyped
        let fieldRules = SecretRules(secrets.rules, for: interaction.request)
        if let request = redacted(interaction.request, fieldRules: fieldRules) { copy.request = request }
        newShapes = [:]
        if var response = interaction.response.flatMap({ redacted($0, fieldRules: fieldRules) }) {
            response.shapes.merge(newShapes) { _, new in new }
            copy.response = response
        }
        if let note = interaction.note, case let clean = redact(text: note), clean != note { copy.note = clean }
        // Lists that were saved before a value was known to be secret no longer fit the response. A test learns them anew.
        if copy.models.values.flatMap(\.recordedTexts).contains(where: { redact(text: $0) != $0 }) { copy.models = [:] }
        return copy
    }

    func redact(_ request: HTTPRequest) -> HTTPRequest {
        let typed = secrets.rules.typed(request, of: request)
        return redacted(typed, fieldRules: SecretRules(secrets.rules, for: request)) ?? request
    }

    func redact(text: String) -> String {
        field = FieldPath(.request, .all)
        return scrub(Bytes(text), side: .request).string
    }

    private func redacted<Message: HTTPMessage>(_ message: Message, fieldRules: SecretRules) -> Message? {
        if let url, secrets.hasGuesses, !ContentKind(of: message, url: url).allowsGuesses {
            return redactedAsset(message, fieldRules: fieldRules)
        }
        let inValues = redactedValues(message, fieldRules: fieldRules)
        return redactedAcrossEvents(inValues ?? message) ?? inValues
    }

    /// Redacts the head of a script, an image or the like in full, and its body only for proven secrets.
    private func redactedAsset<Message: HTTPMessage>(_ message: Message, fieldRules: SecretRules) -> Message? {
        allowsGuesses = false
        let withoutSecrets = redactedValues(message, fieldRules: fieldRules)
        allowsGuesses = true
        var head = withoutSecrets ?? message
        head.body = Body()
        guard var clean = redactedValues(head, fieldRules: fieldRules) else { return withoutSecrets }
        clean.body = (withoutSecrets ?? message).body
        return clean
    }

    private func redactedValues<Message: HTTPMessage>(_ message: Message, fieldRules: SecretRules) -> Message? {
        guard
            secrets.fieldBound.needsFieldSearch
                || message.containsText(acrossParts: true, where: secrets.scanner.occurs)
        else { return nil }
        // Fields are redacted first, so that each value is written back in its own spelling. The text between them
        // follows.
        let byField = message.rewritingFieldValues(
            withLiterals: secrets.fieldBound.includesNumber || !fieldRules.redact.isEmpty || Message.side == .request
        ) {
            leaf in
            let value = leaf.value
            guard secrets.fieldBound.needsFieldSearch || secrets.scanner.occurs(in: value) else { return nil }
            field = leaf.field
            let shapesBefore = leaf.isLiteral ? newShapes : [:]
            guard let clean = redacted(leaf, value: value, fieldRules: fieldRules), clean != value else { return nil }
            // A number is stored as 0, and needs no stand-in.
            if leaf.isLiteral { newShapes = shapesBefore }

            return leaf.splice(leaf.isLiteral ? "0" : clean)
        }
        field = FieldPath(Message.side, .all)
        let byText = (byField ?? message).rewritingText(acrossParts: true) {
            splices(in: $0, side: Message.side, keepsLength: $1)
        }
        return byText ?? byField
    }

    /// Replaces the secrets that a stream sends in pieces. The event with the first piece gets the placeholder.
    private func redactedAcrossEvents<Message: HTTPMessage>(_ message: Message) -> Message? {
        guard !secrets.scanner.isEmpty else { return nil }
        var replacements: [FieldPath: ArraySlice<Bytes>] = [:]
        for joined in JoinedEvents.all(in: message) {
            field = joined.field
            guard case let found = splices(in: joined.text, side: .response), !found.isEmpty else { continue }
            replacements[joined.field] = Body(chunks: joined.pieces).applying(found).chunks?.map(\.bytes)[...]
        }
        guard !replacements.isEmpty else { return nil }
        return message.rewritingFieldValues(withLiterals: false) { leaf in
            guard leaf.field.part == .events, let piece = replacements[JoinedEvents.field(of: leaf)]?.popFirst(),
                piece != leaf.value
            else { return nil }
            return leaf.splice(piece)
        }
    }

    private func redacted(_ leaf: FieldValue, value: Bytes, fieldRules: SecretRules) -> Bytes? {
        guard !leaf.isLiteral || leaf.isNumber else { return nil }
        let isKept = fieldRules.keep.coversWithCookies(leaf.field)
        let local = secrets.fieldBound.byField.isEmpty ? [] : secrets.fieldBound.byField[leaf.field.folded] ?? []
        if let number = secrets.numbers[value], allowsGuesses || !secrets.all[number].isGuess,
            !isKept && finder.isSecret(leaf, fieldRules: fieldRules) || local.contains(value)
                || !leaf.isNumber && secrets.fieldBound.wholeValues.contains(value)
        {
            return placeholder(of: number, in: leaf)
        }
        if !isKept, secrets.fieldBound.wrappedValues.contains(value),
            let clean = redacted(wrapped: leaf, fieldRules: fieldRules)
        {
            return clean
        }
        // These are searched afterwards, value by value or with their length kept.
        guard !leaf.holdsDocument, !leaf.spelling.holdsUnknownBytes else { return nil }
        guard !isKept, secrets.fieldBound.needsFieldSearch else { return scrub(value, side: leaf.field.side) }
        let echoes = secrets.fieldBound.passwordEchoes[leaf.field.folded]?.flatMap(value.rangesAsWord) ?? []
        let parts = (fieldRules.redact.ranges(in: value, of: leaf.field) + echoes).compactMap { range in
            secrets.numbers[value.slice(range)].map { Splice(range, with: placeholder(of: $0)) }
        }
        let inner = leaf.rewritingInner(adding: parts) { inner in
            guard let number = secrets.numbers[inner.value],
                finder.isSecret(inner, fieldRules: fieldRules.forInnerValues(of: leaf))
            else { return nil }
            return inner.splice(placeholder(of: number))
        }
        return scrub(inner ?? value, side: leaf.field.side)
    }

    /// Redacts what a value decodes to, and encodes it again.
    private func redacted(wrapped leaf: FieldValue, fieldRules: SecretRules) -> Bytes? {
        guard let decoded = leaf.value.base64Decoded, let url = HTTPURL("http://payload.invalid/") else { return nil }
        let outer = wrappingField
        wrappingField = outer ?? leaf.field
        defer { wrappingField = outer }
        let clean =
            leaf.field.side == .request
            ? redactedValues(HTTPRequest(url: url, body: Body(decoded)), fieldRules: fieldRules)?.body
            : redactedValues(HTTPResponse(status: 200, body: Body(decoded)), fieldRules: fieldRules)?.body
        return clean?.bytes.base64Encoded(like: leaf.value)
    }

    private func scrub(_ text: Bytes, side: FieldPath.Side) -> Bytes {
        text.applying(splices(in: text, side: side))
    }

    private func splices(in text: Bytes, side: FieldPath.Side, keepsLength: Bool = false) -> [Splice] {
        let found = secrets.scanner.splices(in: text) { layer, hit in
            guard allowsGuesses || !secrets.all[hit.secret].isGuess else { return nil }
            if keepsLength { namesInUnknownBytes.insert(secrets.all[hit.secret].name) }
            switch hit.spelling {
            case .base64(let lead) where !keepsLength:
                return base64Splice(hit, start: hit.range.lowerBound - lead, in: layer, side: side)
            case .utf16:
                return Splice(
                    hit.range,
                    with: Placeholder.fitted(placeholder(of: hit.secret), to: hit.range.count / 2 + 1).spacedWithZeros)
            case .plain, .base64:
                return SecretSet.isCoincidence(hit.range, in: layer)
                    ? nil : Splice(hit.range, with: placeholder(of: hit.secret))
            }
        }
        guard keepsLength else { return found }
        return found.map { Splice($0.range, with: Placeholder.fitted($0.replacement, to: $0.range.count)) }
    }

    /// The placeholder goes inside the base64 of a response, which a client may have to decode, and inside that of a
    /// document, whose other fields count. Any other base64 in a request is a credential, and is replaced whole.
    private func base64Splice(_ hit: ValueScanner.Hit, start: Int, in text: Bytes, side: FieldPath.Side) -> Splice {
        var runStart = hit.range.lowerBound
        while runStart > 0, text[runStart - 1].isBase64 { runStart -= 1 }
        let runEnd = text.skip(from: hit.range.upperBound, while: \.isBase64)
        let end = min(runEnd + 2, text.skip(from: runEnd) { $0 == .equals })
        let isClaims = runStart > 0 && text[runStart - 1] == .dot && JOSE.startsObject(in: text, at: runStart)
        let run = text.slice(runStart..<end)
        if side == .response || isClaims || run.base64Decoded.flatMap(BodyNode.init(documentIn:)) != nil,
            start >= runStart,
            let decoded = text.slice(start..<end).base64Decoded, decoded.find(secrets.all[hit.secret].value) != nil
        {
            let clean = scrub(decoded, side: .response)
            return Splice(start..<end, with: isClaims ? clean.base64URLEncoded : clean.base64Encoded(like: run))
        }
        let name = placeholder(of: hit.secret)
        return Splice(
            runStart..<end, with: secrets.all[hit.secret].placeholder == nil ? name : "\(name)\(SecretSet.base64Suffix)"
        )
    }

    private func shape(of secret: Secret) -> SecretShape {
        if secret.isSignature { return .jwt(signatureLength: secret.value.count) }
        if secret.reason == .identifying, let shape = PersonalData.checkedShape(of: secret.value) { return shape }
        let isChosen = SecretNames.endsInPassword(secret.name) || secret.reason == .doubt(.stored)
        return SecretShape(of: secret.value, isPhone: secret.reason == .personal(isPhone: true), isChosen: isChosen)
    }

    /// The placeholder for the whole value of a secret field.
    private func placeholder(of number: Int, in leaf: FieldValue) -> Bytes {
        guard let header = BinaryHeader(leaf) else { return placeholder(of: number) }
        if leaf.field.side == .response, let name = secrets.all[number].placeholder { newShapes[name] = header.shape }
        // A secret that came from elsewhere keeps its name, so that a refresh can fill it in.
        guard leaf.field.side == .request, let inner = secrets.numbers[header.decoded],
            secrets.all[inner].placeholder != nil,
            secrets.all[inner].field?.name.flatMap(GRPC.baseName) == nil
        else { return placeholder(of: number) }
        return "\(placeholder(of: inner))\(SecretSet.base64Suffix)"
    }

    private func placeholder(of number: Int) -> Bytes {
        guard let name = secrets.all[number].placeholder else { return Placeholder.text(Placeholder.anyName) }
        let value = Redaction.HiddenValue(interaction: position, field: wrappingField ?? field, secret: number)
        if hidden.last != value { hidden.append(value) }
        if field.side == .response, newShapes[name] == nil {
            let shape = knownShapes[number] ?? shape(of: secrets.all[number])
            knownShapes[number] = shape
            newShapes[name] = shape
        }
        return Placeholder.text(name)
    }
}
