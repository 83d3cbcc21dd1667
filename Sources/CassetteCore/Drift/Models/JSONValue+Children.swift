extension JSONValue {
    /// The members of an object or the elements of an array, each with the step that leads to it.
    var childrenByStep: [(step: FieldPath.Step, value: JSONValue)] {
        guard kind == .object else { return elements.enumerated().map { (.index($0.offset), $0.element) } }
        return members.map { (.key($0.name), $0.value) }
    }

    func leaves(at field: FieldPath) -> [(field: FieldPath, value: JSONValue)] {
        guard isContainer else { return [(field, self)] }
        return childrenByStep.flatMap { $0.value.leaves(at: field.appending($0.step)) }
    }

    /// Returns the edits that remove members from an object, each with one of the commas beside it.
    func splicesRemovingMembers(where isRemoved: (Member) -> Bool) -> [Splice] {
        let all = members
        let flags = all.map(isRemoved)
        let lastKept = flags.lastIndex(of: false) ?? -1
        return all.indices.filter { flags[$0] }.map { position in
            let start = all[position].key.range.lowerBound
            guard position > lastKept else { return Splice(start..<all[position + 1].key.range.lowerBound, with: "") }
            let from = position == 0 ? start : all[position - 1].value.range.upperBound
            return Splice(from..<all[position].value.range.upperBound, with: "")
        }
    }

    /// Another value of the same type. A container and null have none.
    var varied: Bytes? {
        switch kind {
        case .boolean: boolean == true ? "false" : "true"
        case .number: raw == "7" ? "8" : "7"
        case .string: raw == "\"7\"" ? "\"8\"" : "\"7\""
        case .null, .array, .object: nil
        }
    }

    /// Returns a value of another type that says the same where it can, as `"5"` does for `5`.
    func converted(to other: Kind) -> Bytes {
        switch other {
        case .null: "null"
        case .boolean: "true"
        case .number: (try? JSONValue(parsing: content))?.kind == .number ? content : "1"
        case .string: isContainer ? "\"1\"" : JSONString.quote(raw)
        case .array: "[]"
        case .object: "{}"
        }
    }
}

extension [JSONValue] {
    /// The values of all these objects by key, with the keys in the order in which they first appear.
    var valuesByKey: [(key: String, values: [JSONValue])] {
        var columns: [(key: String, values: [JSONValue])] = []
        var positions: [Bytes: Int] = [:]
        for object in self {
            object.forEachMember { member in
                let position = positions[member.key.content] ?? columns.count
                if position == columns.count {
                    positions[member.key.content] = position
                    columns.append((member.name, []))
                }
                columns[position].values.append(member.value)
            }
        }
        return columns
    }

    /// What a step leads to in any of these values.
    func children(at step: FieldPath.Step) -> [JSONValue] {
        if case .key(let key) = step { return compactMap { $0[key] } }
        return flatMap(\.childrenByStep).filter { step.accepts($0.step) }.map(\.value)
    }

    func splices(writing text: Bytes) -> [Splice] { map { Splice($0.range, with: text) } }
}
