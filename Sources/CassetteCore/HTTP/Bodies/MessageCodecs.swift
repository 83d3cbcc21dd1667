/// A Socket.IO packet with JSON in it, such as `42["price",{"usd":5}]`. Its fields are `packet` for the text before the
/// JSON, `event` for its name or else the type of the packet, and `data`.
struct SocketIOCodec: BodyCodec {
    let name: String = "a Socket.IO packet"

    func tree(of source: BodySource) -> BodyNode? {
        let bytes = source.bytes
        guard source.mediaType == nil, bytes[0].isOne(of: "04") else { return nil }
        // The type is followed by a number of attachments, a namespace and the id of an acknowledgement, if any.
        var start = bytes.skip(from: 0) { $0.isDigit || $0 == .hyphen }
        let type = bytes.slice(0..<min(start, 2))
        if bytes.hasPrefix("/", at: start), let comma = bytes.find(.comma, from: start) {
            start = bytes.skip(from: comma + 1) { $0.isDigit }
        }
        guard start < bytes.count, let json = JSONValue(container: bytes.slice(from: start)) else { return nil }
        let event = type == "42" || type == "45" ? json.elements.first?.content : nil
        return .object([
            ("packet", .value(0..<start, .plain)),
            ("event", .constant(event ?? "packet \(type)")),
            ("data", .json(json, offset: start)),
        ])
    }
}

/// The JSON records of a SignalR message. Each ends in a record separator, and all have their fields at the root.
struct SignalRCodec: BodyCodec {
    let name: String = "SignalR records"

    static let separator: UInt8 = 0x1E

    func tree(of source: BodySource) -> BodyNode? {
        guard source.mediaType == nil, let records = Self.records(in: source.bytes) else { return nil }
        return .object(records.map { (nil, .json($0.json, offset: $0.range.lowerBound)) })
    }

    /// Returns nil if the bytes are in another format. A range includes its separator.
    static func records(in bytes: Bytes) -> [(json: JSONValue, range: Range<Int>)]? {
        guard bytes.last == separator else { return nil }
        var records: [(json: JSONValue, range: Range<Int>)] = []
        for range in bytes.ranges(separatedBy: separator) where range.lowerBound < bytes.count {
            guard let json = JSONValue(container: bytes.slice(range)) else { return nil }
            records.append((json, range.lowerBound..<range.upperBound + 1))
        }
        return records
    }
}
