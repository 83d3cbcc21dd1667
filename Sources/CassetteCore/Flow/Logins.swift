/// An interaction whose answer handed out a token.
struct Login {
    let index: Int
    /// The names of the tokens' placeholders.
    let tokens: Set<String>
}

extension [Interaction] {
    /// The logins among redacted interactions.
    ///
    /// A hidden value of a response is a token if the client had not sent it before, and either sends it later or it is
    /// named as one. Cookies are left out, because many servers set one on every answer, and none outlives its test.
    var logins: [Login] {
        let namesSent = map(\.request.placeholderNames)
        let everSent = namesSent.reduce(into: Set<String>()) { $0.formUnion($1) }
        var known: Set<String> = []
        var logins: [Login] = []
        for index in indices {
            known.formUnion(namesSent[index])
            guard var response = self[index].response else { continue }
            response.headers["Set-Cookie"] = nil
            let issued = response.placeholderNames.subtracting(known)
            known.formUnion(issued)
            let tokens = issued.filter { everSent.contains($0) || $0.includes("TOKEN") }
            if !tokens.isEmpty { logins.append(Login(index: index, tokens: tokens)) }
        }
        return logins
    }
}
