/// What the name of a field says about a long random value in it.
enum NameHint {
    /// It is an id, a name or a link.
    case identifier
    /// It is a cursor, the public half of a key, or the like.
    case isPublic
    /// It is a hash, unless the route hands out credentials.
    case hash
    /// It says whose request this is, or where it belongs.
    case scope
    /// It sounds like a credential.
    case accusing
    /// It is the id of a secret or a session, which may be the credential itself.
    case secretID
    case neutral

    init(_ spelled: String) {
        // The number in `key1` says nothing, but that in `sha256` is a part of its word.
        let name = SecretNames.withoutDigits(spelled)
        if DoubtWords.secretIDs.ends(name) {
            self = .secretID
        } else if DoubtWords.identifiers.ends(name) {
            self = .identifier
        } else if SecretNames.isPagingToken(spelled) || DoubtWords.publicKeyParts.contains(spelled) {
            self = .isPublic
        } else if DoubtWords.credentials.ends(name) {
            // The last word says what a value is, and only the one before it can take that back.
            let kind = Words.split(name).dropLast().joined(separator: " ")
            self = DoubtWords.publicKinds.ends(kind) ? .isPublic : .accusing
        } else if DoubtWords.publicValues.occurs(in: spelled) {
            self = .isPublic
        } else if DoubtWords.credentials.occurs(in: name), !DoubtWords.hashes.ends(spelled) {
            self = .accusing
        } else if DoubtWords.hashes.occurs(in: spelled) {
            self = .hash
        } else {
            self = DoubtWords.scopes.ends(name) ? .scope : .neutral
        }
    }

    /// The hint of a header's name, for which the tables about headers speak first.
    init(header name: String, side: FieldPath.Side) {
        self.init(name)
        if SecretNames.isPlainKeyHeader(name) { self = .isPublic }
        guard self == .neutral || self == .hash || self == .scope else { return }
        let isExcused =
            side == .request
            ? HeaderExcuse(forName: name) != nil || RequestHeaders.signatures.ends(name)
                || name.lowercased().hasPrefix("if-")
            : HeaderKinds.isVolatileInResponse(name) || HeaderKinds.describesDelivery(name)
        if isExcused || HeaderKinds.followsBody(name) || name.equalsIgnoringCase("Location") { self = .isPublic }
    }

    var accuses: Bool { self == .accusing || self == .secretID }
}
