/// The words that say whether a time beside a token moves forward on replay.
enum ExpiryWords {
    /// The words in the name of a time at which a token stops being valid.
    static let expiries: WordList = .accusing([
        "expire", "expires", "expired", "expiry", "expiration", "expire at", "expires at", "expires on", "expire date",
        "expiry date", "expiration date", "expire time", "expiry time", "expiration time", "valid until", "valid to",
        "valid thru", "not after", "refresh after", "refresh on",
    ])

    /// The words in the name of a hidden value that can expire.
    static let tokens: WordList = .accusing([
        "token", "key", "secret", "credential", "credentials", "session", "jwt", "auth", "authorization", "access",
        "ticket", "signature", "password", "code",
    ])

    /// The whole names of the seconds for which a token is valid.
    static let lifetimes: WordList = .accusing(["expires in", "expire in", "expires", "valid for", "ttl", "lifetime"])

    /// The whole names of times from which a client counts `expires_in`.
    static let issues: WordList = .accusing(["issued at", "issued", "created at", "iat", "not before", "nbf"])

    /// The claims of a JWT that are times.
    static let claims: NameSet = ["exp", "iat", "nbf", "auth_time"]

    /// Parts of the names of expiries, without the first letter, whose case varies. A response with none is not parsed.
    static let traces: [Bytes] = ["xpir", "alid", "fter", "\"exp\"", "efresh_on", "\"ttl\"", "ifetime"]
}
