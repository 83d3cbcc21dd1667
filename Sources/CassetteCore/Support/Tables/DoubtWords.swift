/// The words that say whether a long random value is public. One that nothing excuses is hidden.
enum DoubtWords {
    // MARK: Names that excuse

    /// The last words of names that hold an id, a name or a link.
    static let identifiers: WordList = .excusing([
        "id", "ids", "uuid", "guid", "uid", "gid", "oid", "kid", "sid", "xid", "pk", "identifier", "identifiers", "arn",
        "urn",
        "url", "urls", "uri", "href", "link", "path", "file", "filename", "host", "hostname", "domain", "name", "names",
        "title", "label", "slug", "sku", "type", "model", "ref", "reference", "version", "revision", "rev", "branch",
        "tag", "tags", "number", "address", "prefix", "hint", "accessor",
    ])

    /// The last words of names that say where a request belongs. They excuse only a value in the form of an id.
    static let scopes: WordList = .excusing([
        "tenant", "org", "organization", "workspace", "project", "account", "shop", "team", "owner", "user", "by",
        "parent", "parents",
    ])

    /// The words of names that hold a hash, or a signature that only proves a content. Where keys are handed out, they
    /// excuse nothing.
    static let hashes: WordList = .excusing([
        "sha", "sha1", "sha224", "sha256", "sha384", "sha512", "md5", "crc", "crc32", "blake2b", "hash", "hashes",
        "digest",
        "digests", "checksum", "shasum", "integrity", "etag", "fingerprint", "thumbprint", "commit", "tree", "head",
        "signature", "encrypted content", "ciphertext", "x5t",
    ])

    /// The words of names that hold a cursor, a value for one call, or the public half of a key.
    static let publicValues: WordList = .excusing([
        "cursor", "marker", "offset", "page", "paging", "pagination", "next", "prev", "previous", "after", "before",
        "continue", "continuation", "sync", "scroll", "nonce", "state", "challenge", "idempotency", "idempotence",
        "trace",
        "tracking", "cache", "partition", "routing", "public", "publishable", "pub", "pubkey", "certificate", "cert",
        "x5c",
        "boundary", "placeholder",
    ])

    /// The words that, directly before `key` or `token`, make it no credential.
    static let publicKinds: WordList = .excusing([
        "public", "publishable", "pub", "idempotency", "idempotence", "partition", "cache", "limit", "object",
        "surrogate",
        "page", "paging", "pagination", "cursor", "next", "start", "continuation", "evaluated", "web socket",
    ])

    /// The whole names of the public numbers of a JSON Web Key.
    static let publicKeyParts: NameSet = ["n", "x", "y"]

    /// How a value starts, in lower case, that says by itself that it is a hash or a public key.
    static let publicPrefixes: [Bytes] = ["sha1", "sha256", "sha384", "sha512", "md5", "arn:", "urn:", "data:"]

    /// How a key starts that is meant to be published, unless its name accuses it.
    static let publishableKeyPrefix: Bytes = "pk_"

    // MARK: Words that accuse

    /// The words of a name, a label or a text beside which even a UUID may be a credential.
    static let credentials: WordList = .accusing([
        "key", "keys", "secret", "secrets", "token", "tokens", "auth", "authorization", "authentication", "credential",
        "credentials", "session", "password", "passwd", "passphrase", "private", "ticket", "psk", "seed", "license",
        "licence", "bearer", "totp", "salt", "plaintext", "cookie", "priv",
    ])

    /// The things whose id is the credential itself.
    static let secretIDs: WordList = .accusing(["secret id", "session id", "sess id"])

    /// The words in the prefix of a value that make it a key, and no id.
    static let keyPrefixes: WordList = .excusing([
        "sk", "ak", "rk", "key", "secret", "sec", "token", "pat", "api", "live", "prod", "priv", "private",
    ])

    /// The last words of a path or an operation where credentials are handed out.
    static let issuingRoutes: WordList = .accusing([
        "key", "keys", "token", "tokens", "secret", "secrets", "secret id", "credential", "credentials", "creds",
        "session",
        "sessions", "auth", "password", "passwords", "decrypt", "log in", "sign in", "authenticate",
    ])

    /// The last words of a path or an operation where a password is sent.
    static let logins: WordList = .accusing([
        "log in", "log on", "sign in", "sign up", "authenticate", "auth", "password", "create session",
    ])

    /// The whole names of the field that a password stands beside.
    static let userNames: WordList = .accusing(["user", "user name", "login", "email"])

    /// The whole names of fields that say nothing about their value.
    static let nameless: WordList = .accusing(["params", "param", "args", "arguments", "value", "string"])

    /// The words of a link, or of its field's name, which say that to know the link is to have access.
    static let secretLinks: WordList = .accusing([
        "token", "tokens", "key", "secret", "auth", "reset", "password", "invite", "invitation", "verify", "confirm",
        "magic", "magic link", "hook", "hooks", "private", "ticket", "tickets", "rpc", "ping",
    ])

    /// The last words of a link's parameters that prove access, beside those of `credentials`.
    static let secretParameters: WordList = .accusing(["code", "sig", "signature", "hmac", "upload id"])

    /// The words after which a short value may be a password. `by` ends SQL's `IDENTIFIED BY`.
    static let passwordLeads: WordList = .accusing([
        "password", "passwd", "passphrase", "token", "secret", "psk", "identified by", "auth", "log in",
    ])

    /// The names of flags, and the types, which say that the value beside them is secret.
    static let secrecyMarks: WordList = .accusing([
        "masked", "sensitive", "secret", "is secret", "secure", "secured", "concealed", "is sensitive",
    ])

    // MARK: Stores of secrets

    /// A segment of their paths.
    static let stores: WordList = .excusing(["secret", "secrets", "cubbyhole"])

    /// Vault's stores may have any name, so they are known by a header and one of these segments.
    static let vault: (header: String, segments: WordList) = ("X-Vault-Token", .excusing(["kv", "data"]))

    /// The whole names of a stored value, or of the object that holds such values.
    static let payloads: WordList = .excusing([
        "data", "string data", "value", "values", "payload", "content", "secret value", "raw", "computed",
    ])

    /// The last words of names that describe a stored value, and are not one.
    static let descriptions: WordList = .excusing([
        "id", "type", "name", "keys", "time", "at", "version", "description",
    ])
}
