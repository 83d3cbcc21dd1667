/// Recognises the name of a secret.
enum SecretNames {
    /// What a name says about the values under it.
    enum Verdict {
        case plain, secret
        /// The value is secret unless it is a short word, because `token` can also name a coin.
        case secretUnlessWord
        /// The value is hidden, but is replaced elsewhere only if it looks generated.
        case account
        /// The value is secret if it is long and looks generated.
        case secretIfGenerated
        /// The value is secret if it is long and looks generated, but never in JSON. There `key` often names a cache
        /// entry, and `code` an error.
        case secretOutsideJSON
    }

    static let secretNames: Set<String> = [
        "pass", "pwd", "auth", "jwt", "bearer", "credential", "credentials", "sessionid", "codeverifier", "otp",
        "clientassertion", "samlresponse", "connectionstring", "apikeys", "csrf", "xsrf", "userpass", "xauth",
        "xsessionid", "jsessionid", "phpsessid", "secretkeybase", "oauthverifier", "secretstring", "secretbinary",
        "securestring", "xamzsignature", "xamzcredential", "xgoogsignature", "xgoogcredential", "mnemonic",
        "seedphrase", "recoverycodes", "backupcodes",
    ]

    /// These are no credentials, but say whose account it is.
    private static let accountNames: Set<String> = [
        "openaiorganization", "openaiproject", "anthropicorganizationid", "anthropicworkspaceid", "xgooguserproject",
    ]

    /// The last words of names that mean a password, as in `db_pass`.
    private static let passwordWords: Set<Substring> = [
        "PASS", "PWD", "PW", "PSW", "PASSWD", "PASSWORD", "PASSPHRASE", "PASSCODE",
    ]

    /// Words before `pass` that make it a ticket or a step.
    private static let otherPassWords: Set<Substring> = [
        "BOARDING", "FIRST", "SECOND", "LAST", "SEASON", "DAY", "BATTLE", "RENDER", "LOW", "HIGH", "IS", "DID", "GAME",
        "NUM", "TEST", "TESTS",
    ]

    static let secretEndings: [String] = [
        "password", "passwd", "passphrase", "passwordconfirmation", "passwordconfirm", "secret", "token", "apikey",
        "appkey", "accesskey", "accesskeyid", "secretkey", "privatekey", "authkey", "subscriptionkey", "licensekey",
        "sessionkey", "masterkey", "applicationkey", "functionskey", "signingkey", "consumerkey", "authorization",
        "passcode", "connectionstring", "accountkey", "encryptionkey", "clientkey", "serverkey", "adminkey",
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
        "idempoten", "cache", "request", "partition", "public", "object", "routing", "surrogate", "trace", "limit",
        "quota",
    ]

    static func verdict(forName spelled: String) -> Verdict {
        if let plain = GRPC.baseName(ofBinaryHeader: spelled) { return verdict(forName: plain) }
        var name = Words.folded(spelled)
        // Trailing digits are dropped, as in password2 and api_key_2.
        while name.utf8.last?.isDigit == true { name.removeLast() }
        if name.hasSuffix("token") {
            if pagingWords.contains(where: name.includes) { return .plain }
            return credentialWords.contains(where: name.includes) ? .secret : .secretUnlessWord
        }
        if secretNames.contains(name) || secretEndings.contains(where: name.hasSuffix) || endsInPassword(spelled) {
            return .secret
        }
        if accountNames.contains(name) { return .account }
        let isKeyHeader = spelled.lowercased().hasPrefix("x-") && name.hasSuffix("key")
        if generatedNames.contains(name) || isKeyHeader && !plainKeyWords.contains(where: name.includes) {
            return .secretIfGenerated
        }
        let isSigning = name.hasSuffix("signature") || name.hasSuffix("credential") || name == "sig"
        return isSigning || ["key", "appid", "code", "sid"].contains(name) ? .secretOutsideJSON : .plain
    }

    static func endsInPassword(_ name: String) -> Bool {
        let words = Words.placeholderName(name).split(separator: "_")
        guard let last = words.last, passwordWords.contains(last) else { return false }
        return last != "PASS" || words.dropLast().last.map(otherPassWords.contains) != true
    }
}
