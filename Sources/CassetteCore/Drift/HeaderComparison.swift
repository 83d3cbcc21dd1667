/// Compares and merges response headers.
struct HeaderComparison {
    let old: Headers
    let new: Headers
    let context: ComparisonContext
    /// Whether the old response has a body. If not, no client depends on its media type.
    let hasBody: Bool
    /// The names whose change counts even if no rule watches them.
    var significantNames: [String] = HeaderKinds.significant

    var differences: [Difference] {
        var names = significantNames
        for header in context.watch.isEmpty ? [] : old.all + new.all
        where context.watch.covers(field(header.name)) && !names.contains(where: header.isNamed) {
            names.append(header.name)
        }
        return names.compactMap(difference).map(Self.graded) + cookieDifferences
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

    private func difference(_ name: String) -> Difference? {
        guard old[name] != nil || new[name] != nil else { return nil }
        let isWatched = context.watch.covers(field(name))
        switch (old.joined(name), new.joined(name)) {
        case (nil, nil):
            return nil
        case (nil, let value?):
            let isAdditive = isWatched || name == "Deprecation" || name == "Sunset"
            return isExcused(name) ? nil : Difference(field(name), .added, isAdditive ? .additive : .values, new: value)
        case (let value?, nil):
            let isNeeded =
                (isWatched || name == "Content-Type" && hasBody || name == "Location")
                && !context.optional.covers(field(name))
            return isExcused(name) ? nil : Difference(field(name), .removed, isNeeded ? .breaking : .values, old: value)
        case (let before?, let after?):
            if name == "Content-Type", old.mediaType != new.mediaType {
                return Difference(
                    field(name), .changed, hasBody ? .breaking : .values, old: old.mediaType, new: new.mediaType)
            }
            // A multipart boundary is new each time.
            let isSame =
                context.isSameText(Bytes(before), Bytes(after), at: field(name))
                || name == "Content-Type" && before.hasPrefix("multipart/")
            return isSame || context.ignore.covers(field(name))
                ? nil : Difference(field(name), .changed, old: before, new: after)
        }
    }

    /// A WebSocket's subprotocol decides what all its messages mean.
    private static func graded(_ difference: Difference) -> Difference {
        guard difference.field.name == Subprotocols.header else { return difference }
        return Difference(difference.field, difference.kind, .breaking, old: difference.old, new: difference.new)
    }

    private var cookieDifferences: [Difference] {
        guard !isExcused("Set-Cookie") else { return [] }
        let before = Set(old.all.compactMap(\.cookieName))
        let after = Set(new.all.compactMap(\.cookieName))
        return before.symmetricDifference(after).sorted().compactMap { name in
            let cookie = FieldPath(.response, .cookie, [.key(name)])
            guard !HeaderKinds.isCDNCookie(name), !context.ignore.covers(cookie), !context.optional.covers(cookie)
            else { return nil }
            return after.contains(name)
                ? Difference(cookie, .added, .additive, new: "a cookie") : Difference(cookie, .removed, old: "a cookie")
        }
    }

    /// An ignored header may also come and go.
    private func isExcused(_ name: String) -> Bool { context.ignore.covers(field(name)) }
    private func isSignificant(_ header: Header) -> Bool { HeaderKinds.significant.contains(where: header.isNamed) }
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
