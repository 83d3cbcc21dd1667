/// A binary property list. Its objects are shared and found through a table of offsets, so none can be edited where it
/// stands. It is read as the same data in CBOR, and written anew after an edit.
struct BinaryPlistCodec: BodyCodec {
    let name: String = "a binary property list"

    static let magic: Bytes = "bplist00"
    static let trailerSize: Int = 32
    /// The tags under which a date and an archive's reference stand in the CBOR.
    static let dateTag: UInt64 = 1
    static let referenceTag: UInt64 = 29

    /// The high half of an object's first byte.
    enum Kind: UInt8 {
        case simple, integer, real, date, data, ascii, utf16
        case reference = 8
        case array = 10
        case dictionary = 13
    }

    func claimsAsBinary(_ bytes: Bytes, mediaType _: String?) -> Bool { bytes.hasPrefix(Self.magic) }

    func tree(of source: BodySource) -> BodyNode? {
        guard source.bytes.hasPrefix(Self.magic) else { return nil }
        guard let cbor = BinaryPlistReader.cbor(of: source.bytes, limit: source.reading.decompressionBudget),
            let tree = CBORCodec().tree(of: source.inner(cbor, headers: ["Content-Type": "application/cbor"]))
        else {
            source.note(problem: "that is not a valid property list, or is too deep or too large,")
            return nil
        }
        source.reading.decompressionBudget -= cbor.count
        let spelling = Spelling(isEncoded: true, mayLeaveBytesOut: true, decode: { _ in cbor }) { value, raw in
            BinaryPlistWriter.plist(ofCBOR: value) ?? raw
        }
        return .embedded(0..<source.bytes.count, spelling, tree)
    }
}
