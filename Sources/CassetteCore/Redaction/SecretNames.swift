/// Recognises a secret by the name of its field.
enum SecretNames {
    /// What a name says about the values under it.
    enum Verdict {
        case plain, secret
        /// The value is secret unless it is a short word, because `token` can also name a coin.
        case secretUnlessWord
        /// The value is secret if it is long and looks generated.
        case secretIfGenerated
        /// The value is secret if it is long and looks generated, but never in JSON. There `key` often names a cache
        /// entry, and `code` an error.
        case secretOutsideJSON
    }

    private static let secretNames: Set<String> = [
        "pass", "pwd", "auth", "jwt", "bearer", "credential", "credentials", "sessionid", "codeverifier", "otp",
        "clientassertion", "samlresponse", "connectionstring", "apikeys", "csrf", "xsrf", "userpass", "xauth",
        "xsessionid", "jsessionid", "phpsessid", "secretkeybase", "oauthverifier",
    ]
    private static let secretEndings: [String] = [
        "password", "passwd", "passphrase", "passwordconfirmation", "passwordconfirm", "secret", "token", "apikey",
        "appkey", "accesskey", "accesskeyid", "secretkey", "privatekey", "authkey", "subscriptionkey", "licensekey",
        "sessionkey", "masterkey", "applicationkey", "functionskey", "signingkey", "consumerkey", "authorization",
        "passcode",
    ]
    private static let generatedNames: Set<String> = [
        "access", "refresh", "assertion", "authentication", "xauthentication", "tokenvalue",
    ]
    private static let credentialWords: [String] = [
        "access", "refresh", "idtoken", "auth", "api", "sess", "bearer", "csrf", "xsrf", "secur", "private", "client",
        "user", "bot",
    ]
    private static let pagingWords: [String] = [
        "page", "paging", "pagination", "next", "prev", "continu", "cursor", "sync", "resume", "skip", "delta",
        "idempoten", "forward", "backward", "marker", "since",
    ]
    private static let plainKeyWords: [String] = [
        "idempoten", "cache", "request", "partition", "public", "object", "routing", "surrogate", "trace",
    ]
    private static let preferenceCookies: [String] = [
        "theme", "lang", "locale", "timezone", "tz", "currency", "country", "region", "mode", "consent", "version",
    ]
    private static let sessionWords: [String] = [
        "sess", "sid", "token", "auth", "csrf", "xsrf", "jwt", "key", "secret", "aspnet", "identity", "login", "logged",
        "remember",
    ]

    static func verdict(forName spelled: String) -> Verdict {
        var name = folded(spelled)
        // Trailing digits are dropped, as in password2 and api_key_2.
        while name.utf8.last?.isDigit == true { name.removeLast() }
        if name.hasSuffix("token") {
            if pagingWords.contains(where: name.includes) { return .plain }
            return credentialWords.contains(where: name.includes) ? .secret : .secretUnlessWord
        }
        if secretNames.contains(name) || secretEndings.contains(where: name.hasSuffix) { return .secret }
        let isKeyHeader = spelled.lowercased().hasPrefix("x-") && name.hasSuffix("key")
        if generatedNames.contains(name) || isKeyHeader && !plainKeyWords.contains(where: name.includes) {
            return .secretIfGenerated
        }
        let isSigning = name.hasSuffix("signature") || name.hasSuffix("credential") || name == "sig"
        return isSigning || ["key", "appid", "code", "sid"].contains(name) ? .secretOutsideJSON : .plain
    }

    /// Whether a field holds a secret, given the verdict on its name.
    static func isSecret(_ leaf: FieldValue, name: String, verdict: Verdict) -> Bool {
        switch (leaf.field.part, verdict) {
        case (.cookie, _):
            guard leaf.raw != "deleted", leaf.raw != "true", leaf.raw != "false" else { return false }
            return isSessionCookie(name)
                || leaf.raw.count >= (preferenceCookies.contains(where: folded(name).includes) ? 32 : 8)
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
            return leaf.value.count >= 8 || leaf.value.count >= 4 && looksGenerated(leaf.value)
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
        return isWeakName && leaf.value.count < 16 && !looksGenerated(leaf.value)
    }

    /// Whether a value is an ordinary word that must not be replaced throughout the cassette. Replacing the password
    /// "password" everywhere would rename the very field that holds it.
    static func isCommonWord(_ value: Bytes) -> Bool {
        guard value.count <= 24, value.allSatisfy({ $0.isLetter || $0 == .underscore }) else { return false }
        let word = folded(value.string)
        return secretNames.contains(word) || secretEndings.contains(word)
            || ["accesstoken", "refreshtoken", "clientsecret", "undefined", "required", "redacted", "localhost"]
                .contains(word)
    }

    static func looksGenerated(_ value: Bytes) -> Bool {
        value.contains(where: \.isDigit) && value.contains(where: \.isLetter) && value.allSatisfy { $0 > .space }
    }

    static func folded(_ name: String) -> String {
        Bytes(name.utf8.filter(\.isAlphanumeric).map(\.lowercased)).string
    }

    /// Whether a value looks like a generated key. The path of a file does not count as one.
    private static func isLongAndGenerated(_ value: Bytes) -> Bool {
        value.count >= 16 && looksGenerated(value) && !(value.contains(.slash) && value.suffix(5).contains(.dot))
    }

    static func isSessionCookie(_ spelled: String) -> Bool {
        let name = folded(spelled)
        return sessionWords.contains(where: name.includes) && !name.includes("side")
    }

    private static func isPassword(_ name: String) -> Bool { folded(name).includes("password") }
}
