/// Judges a value by the name of its field.
extension SecretNames {
    /// The keys that wrap a value and leave its name to the key outside, as in DynamoDB's `{"password": {"S": …}}`.
    static let wrappers: NameSet = [
        "value", "Value", "S", "SS", "B", "N", "stringValue", "StringValue", "string_value",
    ]
    private static let passwordEntries: Set<String> = [
        "first", "second", "new", "old", "current", "confirm", "confirmation", "repeat", "plain",
    ]
    /// What a response has under a secret name to describe a setting.
    private static let settingWords: Set<String> = [
        "required", "optional", "enabled", "disabled", "none", "null", "true", "false", "yes", "no", "on", "off", "set",
        "unset", "notset", "string", "hidden", "missing", "invalid", "expired", "default",
    ]
    /// Under these keys, a `token` is a piece of text that a language model wrote.
    private static let textTokenParents: [String] = ["logprob", "prefill", "topcandidates", "chosencandidates"]
    private static let preferenceCookies: [String] = [
        "theme", "lang", "locale", "timezone", "tz", "currency", "country", "region", "mode", "consent", "version",
    ]
    private static let sessionWords: [String] = [
        "sess", "sid", "token", "auth", "csrf", "xsrf", "jwt", "key", "secret", "aspnet", "identity", "login", "logged",
        "remember",
    ]

    /// Whether a field holds a secret, given the verdict on its name.
    static func isSecret(_ leaf: FieldValue, name: String, verdict: Verdict) -> Bool {
        if verdict != .plain, leaf.field.part == .body || leaf.field.part == .events, isOrdinary(leaf, verdict: verdict)
        {
            return false
        }
        switch (leaf.field.part, verdict) {
        case (.cookie, _):
            guard leaf.raw != "deleted", leaf.raw != "true", leaf.raw != "false" else { return false }
            return isSessionCookie(name)
                || Placeholder.removingAll(from: leaf.raw).count
                    >= (preferenceCookies.contains(where: Words.folded(name).includes) ? 32 : 8)
        case (.user, _):
            return name != "user" && leaf.raw != "git" || leaf.raw.count >= 16
        case (_, .plain):
            return false
        case (.query, .secretOutsideJSON), (.header, .secretOutsideJSON):
            return name.lowercased().includes("sig") || isLongAndGenerated(leaf.value)
        case (_, .secretOutsideJSON):
            return leaf.isParameter && isLongAndGenerated(leaf.value)
        case (_, .secretIfGenerated):
            return isLongAndGenerated(leaf.value)
        case (.query, .secretUnlessWord):
            return leaf.value.count >= 8 || !leaf.value.allSatisfy(\.isLetter)
        case (.body, .secretUnlessWord), (.events, .secretUnlessWord):
            return leaf.value.count >= 8 || leaf.value.count >= 4 && Words.looksGenerated(leaf.value)
        default:
            // Labels and validation errors are listed under the names of the fields that they are about.
            return leaf.field.side == .request
                || !leaf.field.keys.contains("errors") && !(isPassword(name) && leaf.value.contains(.space))
        }
    }

    /// Whether a secret is only in doubt: nothing about its value says so, and its name is no proof. It is replaced
    /// where it stands, but a plan's name in a cookie must not be replaced all over the cassette.
    static func isDoubtful(_ leaf: FieldValue, name: String, verdict: Verdict) -> Bool {
        let isWeakName =
            leaf.field.part == .cookie
            ? !isSessionCookie(name)
            : leaf.field.part != .header && verdict == .secretUnlessWord
                || leaf.field.side == .response && isPassword(name)
        if isWeakName, leaf.value.count < 16 { return !Words.looksGenerated(leaf.value) }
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
        field.side == .request && field.steps.count > 1 && field.name.map(passwordEntries.contains) == true
            && field.keys.dropLast().last.map(endsInPassword) == true
    }

    /// Whether a value in a body is plainly no secret, though its name says that it may be one.
    private static func isOrdinary(_ leaf: FieldValue, verdict: Verdict) -> Bool {
        let value = leaf.value
        if verdict == .secretUnlessWord {
            let isModelText = leaf.field.keys.contains { key in
                textTokenParents.contains(where: Words.folded(key).includes)
            }
            if isModelText || value.first?.isSpace == true { return true }
        }
        guard leaf.field.side == .response else { return false }
        if value.count <= 12, settingWords.contains(value.string.lowercased()) { return true }
        guard let url = HTTPURL(value) else { return value.allSatisfy { $0 == UInt8(ascii: "*") } }
        // Under a weaker name, the parameters of a link are judged by their own names.
        return MediaType.ofFile(url.path.string).hasPrefix("image/")
            || !Words.hasRandomPart(verdict == .secret ? url.target : url.path)
    }

    /// Whether a value is an ordinary word that must not be replaced throughout the cassette. Replacing the password
    /// "password" everywhere would rename the very field that holds it.
    static func isCommonWord(_ value: Bytes) -> Bool {
        guard value.count <= 24, value.allSatisfy({ $0.isLetter || $0 == .underscore }) else { return false }
        let word = Words.folded(value.string)
        return secretNames.contains(word) || secretEndings.contains(word)
            || ["accesstoken", "refreshtoken", "clientsecret", "undefined", "required", "redacted", "localhost"]
                .contains(word)
    }

    /// Whether a value looks like a generated key. The path of a file does not count as one, and nor does the text of
    /// a placeholder, which may be long and have a number.
    private static func isLongAndGenerated(_ text: Bytes) -> Bool {
        let value = Placeholder.removingAll(from: text)
        return value.count >= 16 && Words.looksGenerated(value)
            && !(value.contains(.slash) && value.suffix(5).contains(.dot))
    }

    static func isSessionCookie(_ spelled: String) -> Bool {
        let name = Words.folded(spelled)
        return sessionWords.contains(where: name.includes) && !name.includes("side")
    }

    private static func isPassword(_ name: String) -> Bool { Words.folded(name).includes("password") }
}
