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
