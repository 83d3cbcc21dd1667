extension Redactor {
    /// The rules about secrets that hold for one interaction.
    struct Places {
        let redact: FieldSet
        let keep: FieldSet

        init(_ rules: Rules, for request: HTTPRequest) {
            redact = FieldSet(rules.redact, for: request)
            keep = FieldSet(rules.keep, for: request)
        }

        /// A rule on the `Cookie` or `Set-Cookie` header holds for each cookie in it.
        static func covers(_ set: FieldSet, _ field: Field) -> Bool {
            set.covers(field)
                || field.part == .cookie
                    && set.covers(Field(field.side, .header, [.key(field.side == .request ? "Cookie" : "Set-Cookie")]))
        }
    }

    package func learn(_ interaction: Interaction) {
        let places = Places(rules, for: interaction.request)
        learn(interaction.request, places: places)
        if let response = interaction.response { learn(response, places: places) }
        if let note = interaction.note { SecretShapes.forEach(in: Bytes(note)) { remember($0, name: $1, field: nil) } }
    }

    /// Whether a slot's whole value is secret, by a rule or by its name.
    func isSecret(_ slot: Slot, places: Places?) -> Bool {
        if let places, Places.covers(places.redact, slot.field) {
            return slot.spelling != .jsonLiteral || slot.isNumber
        }
        guard slot.spelling != .jsonLiteral, let name = Self.name(of: slot) else { return false }
        return SecretPlaces.isSecret(slot, name: name, verdict: verdict(forName: name))
    }

    /// In `"access_token": {"value": …}`, the outer key is the one that tells.
    private static func name(of slot: Slot) -> String? {
        let name = slot.field.name
        return name == "value" && slot.spelling == .jsonString ? slot.field.keys.dropLast().last ?? name : name
    }

    private func verdict(forName name: String) -> SecretPlaces.Verdict {
        if let known = verdicts[name] { return known }
        let verdict = SecretPlaces.verdict(forName: name)
        if verdicts.count < 10_000 { verdicts[name] = verdict }
        return verdict
    }

    private func learn(_ message: some HTTPMessage, places: Places) {
        func take(_ slot: Slot, at field: Field) {
            guard !(slot.isNumber && slot.raw == "0") else { return }
            let name = Self.name(of: slot) ?? slot.field.part.rawValue
            let isDoubtful =
                !Places.covers(places.redact, field)
                && SecretPlaces.isDoubtful(slot, name: name, verdict: verdict(forName: name))
            guard remember(slot.value, name: name, field: field, isDoubtful: isDoubtful) != nil else { return }
            if slot.spelling != .plain && slot.raw.find(slot.value) == nil { needsPlaces = true }
        }
        message.forEachSlot(withLiterals: !places.redact.isEmpty) { slot in
            if Places.covers(places.keep, slot.field) {
                keptValues.insert(slot.value)
            } else if isSecret(slot, places: places) {
                take(slot, at: slot.field)
                if slot.field.part == .header { learnParts(ofCredential: slot) }
            } else if slot.spelling != .jsonLiteral {
                slot.forEachInner { if isSecret($0, places: nil) { take($0, at: slot.field) } }
                if slot.raw.count >= 15 {
                    SecretShapes.forEach(in: slot.value) { remember($0, name: $1, field: slot.field) }
                }
            }
        }
    }

    /// Servers echo the password of Basic, or the value in `Token token="…"`. Some keys are sent as the user name.
    private func learnParts(ofCredential slot: Slot) {
        if let pair = slot.value.base64Decoded, pair.isUTF8, let colon = pair.find(.colon) {
            let secret = colon + 1 < pair.count ? pair.slice(from: colon + 1) : pair.slice(0..<colon)
            if secret.count >= SecretScanner.shortest { remember(secret, name: "PASSWORD", field: slot.field) }
        }
        for part in slot.value.ranges(separatedBy: .comma).map(slot.value.slice) {
            guard let (name, quoted) = part.trimmed.string.cut(at: .equals), verdict(forName: name) != .plain,
                case let value = Bytes(quoted).replacingAll("\"", with: ""), value.count >= SecretScanner.shortest
            else { continue }
            remember(value, name: name, field: slot.field)
        }
    }
}
