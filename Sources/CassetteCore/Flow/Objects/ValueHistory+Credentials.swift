/// Tells which values pick no object, so that a write may take whatever the latest answer had in their place.
///
/// Following an id in that way would steer the write to a stranger's record. So the answer is no unless there is
/// evidence, and a name such as `token` or the form of a time is not enough.
extension ValueHistory {
    func isCredential(_ use: Mention, seenAt sightings: [Sighting], in subject: RequestSubject) -> Bool {
        if use.isCredentialHeader { return true }
        if use.role == .segment { return false }
        // The client's own secret has no source.
        guard let source = sightings.first else { return use.isSecret }
        if ownCredentials.contains(use.value) { return true }
        // One of a list of tokens is an object like any other, as when the client revokes it.
        if sightings.contains(where: \.mention.isInList) { return false }
        if use.isNamedAsProof { return true }
        if use.field.part == .query, subject.url.signatureParameter != nil { return true }
        if use.role == .id, !use.isSecret { return false }
        return Self.wasHandedOutAsCredential(use, by: source, for: subject)
    }

    /// Whether the value is the version of the record that the path already picks.
    static func isValidator(_ use: Mention, seenAt sightings: [Sighting], in request: Request) -> Bool {
        guard use.role != .segment, !sightings.isEmpty else { return false }
        let isETag = sightings.contains { $0.mention.isInHeader && $0.mention.field.name == "etag" }
        if isETag, use.isDistinctive { return true }
        let isFromSameRecord = sightings.contains { sighting in
            // A page lists its records too, as links, though it has no array.
            let isListed = sighting.mention.isInList || sighting.mention.role == .segment
            return !isListed && sighting.subject.route.path == request.subject.route.path
        }
        guard request.isToOwnRecord || isFromSameRecord else { return false }
        if !use.isNamedAsID, Timestamp.whole(use.value) != nil {
            return request.isToOwnRecord || request.subject.isUpdate
        }
        // `DELETE /secrets/db?version=7` picks one of several versions.
        if use.isInteger, !request.isToOwnRecord, request.subject.isDelete { return false }
        return ObjectWords.validators.contains(use.words.last ?? "")
    }

    private static func wasHandedOutAsCredential(_ use: Mention, by source: Sighting, for subject: RequestSubject)
        -> Bool
    {
        let given = source.mention
        let isNamedAsCredential = use.isSecret || use.role == .credential
        if isNamedAsCredential, source.subject.isLogin, given.role != .id || use.isSecret { return true }
        // A short value may be equal to the source by chance.
        guard use.isDistinctive else { return false }
        if subject.isLogin || given.isNamedAsProof || given.field.part == .cookie { return true }
        if given.role == .credential, source.subject.isLogin || given.isInHeader && !given.isInLocation { return true }
        let isOAuthRedirect = given.isInLocation && (given.words == ["code"] || given.words == ["state"])
        return isOAuthRedirect
    }
}

extension Mention {
    /// Whether it is a cookie, a precondition, or a header that says who sends the request.
    var isCredentialHeader: Bool {
        if field.part == .cookie { return true }
        guard isInHeader else { return false }
        return isSecret || role == .credential || field.name?.hasPrefix("if-") == true
    }

    fileprivate var isNamedAsProof: Bool {
        let name = (position.place.inner ?? field).name ?? ""
        // Laravel and Symfony call their CSRF field `_token`.
        return name == "_token" || name.hasSuffix("[_token]")
            || role == .credential && ObjectWords.proofs.occurs(in: name)
    }
}
