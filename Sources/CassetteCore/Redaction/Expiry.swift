extension HTTPResponse {
    /// The response as if it were sent `now`: cookie expiry and the time claims of redacted JWTs move forward by
    /// the age of its `Date`, so that a recording never expires.
    /// - Returns: Nil if it has no such times.
    func movingExpiry(to now: Int) -> HTTPResponse? {
        // Every placeholder has an underscore, which is a quick first test.
        guard
            headers.contains(where: { $0.isNamed("Set-Cookie") || $0.value.includes(byte: .underscore) })
                || Placeholder.occurs(in: body.bytes),
            let recorded = headers["Date"].flatMap(HTTPDate.parse)
        else { return nil }
        let age = now - recorded
        let moved = rewriting { place, text in
            var splices = Placeholder.all(in: text).compactMap { Self.claims($0, in: text, movedBy: age) }
            if case .header(let header) = place, header.isNamed("Set-Cookie") {
                splices += Self.expires(in: text, movedBy: age)
            }
            return splices
        }
        return moved.map { age > 0 ? $0 : self }
    }

    private static func expires(in cookie: Bytes, movedBy age: Int) -> [Splice] {
        cookie.ranges(separatedBy: .semicolon).dropFirst().map(cookie.trimming).compactMap { range in
            guard let (name, value) = cookie.slice(range).string.cut(at: .equals), name.equalsIgnoringCase("Expires"),
                let time = HTTPDate.parse(value)
            else { return nil }
            return Splice(range, with: "\(name)=\(HTTPDate.format(time + age))")
        }
    }

    private static func claims(_ token: Placeholder, in text: Bytes, movedBy age: Int) -> Splice? {
        guard let range = token.claimsRange, let claims = text.slice(range).base64Decoded,
            let json = JSONValue(container: claims)
        else { return nil }
        let splices = json.members.filter { ["exp", "iat", "nbf", "auth_time"].contains($0.name) }.compactMap {
            member in
            member.value.double.flatMap { Int(exactly: $0.rounded(.down)) }.map {
                Splice(member.value.range, with: Bytes(String($0 &+ age)))
            }
        }
        return splices.isEmpty ? nil : Splice(range, with: claims.applying(splices).base64URLEncoded)
    }
}
