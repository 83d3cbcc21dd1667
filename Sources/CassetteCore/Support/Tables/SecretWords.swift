/// The words that say whether a value is a secret.
enum SecretWords {
    // MARK: Names that accuse

    /// The whole names of secrets.
    static let names: WordList = .accusing([
        "pwd", "jwt", "bearer", "credential", "credentials", "session id", "code verifier", "otp",
        "client assertion", "saml response", "api keys", "csrf", "xsrf", "user pass", "x auth", "x session id",
        "jsessionid", "phpsessid", "secret key base", "oauth verifier", "secret string", "secret binary",
        "secure string", "x amz signature", "x amz credential", "x goog signature", "x goog credential", "mnemonic",
        "seed phrase", "recovery codes", "backup codes",
    ])

    /// How the names of secrets end.
    static let endings: WordList = .accusing([
        "password", "passwd", "passphrase", "password confirmation", "password confirm", "secret", "token", "api key",
        "app key", "access key", "access key id", "secret key", "private key", "auth key", "subscription key",
        "license key", "session key", "master key", "application key", "functions key", "signing key", "consumer key",
        "authorization", "passcode", "connection string", "account key", "encryption key", "client key", "server key",
        "admin key",
    ])

    /// The last word of a password's name, as in `db_pass`. It must be whole, or `bypass` would be one.
    static let passwords: WordList = .accusing([
        "pass", "pwd", "pw", "psw", "passwd", "password", "passphrase", "passcode",
    ])

    /// The entries of a password form, as in `{"password": {"first": …, "second": …}}`.
    static let passwordEntries: WordList = .accusing([
        "first", "second", "new", "old", "current", "confirm", "confirmation", "repeat", "plain",
    ])

    /// The whole names of values that are no credentials, but say whose account it is.
    static let accounts: WordList = .accusing([
        "openai organization", "openai project", "anthropic organization id", "anthropic workspace id",
        "x goog user project",
    ])

    /// The whole names of values that are secret if they are long and look generated.
    static let namesOfGeneratedSecrets: WordList = .accusing([
        "access", "refresh", "assertion", "authentication", "x authentication", "token value",
    ])

    /// The whole names of values that may be secret outside JSON.
    static let vagueNames: WordList = .accusing(["key", "app id", "code", "sid", "sig"])

    /// How the names of such values end.
    static let vagueEndings: WordList = .accusing(["signature", "credential"])

    /// Among those names, the words that make even a short value secret in a query or a header.
    static let signatures: WordList = .accusing(["sig", "signature", "signed", "signing"])

    /// The words before `token` that make even a short word a secret.
    static let credentialTokens: WordList = .accusing([
        "access", "refresh", "id", "auth", "authentication", "authenticity", "authorization", "api", "sess", "session",
        "bearer", "csrf", "csrf middleware", "xsrf", "secure", "security", "private", "client", "user", "bot",
    ])

    /// The words in the name of a cookie that is secret however short it is.
    static let sessionCookies: WordList = .accusing([
        "sess", "session", "sessions", "sess id", "session id", "session data", "session cookie", "sid", "token",
        "tokens", "token id", "auth", "auth id", "auth cookie", "authentication", "authenticated", "authorization",
        "csrf", "xsrf", "jwt", "key", "keys", "keycloak", "secret", "asp net", "asp net core", "identity", "login",
        "logged", "logged in", "remember", "remember me",
    ])

    /// The whole names of secrets under which a word or a small number is none, unless it is sent in a login.
    static let vagueSecrets: WordList = .accusing(["pass", "auth"])

    // MARK: Names that excuse

    /// The words before `token` that make it a cursor, or a guard against sending twice.
    static let pagingTokens: WordList = .excusing([
        "page", "pages", "paging", "pagination", "next", "next page", "prev", "prev page", "previous", "continue",
        "continuation", "cursor", "sync", "next sync", "resume", "skip", "delta", "idempotency", "idempotence",
        "idempotent", "forward", "backward", "marker", "since",
    ])

    /// The words before `key` that make a header no credential.
    static let plainKeys: WordList = .excusing([
        "idempotency", "idempotence", "idempotent", "cache", "request", "partition", "public", "object", "routing",
        "surrogate", "trace", "limit", "rate limit", "quota",
    ])

    /// The words before `pass` that make it a ticket or a step.
    static let otherPasses: WordList = .excusing([
        "boarding", "first", "second", "last", "season", "day", "battle", "render", "low", "high", "is", "did", "game",
        "num", "test", "tests",
    ])

    /// Under these keys, a `token` is a piece of text that a language model wrote.
    static let modelTextParents: WordList = .excusing([
        "logprob", "logprobs", "prefill", "top candidates", "chosen candidates",
    ])

    /// Under a name with this word, a response may have a label or a hint.
    static let labelledPasswords: WordList = .excusing(["password"])

    /// The words in the name of a cookie that holds a preference.
    static let preferenceCookies: WordList = .excusing([
        "theme", "lang", "language", "locale", "time zone", "tz", "currency", "country", "country code", "region",
        "mode", "dark mode", "consent", "cookie consent", "version",
    ])

    // MARK: Values that excuse

    /// What a response has under a secret name to describe a setting.
    static let settings: WordList = .excusing([
        "required", "optional", "enabled", "disabled", "none", "null", "true", "false", "yes", "no", "on", "off", "set",
        "unset", "not set", "string", "hidden", "missing", "invalid", "expired", "default",
    ])

    /// Dummy secrets that are also ordinary text, besides the names of secrets. They are replaced only in their field.
    static let commonValues: WordList = .excusing([
        "access token", "refresh token", "client secret", "undefined", "required", "redacted", "localhost",
    ])

    /// The words in the name of a WebSocket's subprotocol.
    static let subprotocols: WordList = .excusing([
        "graphql", "json", "json rpc", "mqtt", "mqttv3", "stomp", "wamp", "chat", "binary", "base64", "base64url",
        "proto", "protobuf", "protocol", "msgpack", "realtime",
    ])

    // MARK: Keys that pass a name on
    // Every value of every body is tested against these, so they are exact sets, which need no splitting into words.

    /// The keys that wrap a value and leave its name to the key outside, as in DynamoDB's `{"password": {"S": …}}`.
    static let wrappers: NameSet = [
        "value", "Value", "S", "SS", "B", "N", "stringValue", "StringValue", "string_value",
    ]

    /// The folded keys whose value names the value beside it.
    static let labels: NameSet = [
        "name", "key", "parameterkey", "parametername", "optionname", "field", "header", "type", "path", "keyname",
        "label", "attribute",
    ]

    /// The folded keys of a value that such a label names.
    static let labelledValues: NameSet = [
        "value", "val", "string", "data", "content", "parametervalue", "stringvalue", "currentvalue", "values",
    ]

    /// Fields that show what the value beside them is: the field, its value if that matters, the field beside it, and
    /// the name to judge that one by.
    static let signs: [(field: String, value: Bytes?, names: String, label: String)] = [
        ("policy", nil, "signature", "x-amz-signature")
    ]
}
