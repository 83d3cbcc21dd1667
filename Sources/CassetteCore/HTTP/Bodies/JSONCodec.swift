package struct JSONCodec: BodyCodec {
    package let name: String = "JSON"

    package func tree(of source: BodySource) -> BodyNode? {
        let isDeclared = source.mediaType?.hasSuffix("json") == true
        let json = JSONValue(container: source.bytes) ?? (isDeclared ? try? JSONValue(parsing: source.bytes) : nil)
        return json.map { .json($0, offset: 0) }
    }
}

/// JSON behind a prefix that keeps a browser from running it as a script.
struct PrefixedJSONCodec: BodyCodec {
    let name: String = "JSON behind a prefix"

    private static let prefixes: [Bytes] = [
        ")]}',", ")]}'", ")]}", "while(1);", "while (1);", "for(;;);", "for (;;);", "{}&&", "{} &&", "throw 1;",
    ]

    func tree(of source: BodySource) -> BodyNode? {
        guard let prefix = Self.prefixes.first(where: { source.bytes.hasPrefix($0) }) else { return nil }
        return JSONValue(container: source.bytes.slice(from: prefix.count)).map { .json($0, offset: prefix.count) }
    }
}

/// A request with one JSON value a line under another media type, as bulk APIs accept it.
struct JSONLinesCodec: BodyCodec {
    let name: String = "a stream"

    func tree(of source: BodySource) -> BodyNode? {
        let bytes = source.bytes
        guard source.side == .request, bytes[0].isOne(of: "{[") else { return nil }
        var lines: [BodyNode.Member] = []
        for range in bytes.ranges(separatedBy: .lineFeed).lazy.map(bytes.trimming) where !range.isEmpty {
            guard let json = JSONValue(container: bytes.slice(range)),
                source.reading.admits(values: BodySource.Reading.weights.line)
            else {
                return nil
            }
            lines.append((nil, .json(json, offset: range.lowerBound)))
        }
        return .events(lines)
    }
}
