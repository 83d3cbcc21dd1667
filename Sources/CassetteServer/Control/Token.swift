import CassetteCore

/// The secret that guards a server that others can reach.
package enum Token {
    package static func random() -> String {
        Bytes((0..<18).map { _ in UInt8.random(in: .min ... .max) }).base64URLEncoded.string
    }

    /// Whether the credentials hold the token, either after `Bearer` or as the password of `Basic`.
    static func isPresented(_ token: String, in credentials: String?) -> Bool {
        guard let (scheme, value) = credentials?.cut(at: .space) else { return false }
        let isBasic = scheme.equalsIgnoringCase("Basic")
        guard isBasic || scheme.equalsIgnoringCase("Bearer"),
            let given = isBasic ? Bytes(value).base64Decoded?.string.cut(at: .colon)?.after : value.trimmed
        else { return false }
        // Every byte is compared, so that the time taken tells nothing of the token.
        return given.utf8.count == token.utf8.count && zip(given.utf8, token.utf8).reduce(0) { $0 | ($1.0 ^ $1.1) } == 0
    }
}
