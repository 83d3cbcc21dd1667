/// OAuth's proof that one client has begun and ended a login (RFC 7636).
package enum PKCE {
    package static let challengeName: String = "code_challenge"
    package static let verifierName: String = "code_verifier"

    /// The challenge of the method `S256`.
    package static func challenge(for verifier: Bytes) -> Bytes { Digest.sha256.of(verifier).base64URLEncoded }
}
