import CassetteCore

/// The VCR filters that stand in a JSON body in place of numbers, as in `{"id":<ID>}`, and so make it invalid.
struct BareFilters {
    /// The body with 0 for each filter, or 1 where digits follow it.
    let withZeros: Bytes
    private let offsets: Set<Int>
    private let json: JSONValue

    /// Returns nil unless the body has such filters and is JSON without them.
    init?(in body: Bytes) {
        guard body.trimmed.first?.isOne(of: "{[") == true, body.find(UInt8(ascii: "<")) != nil else { return nil }
        var output: [UInt8] = []
        var offsets: Set<Int> = []
        var isInString = false
        var at = 0
        while at < body.count {
            if !isInString, let mark = AngledMark(in: body, at: at) {
                // A filter also hits digits inside a longer number. The other digits stay, so that numbers still differ.
                at = mark.range.upperBound
                offsets.insert(output.count - output.reversed().prefix(while: Self.isPartOfNumber).count)
                output.append(UInt8(ascii: at < body.count && body[at].isDigit ? "1" : "0"))
                continue
            }
            if body[at] == .quote { isInString.toggle() }
            let end = min(body.count, at + (body[at] == .backslash ? 2 : 1))
            output += body.slice(at..<end)
            at = end
        }
        guard !offsets.isEmpty, let json = JSONValue(container: Bytes(output)) else { return nil }
        withZeros = Bytes(output)
        self.offsets = offsets
        self.json = json
    }

    private static func isPartOfNumber(_ byte: UInt8) -> Bool { byte.isDigit || byte.isOne(of: ".-") }

    /// The fields that had a filter, if the body is a request's.
    var fields: [FieldPath] { fields(in: json, at: FieldPath(.request, .body)) }

    private func fields(in value: JSONValue, at field: FieldPath) -> [FieldPath] {
        guard value.isContainer else { return offsets.contains(value.range.lowerBound) ? [field] : [] }
        return value.members.flatMap { fields(in: $0.value, at: field.appending(.key($0.name))) }
            + value.elements.enumerated().flatMap { fields(in: $1, at: field.appending(.index($0))) }
    }
}
