/// Takes typed values out of a JSON file that people edit, and says where one is wrong.
package struct JSONObjectReader {
    let path: String
    let text: Bytes

    package init(path: String, text: Bytes) {
        self.path = path
        self.text = text
    }

    package func root() throws -> JSONValue {
        do { return try JSONValue(parsing: text) } catch { throw error.located(in: path, text: text) }
    }

    package func failure(_ message: String, at value: JSONValue) -> CassetteError {
        CassetteError(.badInput, message, at: FilePosition(path: path, text: text, offset: value.range.lowerBound))
    }

    /// Throws unless the value is an object that has only these keys, and none of them twice.
    package func checkKeys(of object: JSONValue, _ noun: String, allowed keys: [Bytes]) throws {
        guard object.kind == .object else { throw failure("\(noun) must be an object", at: object) }
        let count = keys.count
        var seenBits = 0
        try object.forEachMember { member in
            let name = member.key.content
            var place = 0
            while place < count, !(keys[place] == name) { place += 1 }
            guard place < count else {
                let names = keys.map(\.string)
                let hint = name.string.closest(among: names).map { "did you mean \"\($0)\"?" }
                let advice = hint ?? "the keys are \(names.joined(separator: ", "))"
                throw failure(
                    "unknown key \"\(name.string.shortened(to: 60).printable)\" in \(noun); \(advice)", at: member.key)
            }
            guard seenBits & 1 << place == 0 else {
                throw failure("\"\(name)\" stands twice in \(noun)", at: member.key)
            }
            seenBits |= 1 << place
        }
    }

    package func required(_ key: String, in object: JSONValue) throws -> JSONValue {
        guard let value = object[key] else { throw failure("\"\(key)\" is missing here", at: object) }
        return value
    }

    package func string(_ value: JSONValue, _ key: String) throws -> Bytes {
        guard value.kind == .string else { throw failure("\"\(key)\" must be a string", at: value) }
        return value.content
    }

    package func integer(_ value: JSONValue, _ key: String, in range: ClosedRange<Int>) throws -> Int {
        guard let number = value.integer, range.contains(number) else {
            throw failure(
                "\"\(key)\" must be a whole number from \(range.lowerBound) to \(range.upperBound)", at: value)
        }
        return number
    }

    package func transportError(_ value: JSONValue) throws -> TransportError {
        let name = try string(value, "error").string
        guard let error = TransportError.allCases.first(where: { $0.rawValue.equalsIgnoringCase(name) }) else {
            let names = TransportError.allCases.map(\.rawValue).joined(separator: ", ")
            throw failure("\"error\" must be one of \(names)", at: value)
        }
        return error
    }

    /// The value of a key that holds `true` or `false`. A key that is left out counts as `false`.
    func flag(_ key: String, in object: JSONValue) throws -> Bool {
        guard let value = object[key] else { return false }
        guard let flag = value.boolean else { throw failure("\"\(key)\" must be true or false", at: value) }
        return flag
    }

    package func array(_ value: JSONValue, _ key: String) throws -> [JSONValue] {
        guard value.kind == .array else { throw failure("\"\(key)\" must be an array", at: value) }
        return value.elements
    }

    /// Returns the strings of an array. A single string counts as an array of one.
    package func strings(_ value: JSONValue, _ key: String) throws -> [JSONValue] {
        let items = value.kind == .array ? value.elements : [value]
        if let odd = items.first(where: { $0.kind != .string }) {
            throw failure("\"\(key)\" must be a string or an array of strings", at: odd)
        }
        return items
    }
}
