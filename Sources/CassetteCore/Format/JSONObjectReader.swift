/// Takes typed values out of a JSON file that people edit, and says where one is wrong.
package struct JSONObjectReader {
    let path: String
    let text: Bytes

    package init(path: String, text: Bytes) {
        self.path = path
        self.text = text
    }

    package func failure(_ message: String, at value: JSONValue) -> CassetteError {
        CassetteError(.badInput, message, at: FilePosition(path: path, text: text, offset: value.range.lowerBound))
    }

    /// An object's values in the order of `keys`. A key that is unknown or repeated is an error.
    package func values(of object: JSONValue, _ noun: String, keys: [Bytes]) throws -> [JSONValue?] {
        guard object.kind == .object else { throw failure("\(noun) must be an object", at: object) }
        let count = keys.count
        var values = [JSONValue?](repeating: nil, count: count)
        // Keys mostly stand in their order, so each search goes on from where the last one ended.
        var place = count - 1
        try object.forEachMember { member in
            let name = member.key.content
            var tries = 0
            while tries < count, !(keys[place] == name) {
                place = (place + 1) % count
                tries = tries + 1
            }
            guard tries < count else {
                let names = keys.map(\.string)
                let hint = name.string.closest(among: names).map { "did you mean \"\($0)\"?" }
                let advice = hint ?? "the keys are \(names.joined(separator: ", "))"
                throw failure(
                    "unknown key \"\(name.string.shortened(to: 60).printable)\" in \(noun); \(advice)", at: member.key)
            }
            guard values[place] == nil else { throw failure("\"\(name)\" stands twice in \(noun)", at: member.key) }
            values[place] = member.value
        }
        return values
    }

    package func required(_ value: JSONValue?, _ key: String, in object: JSONValue) throws -> JSONValue {
        guard let value else { throw failure("\"\(key)\" is missing here", at: object) }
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

    package func array(_ value: JSONValue, _ key: String) throws -> [JSONValue] {
        guard value.kind == .array else { throw failure("\"\(key)\" must be an array", at: value) }
        return value.elements
    }

    /// The strings of an array, or one string that stands alone.
    package func strings(_ value: JSONValue, _ key: String) throws -> [JSONValue] {
        let items = value.kind == .array ? value.elements : [value]
        if let odd = items.first(where: { $0.kind != .string }) {
            throw failure("\"\(key)\" must be a string or an array of strings", at: odd)
        }
        return items
    }
}
