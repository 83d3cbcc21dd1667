extension FieldPath {
    /// Reads a field that a rule can name.
    package init(parsing text: String) throws {
        func failure(_ reason: String) -> CassetteError {
            CassetteError(.badInput, "'\(text.printable.shortened(to: 200))' is not a field: \(reason)")
        }
        let bytes = Bytes(text)
        let sideEnd = bytes.skip(from: 0) { $0.isLetter }
        guard let side = Side(rawValue: bytes.slice(0..<sideEnd).string.lowercased()), bytes.hasPrefix(".", at: sideEnd)
        else { throw failure("it must start with 'request.' or 'response.', as in response.body.updatedAt") }

        let parts: [Part] =
            side == .request ? [.origin, .path, .query, .header, .cookie, .body] : [.header, .cookie, .body, .events]
        var at = bytes.skip(from: sideEnd + 1) { $0.isWord }
        let word = bytes.slice(sideEnd + 1..<at).string.lowercased()
        guard let part = Part(rawValue: word), parts.contains(part) else {
            let names = parts.map(\.rawValue)
            let hint = word.closest(among: names).map { "did you mean \(side).\($0)?" }
            throw failure(hint ?? "after '\(side).' comes one of \(names.joined(separator: ", "))")
        }

        var steps: [Step] = []
        while at < bytes.count {
            if bytes.hasPrefix("..", at: at) {
                steps.append(.anyDepth)
                at += bytes.hasPrefix("[", at: at + 2) ? 2 : 1
            }
            guard let (step, end) = Self.step(in: bytes, at: at) else {
                throw failure("expected .name, .*, [0], [*] or [\"name\"] at character \(at + 1)")
            }
            steps.append(step)
            at = end
        }
        self.init(side, part, steps)
        if let reason = misuse { throw failure(reason) }
    }

    private static func step(in text: Bytes, at start: Int) -> (Step, end: Int)? {
        if text[start] == .dot {
            if text.hasPrefix("*", at: start + 1) { return (.anyKey, start + 2) }
            let end = text.skip(from: start + 1) { isBare($0) || $0 >= 0x80 }
            return end > start + 1 ? (.key(text.slice(start + 1..<end).string), end) : nil
        }
        if text.hasPrefix("[*]", at: start) { return (.anyIndex, start + 3) }
        if text.hasPrefix("[\"", at: start) {
            var end = start + 2
            while end < text.count, text[end] != .quote { end += text[end] == .backslash ? 2 : 1 }
            guard text.hasPrefix("\"]", at: end),
                let key = try? JSONValue(parsing: text.slice(start + 1..<end + 1)).string
            else { return nil }
            return (.key(key), end + 2)
        }
        let end = text.skip(from: start + 1) { $0.isDigit }
        guard text[start] == UInt8(ascii: "["), text.hasPrefix("]", at: end),
            let index = Int(text.slice(start + 1..<end).string)
        else { return nil }
        return (.index(index), end + 1)
    }

    /// The reason why no value could ever have this name, or nil if the field is valid.
    private var misuse: String? {
        switch (part, steps.first) {
        case (.body, _), (_, nil), (.events, .index), (.events, .anyIndex), (.events, .anyDepth): nil
        case (.origin, _): "the origin has no fields; write request.origin"
        case (.events, _): "events are numbered, as in response.events[*].delta"
        case (.path, .index) where steps.count == 1, (.path, .anyIndex) where steps.count == 1: nil
        case (.path, _): "path segments are numbered from 0, as in request.path[1]"
        case (_, .key) where steps.count == 1, (_, .anyKey) where steps.count == 1: nil
        default: "a \(part) has one name; write a name with dots or brackets as \(side).\(part)[\"a.b\"]"
        }
    }
}
