import CassetteCore

/// Compares and merges response headers.
struct HeaderComparison {
    let old: Headers
    let new: Headers
    let context: ComparisonContext
    /// Whether the old response has a body. If not, no client depends on its media type.
    let hasBody: Bool
    /// The names whose change counts even if no rule watches them.
    var significantNames: [String] = ResponseHeaders.significant

    var differences: [Change] {
        var names = significantNames
        for header in context.watch.isEmpty ? [] : old.all + new.all
        where context.watch.covers(field(header.name)) && !names.contains(where: header.isNamed) {
            names.append(header.name)
        }
        return names.compactMap(change) + cookieDifferences
    }

    /// Whether a later request sends a value that only the new headers have.
    var holdsUsedValue: Bool {
        new.all.contains { header in
            isUsed(header) && !old.all.contains { $0.isNamed(header.name) && hasSameValues($0, header) }
        }
    }

    /// The headers that only the new response has, and that a client might read.
    var added: [Header] {
        let names = Set(old.all.map { $0.name.lowercased() })
        return new.all.filter { header in
            !names.contains(header.name.lowercased()) && header.cookieName == nil && !isExcused(header.name)
                && !HeaderKinds.describesDelivery(header.name)
        }
    }

    /// Returns the new headers in the old order. Volatile headers, such as `Date`, keep their old values.
    func merged(bodyChanged: Bool) -> Headers {
        func keepsOld(_ name: String) -> Bool {
            if isExcused(name) { return true }
            if context.watch.covers(field(name)) { return false }
            return HeaderKinds.followsBody(name) ? !bodyChanged : HeaderKinds.isVolatileInResponse(name)
        }
        var waiting = new.all
        var merged: [Header] = old.all.compactMap { header in
            guard let at = waiting.firstIndex(where: { $0.isNamed(header.name) && $0.cookieName == header.cookieName })
            else {
                return header.cookieName == nil && keepsOld(header.name) && !isSignificant(header) ? header : nil
            }
            let newHeader = waiting.remove(at: at)
            let isKept = keepsOld(header.name) && (!isUsed(newHeader) || hasSameValues(header, newHeader))
            let isSame = context.isSameText(Bytes(header.value), Bytes(newHeader.value), at: field(header.name))
            let keepsType = !header.isNamed("Content-Type") || old.mediaType == new.mediaType
            return isKept && keepsType || isSame ? header : header.taking(valueOf: newHeader)
        }
        merged += waiting.filter { $0.cookieName != nil || !isExcused($0.name) || isUsed($0) || isSignificant($0) }
        return Headers(merged)
    }

    private func change(_ name: String) -> Change? {
        guard old[name] != nil || new[name] != nil, let difference = difference(name) else { return nil }
        return Change(difference, because: evidence(of: difference.kind, in: name))
    }

    private func difference(_ name: String) -> Difference? {
        if name == "Content-Type", old[name] != nil, new[name] != nil, old.mediaType != new.mediaType {
            return Difference(field(name), .changed, old: old.mediaType, new: new.mediaType)
        }
        guard !isExcused(name) else { return nil }
        switch (old.joined(name), new.joined(name)) {
        case (nil, nil): return nil
        case (nil, let value?): return Difference(field(name), .added, new: value)
        case (let value?, nil): return Difference(field(name), .removed, old: value)
        case (let before?, let after?):
            // A multipart boundary is new each time.
            let isMultipart = name == "Content-Type" && before.hasPrefix("multipart/")
            if isMultipart || context.isSameText(Bytes(before), Bytes(after), at: field(name)) { return nil }
            return Difference(field(name), .changed, old: before, new: after)
        }
    }

    private func evidence(of kind: Difference.Kind, in name: String) -> Evidence {
        // A WebSocket's subprotocol decides what all its messages mean.
        if name == Subprotocols.header { return .subprotocolChanged }
        let isWatched = context.watch.covers(field(name))
        switch kind {
        case .added:
            let isNotice = isWatched || name == "Deprecation" || name == "Sunset"
            return isNotice ? .noticeAdded : .headerChanged
        case .removed:
            if context.optional.covers(field(name)) { return .optionalByRule }
            let isNeeded = isWatched || name == "Content-Type" && hasBody || name == "Location"
            return isNeeded ? .neededHeaderLost : .headerChanged
        default:
            guard name == "Content-Type", old.mediaType != new.mediaType else { return .valueChanged }
            return hasBody ? .formatChanged : .emptyBodyRetyped
        }
    }

    private var cookieDifferences: [Change] {
        guard !isExcused("Set-Cookie") else { return [] }
        let before = Set(old.all.compactMap(\.cookieName))
        let after = Set(new.all.compactMap(\.cookieName))
        return before.symmetricDifference(after).sorted().compactMap { name in
            let cookie = FieldPath(.response, .cookie, [.key(name)])
            guard !HeaderKinds.isCDNCookie(name), !context.ignore.covers(cookie), !context.optional.covers(cookie)
            else { return nil }
            return after.contains(name)
                ? Change(cookie, .added, because: .added, new: "a cookie")
                : Change(cookie, .removed, because: .headerChanged, old: "a cookie")
        }
    }

    /// An ignored header may also come and go.
    private func isExcused(_ name: String) -> Bool { context.ignore.covers(field(name)) }
    private func isSignificant(_ header: Header) -> Bool { ResponseHeaders.significant.contains(where: header.isNamed) }
    private func field(_ name: String) -> FieldPath { FieldPath(.response, .header, [.key(name)]) }

    private func fieldValues(of header: Header) -> [FieldValue] {
        var fieldValues: [FieldValue] = []
        header.forEachFieldValue(in: Bytes(header.value), side: .response) { fieldValues.append($0) }
        return fieldValues
    }

    private func isUsed(_ header: Header) -> Bool {
        context.usedValues != nil
            && fieldValues(of: header).contains { LinkCriteria.isLinkable($0) && context.isUsed($0) }
    }

    private func hasSameValues(_ left: Header, _ right: Header) -> Bool {
        fieldValues(of: left).elementsEqual(fieldValues(of: right)) {
            Placeholder.withoutClaims($0.value) == Placeholder.withoutClaims($1.value)
        }
    }
}
