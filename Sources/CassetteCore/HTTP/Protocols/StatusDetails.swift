extension Header {
    /// The body that a header holds. gRPC sends the details of an error as the base64 of a `google.rpc.Status`.
    func body(in text: Bytes, side: FieldPath.Side, schema: ProtoSchema? = nil) -> BodyCursor? {
        guard isNamed("grpc-status-details-bin"), let decoded = text.base64Decoded, !decoded.isEmpty else { return nil }
        let source = BodySource(
            decoded, headers: ["Content-Type": "application/proto"], side: side,
            messageType: schema?.type(named: ProtoSchema.statusName))
        guard let tree = ProtobufCodec().tree(of: source) else { return nil }
        let spelling = Spelling(decoded: decoded) { value, raw in value.base64Encoded(like: raw) }
        return BodyCursor(
            .embedded(0..<text.count, spelling, tree), in: text, at: FieldPath(side, .header, [.key(name)]))
    }

    /// Whether the value, or a text in the body that it holds, passes the test.
    func containsText(where test: (Bytes) -> Bool) -> Bool {
        let text = Bytes(value)
        return body(in: text, side: .response)?.containsText(acrossParts: false, where: test) ?? test(text)
    }
}
