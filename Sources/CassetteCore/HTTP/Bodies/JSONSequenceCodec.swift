/// A JSON text sequence (RFC 7464), in which each value follows a record separator and may have several lines.
struct JSONSequenceCodec: BodyCodec {
    let name: String = "a stream"

    private static let separator: UInt8 = 0x1E

    func tree(of source: BodySource) -> BodyNode? {
        let bytes = source.bytes
        guard bytes[0] == Self.separator, source.mediaType?.includes("json") == true else { return nil }
        let records = bytes.ranges(separatedBy: Self.separator).map(bytes.trimming).filter { !$0.isEmpty }
        guard source.reading.admits(values: records.count * BodySource.Reading.weights.line) else { return nil }
        return .events(
            records.map { range in
                let json = try? JSONValue(parsing: bytes.slice(range))
                return (nil, json.map { .json($0, offset: range.lowerBound) } ?? .value(range, .plain))
            })
    }
}
