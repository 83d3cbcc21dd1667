extension Redactor {
    /// Ends the placeholder of a request value that was the base64 of a secret, or of something that held one.
    static let base64Suffix: String = "_BASE64"

    /// The interaction with every known secret replaced. One that holds none keeps its text.
    package func redact(_ untyped: Interaction) -> Interaction {
        let interaction = rules.typed(untyped)
        var copy = untyped
        let fieldRules = FieldRules(rules, for: interaction.request)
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

    /// Redacts many interactions, on all cores.
    func redact(all interactions: [Interaction]) -> [Interaction] {
        let parts = interactions.inParallel { part in
            let worker = Redactor(copying: self)
            return (worker: worker, redacted: part.map(worker.redact))
        }
        for (worker, _) in parts {
            usedNames.formUnion(worker.usedNames)
            namesInUnknownBytes.formUnion(worker.namesInUnknownBytes)
        }
        return parts.flatMap(\.redacted)
    }

    package func redact(_ request: HTTPRequest) -> HTTPRequest {
        redacted(rules.typed(request, of: request), fieldRules: FieldRules(rules, for: request)) ?? request
    }

    /// Any text, such as a message, with the known secrets replaced.
    package func redact(text: String) -> String {
        scrub(Bytes(text), side: .request).string
    }

    /// What the user should know about the redactions that were made.
    package var warnings: [String] {
        namesInUnknownBytes.sorted().map {
            "\($0) stands in bytes of an unknown format, so it was replaced by text of the same length; a checksum in those bytes no longer holds"
        }
    }

    /// Returns the message that lists the placeholders that were written, or nil if there were none.
    package static func summary(of names: [String]) -> String? {
        let more = names.count > 12 ? " and \(grouped(names.count - 12)) more" : ""
        return names.isEmpty ? nil : "redacted: \(names.prefix(12).joined(separator: ", "))\(more)"
    }

    private func redacted<Message: HTTPMessage>(_ message: Message, fieldRules: FieldRules) -> Message? {
        let inValues = redactedValues(message, fieldRules: fieldRules)
        return redactedAcrossEvents(inValues ?? message) ?? inValues
    }

    private func redactedValues<Message: HTTPMessage>(_ message: Message, fieldRules: FieldRules) -> Message? {
        guard needsFieldSearch || message.containsText(acrossParts: true, where: scanner.occurs) else { return nil }
        // Fields are redacted first, so that each value is written back in its own spelling. The text between them
        // follows.
        let byField = message.rewritingFieldValues(
            withLiterals: searchesForNumber || !fieldRules.redact.isEmpty || Message.side == .request
        ) {
            leaf in
            let value = leaf.value
            guard needsFieldSearch || scanner.occurs(in: value),
                let clean = redacted(leaf, value: value, fieldRules: fieldRules),
                clean != value
            else { return nil }
            if leaf.field.part == .body || leaf.field.part == .events, !leaf.isLiteral, let number = numbers[value] {
                noteShape(of: number)
            }
            return leaf.splice(leaf.isLiteral ? "0" : clean)
        }
        let byText = (byField ?? message).rewritingText(acrossParts: true) {
            splices(in: $0, side: Message.side, keepsLength: $1)
        }
        return byText ?? byField
    }

    private func redacted(_ leaf: FieldValue, value: Bytes, fieldRules: FieldRules) -> Bytes? {
        guard !leaf.isLiteral || leaf.isNumber else { return nil }
        let isKept = FieldRules.covers(fieldRules.keep, leaf.field)
        let local = localSecrets.isEmpty ? [] : localSecrets[leaf.field.folded] ?? []
        if let number = numbers[value],
            !isKept && finder.isSecret(leaf, fieldRules: fieldRules) || local.contains(value)
                || !leaf.isNumber && wholeValueSecrets.contains(value)
        {
            return placeholder(of: number, in: leaf)
        }
        // These are searched afterwards, value by value or with their length kept.
        guard !leaf.holdsDocument, !leaf.spelling.holdsUnknownBytes else { return nil }
        guard !isKept, needsFieldSearch else { return scrub(value, side: leaf.field.side) }
        let echoes = passwordEchoes[leaf.field.folded]?.flatMap(value.rangesAsWord) ?? []
        let parts = (fieldRules.redact.ranges(in: value, of: leaf.field) + echoes).compactMap { range in
            numbers[value.slice(range)].map { Splice(range, with: placeholder(of: $0)) }
        }
        let inner = leaf.rewritingInner(adding: parts) { inner in
            finder.isSecret(inner, fieldRules: fieldRules.forInnerValues(of: leaf))
                ? numbers[inner.value].map { inner.splice(placeholder(of: $0)) } : nil
        }
        return scrub(inner ?? value, side: leaf.field.side)
    }

    private func scrub(_ text: Bytes, side: FieldPath.Side) -> Bytes {
        text.applying(splices(in: text, side: side))
    }

    func splices(in text: Bytes, side: FieldPath.Side, keepsLength: Bool = false) -> [Splice] {
        let found = scanner.splices(in: text) { layer, hit in
            if keepsLength { namesInUnknownBytes.insert(secrets[hit.secret].name) }
            switch hit.spelling {
            case .base64(let lead) where !keepsLength:
                return base64Splice(hit, start: hit.range.lowerBound - lead, in: layer, side: side)
            case .utf16:
                return Splice(
                    hit.range,
                    with: Placeholder.fitted(placeholder(of: hit.secret), to: hit.range.count / 2 + 1).spacedWithZeros)
            case .plain, .base64:
                return Self.isCoincidence(hit.range, in: layer)
                    ? nil : Splice(hit.range, with: placeholder(of: hit.secret))
            }
        }
        guard keepsLength else { return found }
        return found.map { Splice($0.range, with: Placeholder.fitted($0.replacement, to: $0.range.count)) }
    }

    /// A secret that is a short number or word also occurs by chance: inside a longer one, or as the name of a field.
    static func isCoincidence(_ range: Range<Int>, in text: Bytes) -> Bool {
        func byte(_ offset: Int) -> UInt8 { offset >= 0 && offset < text.count ? text[offset] : .space }
        guard range.count < 16 else { return false }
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

    /// In a response the placeholder goes inside the base64, which a client may have to decode. In a request it
    /// replaces all of the base64, so that a client with other credentials still matches.
    private func base64Splice(_ hit: ValueScanner.Hit, start: Int, in text: Bytes, side: FieldPath.Side) -> Splice {
        var runStart = hit.range.lowerBound
        while runStart > 0, text[runStart - 1].isBase64 { runStart -= 1 }
        let runEnd = text.skip(from: hit.range.upperBound, while: \.isBase64)
        let end = min(runEnd + 2, text.skip(from: runEnd) { $0 == .equals })
        let isClaims = runStart > 0 && text[runStart - 1] == .dot && text.hasPrefix("eyJ", at: runStart)

        if side == .response || isClaims, start >= runStart,
            let decoded = text.slice(start..<end).base64Decoded, decoded.find(secrets[hit.secret].value) != nil
        {
            let clean = scrub(decoded, side: .response)
            let run = text.slice(runStart..<end)
            let isURLSafe = isClaims || run.find(.hyphen) != nil || run.find(.underscore) != nil
            let isPadded = end > runEnd || !isURLSafe && (end - start) % 4 == 0
            let encoded = isURLSafe ? clean.base64URLEncoded : Bytes(clean.base64Encoded.filter { $0 != .equals })
            let padding = [UInt8](repeating: .equals, count: isPadded ? (4 - encoded.count % 4) % 4 : 0)
            return Splice(start..<end, with: Bytes(joining: [encoded, Bytes(padding)]))
        }
        let name = placeholder(of: hit.secret)
        return Splice(
            runStart..<end, with: secrets[hit.secret].placeholder == nil ? name : "\(name)\(Self.base64Suffix)")
    }

    private func noteShape(of number: Int) {
        let secret = secrets[number]
        guard let name = secret.placeholder else { return }
        newShapes[name] = secret.isSignature ? .jwt(signatureLength: secret.value.count) : SecretShape(of: secret.value)
    }

    func placeholder(of number: Int) -> Bytes {
        guard let name = secrets[number].placeholder else { return Placeholder.text(Placeholder.anyName) }
        usedNames.insert(name)
        if secrets[number].isSignature { noteShape(of: number) }
        return Placeholder.text(name)
    }
}
