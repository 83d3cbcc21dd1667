extension HTTPResponse {
    /// The names of gRPC's status codes, in their order. Connect sends these names in place of numbers.
    private static let grpcCodes: [String] = [
        "ok", "canceled", "unknown", "invalid_argument", "deadline_exceeded", "not_found", "already_exists",
        "permission_denied", "resource_exhausted", "failed_precondition", "aborted", "out_of_range", "unimplemented",
        "internal", "unavailable", "data_loss", "unauthenticated",
    ]
    /// The codes that mean an outage, a rate limit or bad credentials.
    private static let refusingGRPCCodes: Set<String> = [
        "canceled", "unknown", "deadline_exceeded", "permission_denied", "resource_exhausted", "internal",
        "unavailable",
        "data_loss", "unauthenticated",
    ]

    /// The status of a gRPC, gRPC-web or Connect call that failed. It is nil for any other response.
    package var grpcError: (description: String, isRefusal: Bool)? {
        guard FramedCodec.isNamed(by: headers.mediaType) else { return nil }
        var code: Int?
        forEachFieldValue(withLiterals: false) { leaf in
            if leaf.field.part == .header, leaf.field.name?.equalsIgnoringCase("grpc-status") == true {
                code = Int(leaf.value.string)
            } else if leaf.field.keys == [FramedCodec.endName, "error", "code"] {
                code = Self.grpcCodes.firstIndex(of: leaf.value.string) ?? Self.grpcCodes.firstIndex(of: "unknown")
            }
        }
        // gRPC-web sends its status in the last frame of the body, and a client fails without it.
        if code == nil, status == 200, body.chunks == nil, headers.mediaType?.hasPrefix("application/grpc-web") == true,
            !body.isEmpty
        {
            return ("no grpc-status", false)
        }
        guard let code, code != 0 else { return nil }
        let name = Self.grpcCodes.indices.contains(code) ? Self.grpcCodes[code] : "unknown"
        return ("grpc-status \(code) (\(name))", Self.refusingGRPCCodes.contains(name))
    }
}
