/// The document inside a value that holds a secret: the claims of a JWT, or what base64 wraps.
enum Payload {
    /// The fields of the document in which a live one differs. Its times do not count, since no recording has
    /// their distances.
    static func mismatches(of recorded: Bytes, with live: Bytes, plainValues: Bool = true) -> [FieldPath] {
        let found = key(of: recorded).mismatches(with: key(of: live), plainValues: plainValues)
        return found.filter { mismatch in
            guard let old = mismatch.old?.text, let new = mismatch.new?.text else { return true }
            if RequestFields.madeUpClaims.contains(mismatch.field.name ?? "") { return false }
            return Timestamp.whole(old) == nil || Timestamp.whole(old)?.formName != Timestamp.whole(new)?.formName
        }.map(\.field)
    }

    /// The claims of a JWT, whether or not its signature is hidden.
    static func claims(ofJWT token: Bytes) -> Bytes? {
        let parts = token.ranges(separatedBy: .dot)
        return parts.count == 3 ? token.slice(parts[1]).base64Decoded : nil
    }

    private static func key(of document: Bytes) -> MatchKey {
        guard let url = HTTPURL("http://payload.invalid/") else { return MatchKey() }
        return MatchKey(HTTPRequest(url: url, body: Body(document)), rules: Rules())
    }
}
