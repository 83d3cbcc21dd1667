/// A PKCE challenge is the hash of a verifier that a later request sends (RFC 7636), so the two must stay a pair.
enum PKCEPairs {
    private static let challengeName: String = "code_challenge"
    private static let verifierName: String = "code_verifier"

    /// Where the file would hold a challenge and a verifier of different runs, it gets the live ones.
    /// - Parameter stored: The interactions as the file is to hold them, in the order of the captured ones.
    static func mend(_ stored: inout [Interaction], captured: [Interaction]) {
        var positions: [Bytes: Int] = [:]
        for (position, request) in captured.map(\.request).enumerated() {
            if let challenge = request.parameter(challengeName) { positions[challenge] = position }
            guard let verifier = request.parameter(verifierName), let start = positions[challenge(for: verifier)],
                let storedVerifier = stored[position].request.parameter(verifierName),
                let storedChallenge = stored[start].request.parameter(challengeName),
                !Placeholder.occurs(in: storedVerifier), !Placeholder.occurs(in: storedChallenge),
                storedChallenge != challenge(for: storedVerifier)
            else { continue }
            stored[start].replace(storedChallenge, with: challenge(for: verifier))
            stored[position].replace(storedVerifier, with: verifier)
        }
    }

    private static func challenge(for verifier: Bytes) -> Bytes { Digest.sha256.of(verifier).base64URLEncoded }
}

extension Interaction {
    fileprivate mutating func replace(_ old: Bytes, with new: Bytes) {
        guard old != new, !old.isEmpty else { return }
        func change(_ leaf: FieldValue) -> Splice? {
            leaf.value.find(old) == nil ? nil : leaf.splice(leaf.value.replacingAll(old, with: new))
        }
        request = request.rewritingFieldValues(change) ?? request
        response = response?.rewritingFieldValues(change) ?? response
    }
}
