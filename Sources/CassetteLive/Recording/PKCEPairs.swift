import CassetteCore

/// A PKCE challenge is the hash of a verifier that a later request sends (RFC 7636), so the two must stay a pair.
enum PKCEPairs {
    /// Where the file would hold a challenge and a verifier of different runs, it gets the live ones.
    /// - Parameter stored: The interactions as the file is to hold them, in the order of the captured ones.
    static func mend(_ stored: inout [Interaction], captured: [Interaction]) {
        var positions: [Bytes: Int] = [:]
        for (position, request) in captured.map(\.request).enumerated() {
            if let challenge = request.parameter(PKCE.challengeName) { positions[challenge] = position }
            guard let verifier = request.parameter(PKCE.verifierName),
                let start = positions[PKCE.challenge(for: verifier)],
                let storedVerifier = stored[position].request.parameter(PKCE.verifierName),
                let storedChallenge = stored[start].request.parameter(PKCE.challengeName),
                !Placeholder.occurs(in: storedVerifier), !Placeholder.occurs(in: storedChallenge),
                storedChallenge != PKCE.challenge(for: storedVerifier)
            else { continue }
            stored[start].take(PKCE.challenge(for: verifier), inPlaceOf: storedChallenge)
            stored[position].take(verifier, inPlaceOf: storedVerifier)
        }
    }
}

extension Interaction {
    fileprivate mutating func take(_ live: Bytes, inPlaceOf recorded: Bytes) {
        let binding = Binding(recorded: recorded, live: live, scope: .text, cause: .madeUp(on: Route(of: request)))
        let bindings = Bindings([binding])
        if let translated = bindings.translate(request, to: .live) { request = translated }
        if let old = response, let translated = bindings.translate(old, to: .live) { response = translated }
    }
}
