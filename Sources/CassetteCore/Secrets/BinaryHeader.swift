/// A gRPC header whose name ends in `-bin`. Its value is base64, which clients decode and refuse if it is not valid.
struct BinaryHeader {
    /// A stand-in of fewer bytes could not be told from a client's own value when it comes back.
    private static let shortestStandIn: Int = 12

    let baseName: String
    let decoded: Bytes

    init?(_ leaf: FieldValue) {
        guard leaf.field.part == .header, let baseName = leaf.field.name.flatMap(GRPC.baseName),
            !Placeholder.occurs(in: leaf.raw)
        else { return nil }
        self.baseName = baseName
        decoded = leaf.value.base64Decoded ?? ""
    }

    /// Whether what it holds is text, which a server may repeat as such.
    var holdsText: Bool { decoded.count >= Words.shortestDistinctive && decoded.isText && !decoded.hasControlBytes }

    /// The stand-in needs no padding, so that it is spelled the same by every client that sends it back.
    var shape: SecretShape { .base64(byteCount: max(Self.shortestStandIn, (decoded.count + 2) / 3 * 3)) }
}
