extension Headers {
    /// The transfer codings that remain on a body once its chunks are joined, in the order that they were applied.
    package var transferCodings: [String] {
        list("Transfer-Encoding").filter { $0 != "chunked" && $0 != "identity" && !$0.isEmpty }
    }
}

extension HTTPRequest {
    /// Whether the client has asked for these content codings, and so would undo them.
    ///
    /// S3 sends an object that was stored with gzip as it is, even to a client that asks for `identity`. Those bytes
    /// are the object, so they must not be decoded.
    package func accepts(codings: [String]) -> Bool {
        let offers = headers.list("Accept-Encoding").map { $0.cut(at: .semicolon)?.before.trimmed ?? $0 }
        return offers.isEmpty || offers.contains("*")
            || codings.allSatisfy { offers.contains($0 == "x-gzip" ? "gzip" : $0) || $0 == "identity" }
    }
}

extension Interaction {
    /// A warning for each body that could not be read, so that redaction saw only its raw bytes.
    package var unscannedBodies: [String] {
        [request.unscannedBody, response?.unscannedBody].compactMap { $0 }
    }
}

extension HTTPMessage {
    fileprivate var unscannedBody: String? {
        if case .json = body.storage { return nil }
        let bytes = body.bytes
        guard ParsedBody.mayEncodeText(bytes, headers: headers) || bytes.droppingByteOrderMark.hasPrefix("<") else {
            return nil
        }
        return ParsedBody(of: self).problem.map {
            "a \(Self.side) body \($0) was stored as it came, and not scanned for secrets"
        }
    }
}
