/// Tells a secret by where it stands.
enum SecretPlaces {
    /// What a name says about the values under it.
    enum Verdict {
        case plain, secret
        /// Secret if it looks generated: `token` also names a coin or a word, and `key` a cache entry.
        case secretIfRandom
        /// Secret as a parameter of a URL, and ordinary data in a body.
        case secretInURL
    }

    private static let secretNames: Set<String> = [
        "pass", "pwd", "auth", "jwt", "bearer", "credential", "credentials", "sessionid", "codeverifier", "otp",
        "clientassertion", "samlresponse", "connectionstring", "apikeys", "csrf", "xsrf",
    ]
    private static let secretEndings: [String] = [
        "password", "passwd", "passphrase", "passwordconfirmation", "passwordconfirm", "secret", "token", "apikey",
        "appkey", "accesskey", "accesskeyid", "secretkey", "privatekey", "authkey", "subscriptionkey", "licensekey",
        "sessionkey", "masterkey", "applicationkey", "functionskey", "signingkey", "consumerkey", "authorization",
    ]
    private static let pagingWords: [String] = [
        "page", "paging", "pagination", "next", "prev", "continu", "cursor", "sync", "resume", "skip", "delta",
        "idempoten", "forward", "backward", "marker", "since",
    ]
    private static let preferenceCookies: [String] = [
        "theme", "lang", "locale", "timezone", "tz", "currency", "country", "region", "mode", "consent", "version",
    ]
    private static let sessionWords: [String] = [
        "sess", "sid", "token", "auth", "csrf", "xsrf", "jwt", "key", "secret",
    ]

    static func verdict(forName name: String) -> Verdict {
        let name = folded(name)
        if name == "token" { return .secretIfRandom }
        if name.hasSuffix("token"), pagingWords.contains(where: name.includes) { return .plain }
        if secretNames.contains(name) || secretEndings.contains(where: name.hasSuffix) { return .secret }
        let isSigning = name.hasSuffix("signature") || name.hasSuffix("credential") || name == "sig"
        return isSigning || name == "key" || name == "appid" || name == "code" ? .secretInURL : .plain
    }

    /// Whether a slot holds a secret, given the verdict on its name.
    static func isSecret(_ slot: Slot, name: String, verdict: Verdict) -> Bool {
        switch (slot.field.part, verdict) {
        case (.cookie, _):
            let name = folded(name)
            guard slot.raw != "deleted", slot.raw != "true", slot.raw != "false" else { return false }
            if sessionWords.contains(where: name.includes), !name.includes("side") { return true }
            return slot.raw.count >= (preferenceCookies.contains(where: name.includes) ? 32 : 8)
        case (.user, _):
            return name != "user" && slot.raw != "git" || slot.raw.count >= 16
        case (_, .plain):
            return false
        case (.query, .secretInURL), (.header, .secretInURL):
            return name.lowercased().includes("sig") || slot.raw.count >= 16 && looksGenerated(slot.value)
        case (_, .secretInURL):
            return false
        case (.body, .secretIfRandom), (.events, .secretIfRandom):
            return slot.value.count >= 8 || slot.value.count >= 4 && looksGenerated(slot.value)
        default:
            // Validation errors are listed under the names of the fields that they are about.
            return slot.field.side == .request || !slot.field.keys.contains("errors")
        }
    }

    /// Whether a value is an ordinary word that must not be hunted through the whole cassette, like the password
    /// "password": replacing that everywhere would rename the very field that holds it.
    static func isCommonWord(_ value: Bytes) -> Bool {
        guard value.count <= 24, value.allSatisfy({ $0.isLetter || $0 == .underscore }) else { return false }
        let word = folded(value.string)
        return secretNames.contains(word) || secretEndings.contains(word)
            || ["accesstoken", "refreshtoken", "clientsecret", "undefined", "required", "redacted", "localhost"]
                .contains(word)
    }

    private static func looksGenerated(_ value: Bytes) -> Bool {
        value.contains(where: \.isDigit) && value.contains(where: \.isLetter) && value.allSatisfy { $0 > .space }
    }

    static func folded(_ name: String) -> String {
        Bytes(name.utf8.filter(\.isAlphanumeric).map(\.lowercased)).string
    }
}
