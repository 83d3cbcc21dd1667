/// Judges a value by the name of its field.
extension SecretNames {
    /// A shorter value is taken for a code or a mark, such as `v2`. The shortest secret that people choose is a PIN.
    static let shortestPassword: Int = 4
    /// No preference is this long, so such a cookie is a secret whatever its name.
    private static let shortestSecretPreference: Int = 32
    /// No name of a secret and no common dummy is longer, so a longer value is not looked up.
    private static let longestCommonWord: Int = 24
    /// The extension of a file, with its dot, is at most this long.
    private static let longestFileExtension: Int = 5

    /// Whether a field holds a secret, given the verdict on its name.
    static func isSecret(_ leaf: FieldValue, name: String, verdict: Verdict) -> Bool {
        let isInBody = leaf.field.part == .body || leaf.field.part == .events
        if verdict != .plain, isInBody, isOrdinary(leaf, verdict: verdict) { return false }
        switch (leaf.field.part, verdict) {
        case (.cookie, _):
            guard leaf.raw != "deleted", leaf.raw != "true", leaf.raw != "false" else { return false }
            if isSessionCookie(name) { return true }
            let isPreference = SecretWords.preferenceCookies.occurs(in: name)
            let shortest = isPreference ? shortestSecretPreference : Words.shortestDistinctive
            return Placeholder.removingAll(from: leaf.raw).count >= shortest
        case (.user, _):
            return name != "user" && leaf.raw != "git" || leaf.raw.count >= Words.shortestKey
        case (_, .plain):
            return false
        case (.query, .secretOutsideJSON), (.header, .secretOutsideJSON):
            return SecretWords.signatures.occurs(in: withoutDigits(name)) || isLongAndGenerated(leaf.value)
        case (_, .secretOutsideJSON):
            return leaf.isParameter && isLongAndGenerated(leaf.value)
        case (_, .secretIfGenerated):
            return isLongAndGenerated(leaf.value)
        case (.query, .secretUnlessWord):
            return !isWordOrSmallNumber(leaf.value)
        case (.body, .secretUnlessWord), (.events, .secretUnlessWord):
            if isWordOrSmallNumber(leaf.value) { return false }
            if leaf.value.count >= Words.shortestDistinctive { return true }
            return leaf.value.count >= shortestPassword && Words.looksGenerated(leaf.value)
        default:
            return leaf.field.side == .request || !isLabel(leaf, name: name)
        }
    }

    /// The list that has excused a value, given that `isSecret` does not hold for it.
    static func excuse(for leaf: FieldValue, name: String, verdict: Verdict) -> SecretExcuse? {
        if leaf.field.part == .cookie {
            let isLong = leaf.raw.count >= Words.shortestDistinctive
            return isLong && SecretWords.preferenceCookies.occurs(in: name) ? .preferenceCookie : nil
        }
        if verdict == .plain {
            if isPagingToken(name) { return .pagingToken }
            if isOtherPass(name) { return .otherPass }
            return isPlainKeyHeader(name) && isLongAndGenerated(leaf.value) ? .plainKey : nil
        }
        // Under a weaker name, an ordinary value needs no excuse.
        guard verdict == .secret || verdict == .secretUnlessWord else { return nil }
        if verdict == .secretUnlessWord, isModelText(leaf) { return .modelText }
        guard leaf.field.side == .response else { return nil }
        if isSetting(leaf.value) { return .setting }
        return isLabel(leaf, name: name) ? .label : nil
    }

    /// Whether a secret is only in doubt: nothing about its value says so, and its name is no proof. It is replaced
    /// where it stands, but a plan's name in a cookie must not be replaced all over the cassette.
    static func isDoubtful(_ leaf: FieldValue, name: String, verdict: Verdict) -> Bool {
        let isWeakName = isWeak(name, of: leaf.field, verdict: verdict)
        if isWeakName, leaf.value.count < Words.shortestKey { return !Words.looksGenerated(leaf.value) }
        let needsRandomPart = isWeakName || [.account, .secretIfGenerated, .secretOutsideJSON].contains(verdict)
        return needsRandomPart && !Words.hasRandomPart(leaf.value)
    }

