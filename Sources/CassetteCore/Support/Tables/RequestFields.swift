/// What the name of a parameter, a body's field or a claim says about whether its value matters in a request. A field that
/// no list excuses counts.
package enum RequestFields {
    /// The exact names, in lower case, of the parameters of a presigned URL that change each time it is signed.
    static let signingDates: Set<String> = ["x-amz-date", "x-goog-date", "expires", "se", "st", "skt", "ske"]

    /// The exact names of the claims that a client makes anew for each JWT.
    static let madeUpClaims: Set<String> = ["jti", "nonce"]

    /// In a JWT that only proves who the client is, exactly these claims come from its settings, as a key does.
    static let identityClaims: Set<String> = ["iss", "sub", "aud"]

    /// At the top of a body or in a query these name the operation, so no miss advises a rule that ignores them.
    package static let operation: WordList = .accusing(["method", "operation name", "query", "action"])
}
