/// An interaction whose answer handed out a token.
package struct Login {
    package let index: Int
    /// The names of the tokens' placeholders.
    package let tokens: Set<String>
}

extension ValueFlow {
    /// The logins among redacted interactions.
    ///
    /// A hidden value of a response is a token if the client had not sent it before, and either sends it later or it is
    /// named as one. Cookies are left out, because many servers set one on every answer, and none outlives its test.
    package var logins: [Login] {
        var known: Set<String> = []
        var logins: [Login] = []
        for (index, interaction) in interactions.enumerated() {
            guard var response = interaction.response else { continue }
            response.headers["Set-Cookie"] = nil
            let tokens = response.placeholderNames.subtracting(known).filter { name in
                guard let trace = trace(ofPlaceholder: name), !trace.wasSent(before: .response(index)) else {
                    return false
                }
                return trace.firstSent != nil || name.includes("TOKEN")
            }
            known.formUnion(tokens)
            if !tokens.isEmpty { logins.append(Login(index: index, tokens: tokens)) }
        }
        return logins
    }
}
