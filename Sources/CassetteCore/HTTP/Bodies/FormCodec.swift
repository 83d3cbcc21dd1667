/// `application/x-www-form-urlencoded`, which is also the form of a query.
struct FormCodec: BodyCodec {
    let name: String = "a form"

    func tree(of source: BodySource) -> BodyNode? {
        let bytes = source.bytes
        guard bytes.find(.equals) != nil, bytes.isUTF8 else { return nil }
        let nameEnd = bytes.skip(from: 0) { $0.isWord || $0.isOne(of: ".%[]") }
        let isForm =
            source.mediaType.map { $0 == "application/x-www-form-urlencoded" }
            ?? (bytes.hasPrefix("=", at: nameEnd) && !bytes.contains(where: \.isSpace))
        guard isForm else { return nil }
        let pairs = Self.pairs(in: bytes, at: 0..<bytes.count)
        guard source.reading.admits(values: pairs.count * BodySource.Reading.weights.element) else { return nil }
        return .object(pairs.map { ($0.name, .value($0.value, .form)) })
    }

    static func pairs(in text: Bytes, at range: Range<Int>) -> [(name: String, value: Range<Int>)] {
        text.slice(range).ranges(separatedBy: .ampersand).filter { !$0.isEmpty }.map { inner in
            let pair = inner.shifted(by: range.lowerBound)
            let nameEnd = text.slice(pair).find(.equals).map { $0 + pair.lowerBound } ?? pair.upperBound
            let name = text.slice(pair.lowerBound..<nameEnd).percentDecoded(plusIsSpace: true).string
            return (name, min(nameEnd + 1, pair.upperBound)..<pair.upperBound)
        }
    }
}

extension Bytes {
    /// The parameters of a query or a form, in order.
    package var formItems: [(name: String, encodedValue: Bytes)] {
        FormCodec.pairs(in: self, at: 0..<count).map { ($0.name, slice($0.value)) }
    }
}
