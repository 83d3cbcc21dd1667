extension JSONValue {
    /// The same bytes for values that mean the same, whatever their key order, white space and spelling.
    package var canonical: Bytes { canonical(ignoring: FieldCursor(tails: [], wasCovered: false, ignoresCase: false)) }

    package func canonical(ignoring ignore: FieldCursor) -> Bytes {
        switch kind {
        case .number: return JSONNumber.canonical(raw)
        case .string: return JSONString.quote(content)
        case .boolean, .null: return raw
        case .array:
            return Bytes(
                joining: ["["] + elements.flatMap { [$0.canonical(ignoring: ignore.advanced(by: .anyIndex)), ","] } + [
                    "]"
                ])
        case .object:
            let parts = members.compactMap { member -> Bytes? in
                let inner = ignore.advanced(by: .key(member.name))
                return inner.isNamed
                    ? nil : Bytes(joining: [member.key.canonical, member.value.canonical(ignoring: inner), ","])
            }
            return Bytes(joining: ["{"] + parts.sorted() + ["}"])
        }
    }
}
