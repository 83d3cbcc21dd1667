package struct Header: Hashable, Sendable {
    package var name: String
    package var value: String
    /// Whether the value's bytes are not UTF-8. Each character of `value` then stands for one byte.
    package var isLatin1: Bool = false

    package init(_ name: String, _ value: String) {
        self.name = name
        self.value = value
    }

    /// Reads `Name: value`. It fails if the name is not a token, or if the value holds a line break or a null byte.
    package init?(line: Bytes) {
        let colon = line.skip(from: 0) { $0.isToken }
        guard colon > 0, colon < line.count, line[colon] == .colon,
            line.find(.lineFeed) == nil, line.find(.carriageReturn) == nil, line.find(0) == nil
        else { return nil }
        let bytes = line.slice(line.trimming(colon + 1..<line.count))
        self.init(line.string(from: 0, to: colon), bytes.string)
        guard !bytes.equals(value) else { return }
        value = String(String.UnicodeScalarView(bytes.map { Unicode.Scalar($0) }))
        isLatin1 = true
    }

    /// The value as it is on the wire.
    package var valueBytes: Bytes {
        isLatin1
            ? Bytes(value.unicodeScalars.flatMap { UInt8(exactly: $0.value).map { [$0] } ?? Array($0.utf8) })
            : Bytes(value)
    }

    /// This header's name, as it is spelled, with the value of another.
    package func taking(valueOf other: Header) -> Header {
        var header = other
        header.name = name
        return header
    }

    package var line: String { value.isEmpty ? name + ":" : name + ": " + value }

    package func isNamed(_ other: String) -> Bool {
        name.equalsIgnoringCase(other)
    }

    /// This runs for every header of every message, so the name's length is checked first to save comparisons.
    fileprivate var isHopByHop: Bool {
        switch name.utf8.count {
        // `TE: trailers` speaks for the whole way to the client, and some APIs send trailers only after it.
        case 2: isNamed("TE") && !value.equalsIgnoringCase("trailers")
        case 7: isNamed("Trailer") || isNamed("Upgrade")
        case 10: isNamed("Connection") || isNamed("Keep-Alive")
        case 16: isNamed("Proxy-Connection")
        case 17: isNamed("Transfer-Encoding")
        case 18: isNamed("Proxy-Authenticate")
        case 19: isNamed("Proxy-Authorization")
        default: false
        }
    }

    /// Splits a `Set-Cookie` header that URLSession has joined from several, so that each cookie has its own.
    ///
    /// A new cookie starts at a comma that is followed by `name=`, which the comma in a date never is.
    package var unfolded: [Header] {
        guard isNamed("Set-Cookie") else { return [self] }
        let text = Bytes(value)
        var cookies: [Header] = []
        var start: Int = 0
        var at: Int = 0
        while let comma = text.find(", ", from: at) {
            at = comma + 2
            guard case let end = text.skip(from: at, while: \.isToken), end > at, text.hasPrefix("=", at: end) else {
                continue
            }
            cookies.append(Header(name, text.slice(start..<comma).string))
            start = at
        }
        return cookies + [Header(name, text.slice(from: start).string)]
    }
}

/// A list of headers in order, which may repeat a name. Names are compared without regard to case.
package struct Headers: Hashable, Sendable {
    package var all: [Header]

    package init(_ all: [Header] = []) {
        self.all = all
    }

    /// The first value of that name. Setting it replaces all of that name, at the position of the first.
    package subscript(name: String) -> String? {
        get {
            guard let at = index(of: name) else { return nil }
            return all[at].value
        }
        set {
            let place = all.firstIndex { $0.isNamed(name) } ?? all.count
            all.removeAll { $0.isNamed(name) }
            if let newValue { all.insert(Header(name, newValue), at: place) }
        }
    }

    /// Headers are looked up all the time, so this compares lengths first, and copies no header.
    private func index(of name: String, from start: Int = 0) -> Int? {
        let length = name.utf8.count
        let count = all.count
        var at = start
        while at < count {
            if all[at].name.utf8.count == length, all[at].name.equalsIgnoringCase(name) { return at }
            at += 1
        }
        return nil
    }

    /// This is a plain loop, because the array's own method is slow in a debug build.
    package func contains(where test: (Header) -> Bool) -> Bool {
        let count = all.count
        var at = 0
        while at < count, !test(all[at]) { at += 1 }
        return at < count
    }

    package func contains(anyOf names: [String]) -> Bool {
        names.contains { index(of: $0) != nil }
    }

    package func values(_ name: String) -> [String] {
        var values: [String] = []
        var start = 0
        while let at = index(of: name, from: start) {
            values.append(all[at].value)
            start = at + 1
        }
        return values
    }

    /// All values of that name, joined as RFC 9110, section 5.3 allows.
    package func joined(_ name: String) -> String? {
        let values = values(name)
        return values.isEmpty ? nil : values.joined(separator: ", ")
    }

    /// The members of a comma-separated header, in lower case.
    package func list(_ name: String) -> [String] {
        var members: [String] = []
        for value in values(name) {
            let parts = value.includes(byte: .comma) ? value.split(separator: ",") : [value[...]]
            for part in parts where !part.isEmpty { members.append(String(part).trimmed.inLowerCase) }
        }
        return members
    }

    /// The value of `Content-Type` in lower case, without its parameters.
    package var mediaType: String? {
        guard let value = self["Content-Type"] else { return nil }
        return (value.includes(byte: .semicolon) ? value.cut(at: .semicolon)?.before ?? value : value).trimmed
            .inLowerCase
    }

    /// A parameter of `Content-Type`, such as `boundary`, without its quotes.
    func contentTypeParameter(_ name: String) -> String? {
        self["Content-Type"].flatMap { value in Bytes(value).parameterRange(name).map { Bytes(value).slice($0).string }
        }
    }

    /// Whether the body is a series of events: SSE or one JSON value a line.
    package var isStream: Bool { mediaType.map(Self.streamTypes.contains) ?? false }

    /// Whether the body may be a log or a binary stream that goes on for long. Half of any other body is of no use.
    package var mayStreamWithoutEvents: Bool {
        self["Content-Length"] == nil && (mediaType == "text/plain" || mediaType?.hasSuffix("eventstream") == true)
    }

    /// The headers without those that concern only one connection (RFC 9110, section 7.6.1).
    package var endToEnd: Headers {
        guard contains(where: { $0.isHopByHop }) else { return self }
        let named = list("Connection")
        return Headers(all.filter { !$0.isHopByHop && ($0.isNamed("TE") || !named.contains(where: $0.isNamed)) })
    }

    package func removing(_ names: String...) -> Headers {
        var rest = self
        for name in names where index(of: name) != nil { rest.all.removeAll { $0.isNamed(name) } }
        return rest
    }

    static let streamTypes: Set<String> = [
        "text/event-stream", "application/x-ndjson", "application/ndjson", "application/jsonl",
        "application/x-jsonlines", "application/jsonlines", "application/stream+json", "application/json-seq",
    ]
}

extension Headers: ExpressibleByDictionaryLiteral {
    package init(dictionaryLiteral pairs: (String, String)...) {
        self.init(pairs.map { Header($0.0, $0.1) })
    }
}