    /// Whether the field is a password in a request. That is secret whatever its value looks like.
    static func isSentPassword(_ field: FieldPath) -> Bool {
        guard field.side == .request, let name = field.name,
            name.includes(byte: UInt8(ascii: "p")) || name.includes(byte: UInt8(ascii: "P"))
        else { return false }
        return endsInPassword(name)
    }

    /// Whether the field is one of the entries of a password form, as in `{"password": {"first": …, "second": …}}`.
    static func isPartOfSentPassword(_ field: FieldPath) -> Bool {
        guard field.side == .request, field.steps.count > 1, let name = field.name,
            SecretWords.passwordEntries.contains(name), let form = field.keys.dropLast().last
        else { return false }
        return endsInPassword(form)
    }

    /// Whether a value is an ordinary word that must not be replaced throughout the cassette. Replacing the password
    /// "password" everywhere would rename the very field that holds it.
    static func isCommonWord(_ value: Bytes) -> Bool {
        guard value.count <= longestCommonWord, value.allSatisfy({ $0.isLetter || $0 == .underscore }) else {
            return false
        }
        let word = value.string
        return SecretWords.names.contains(word) || SecretWords.vagueSecrets.contains(word)
            || SecretWords.endings.contains(word)
            || SecretWords.commonValues.contains(word)
    }

    package static func isSessionCookie(_ name: String) -> Bool {
        SecretWords.sessionCookies.occurs(in: withoutDigits(name))
    }

    private static func isWordOrSmallNumber(_ value: Bytes) -> Bool {
        if value.allSatisfy(\.isDigit) { return value.count < shortestPassword }
        return value.count < Words.shortestDistinctive && value.allSatisfy(\.isLetter) || Words.isOrdinaryWord(value)
    }

    private static func isWeak(_ name: String, of field: FieldPath, verdict: Verdict) -> Bool {
        if field.part == .cookie { return !isSessionCookie(name) }
        if field.part != .header, verdict == .secretUnlessWord { return true }
        return field.side == .response && SecretWords.labelledPasswords.occurs(in: name)
    }

    /// Whether a value in a body is plainly no secret, though its name says that it may be one.
    private static func isOrdinary(_ leaf: FieldValue, verdict: Verdict) -> Bool {
        let value = leaf.value
        if verdict == .secretUnlessWord, isModelText(leaf) { return true }
        guard leaf.field.side == .response else { return false }
        if isSetting(value) { return true }
        guard let url = HTTPURL(value) else { return value.allSatisfy { $0 == UInt8(ascii: "*") } }
        // Under a weaker name, the parameters of a link are judged by their own names.
        return MediaType.ofFile(url.path.string).hasPrefix("image/")
            || !Words.hasRandomPart(verdict == .secret ? url.target : url.path)
    }

    private static func isModelText(_ leaf: FieldValue) -> Bool {
        leaf.value.first?.isSpace == true || leaf.field.keys.contains(where: SecretWords.modelTextParents.occurs)
    }

    private static func isSetting(_ value: Bytes) -> Bool {
        value.count <= longestCommonWord && value.allSatisfy(\.isLetter) && SecretWords.settings.contains(value.string)
    }

    /// Labels and validation errors are listed under the names of the fields that they are about.
    private static func isLabel(_ leaf: FieldValue, name: String) -> Bool {
        if leaf.field.keys.contains("errors") { return true }
        return leaf.value.contains(.space) && SecretWords.labelledPasswords.occurs(in: name)
    }

    /// Whether a value looks like a generated key. The path of a file does not count as one, and nor does the text of
    /// a placeholder, which may be long and have a number.
    private static func isLongAndGenerated(_ text: Bytes) -> Bool {
        let value = Placeholder.removingAll(from: text)
        let isPath = value.contains(.slash) && value.suffix(longestFileExtension).contains(.dot)
        guard value.count >= Words.shortestKey, Words.looksGenerated(value), !isPath else { return false }
        // A slug such as `orders-2024-march` names a thing, unless it calls itself a key.
        return Words.hasRandomPart(value) || Words.isToken(value) || DoubtWords.credentials.occurs(in: value.string)
    }
}
