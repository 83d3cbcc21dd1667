/// Recognises the name of a secret.
package enum SecretNames {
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

    static func verdict(forName spelled: String) -> Verdict {
        if let plain = GRPC.baseName(ofBinaryHeader: spelled) { return verdict(forName: plain) }
        let name = withoutNumber(spelled)
        if let kind = start(of: name, before: "token") {
            if SecretWords.pagingTokens.occurs(in: kind) { return .plain }
            return SecretWords.credentialTokens.occurs(in: withoutDigits(kind)) ? .secret : .secretUnlessWord
        }
        if SecretWords.vagueSecrets.contains(name) { return .secretUnlessWord }
        if SecretWords.names.contains(name) || SecretWords.endings.ends(name) || endsInPassword(spelled) {
            return .secret
        }
        if SecretWords.accounts.contains(name) { return .account }
        if SecretWords.namesOfGeneratedSecrets.contains(name) { return .secretIfGenerated }
        if isKeyHeader(name), !isPlainKeyHeader(name) { return .secretIfGenerated }
        if SecretWords.vagueNames.contains(name) || SecretWords.vagueEndings.ends(name) { return .secretOutsideJSON }
        return .plain
    }

    static func endsInPassword(_ name: String) -> Bool {
        guard SecretWords.passwords.ends(name), let last = Words.split(name).last else { return false }
        return SecretWords.passwords.contains(last) && !isOtherPass(name) && !SecretWords.vagueSecrets.contains(name)
    }

    /// Whether the name is that of a token which a list excuses.
    static func isPagingToken(_ name: String) -> Bool {
        guard let kind = start(of: withoutNumber(name), before: "token") else { return false }
        return SecretWords.pagingTokens.occurs(in: kind)
    }

    /// Whether the name is that of a header with a key which a list excuses, such as `X-Cache-Key`.
    static func isPlainKeyHeader(_ name: String) -> Bool {
        guard isKeyHeader(name), let kind = start(of: name, before: "key") else { return false }
        return SecretWords.plainKeys.occurs(in: kind)
    }

    /// Whether the name is that of a pass which a list excuses, such as `boarding_pass`.
    static func isOtherPass(_ name: String) -> Bool {
        let words = Words.split(name)
        guard words.last == "pass", let kind = words.dropLast().last else { return false }
        return SecretWords.otherPasses.contains(kind)
    }

    /// The name with a break for each digit, so that a list finds the `auth` of `auth0` and the `session` of `session2`.
    static func withoutDigits(_ name: String) -> String {
        Bytes(name.utf8.map { $0.isDigit ? .space : $0 }).string
    }

    private static func isKeyHeader(_ name: String) -> Bool {
        name.lowercased().hasPrefix("x-") && start(of: name, before: "key") != nil
    }

    /// The name up to its last letter, since `password2` and `api_key_2` name what `password` and `api_key` do.
    private static func withoutNumber(_ name: String) -> String {
        var bytes = Array(name.utf8)
        while let last = bytes.last, !last.isLetter { bytes.removeLast() }
        return Bytes(bytes).string
    }

    /// What stands before an ending, even with no break between them, as in `pagetoken`. It is nil for another ending.
    private static func start(of name: String, before ending: String) -> String? {
        guard Words.folded(name).hasSuffix(ending) else { return nil }
        var bytes = Array(name.utf8)
        var lettersLeft = ending.utf8.count
        while lettersLeft > 0, let last = bytes.popLast() {
            if last.isAlphanumeric { lettersLeft -= 1 }
        }
        return Bytes(bytes).string
    }
}
