/// Sorts headers into those that describe the API, and volatile ones that change on every call.
package enum HeaderKinds {
    /// A change in one of these is a change of the interaction.
    static let significant: [String] = [
        "Content-Type", "Location", "Link", "Content-Disposition", "WWW-Authenticate", "Deprecation", "Sunset",
        "X-Total-Count",
    ]

    private static let volatileNames: Set<String> = [
        "date", "age", "expires", "last-modified", "via", "retry-after", "alt-svc", "nel", "report-to", "cf-ray",
        "set-cookie", "content-length", "reporting-endpoints", "x-amz-id-2", "x-varnish", "x-runtime", "x-timer",
    ]
    private static let volatileParts: [String] = [
        "request", "correlation", "trace", "span", "ratelimit", "rate-limit", "quota", "timing", "-time", "-date",
        "duration", "latency", "elapsed", "processing", "x-cache", "cache-status", "cache-hit", "served-by", "nonce",
        "-cf-", "edge", "-ref", "backend", "instance", "-node", "transaction", "csrf", "security-policy",
    ]
    private static let volatileRequestParts: [String] = [
        "request-id", "requestid", "correlation", "trace", "x-b3-", "baggage", "timestamp", "nonce", "idempotency",
        "invocation-id", "sdk-request", "retry-count", "content-sha256",
    ]

    package static func isVolatileInResponse(_ name: String) -> Bool {
        let name = name.lowercased()
        return volatileNames.contains(name) || name.hasSuffix("-id") || volatileParts.contains(where: name.includes)
    }

    static func isVolatileInRequest(_ name: String) -> Bool {
        let name = name.lowercased()
        return name == "date" || name.hasSuffix("-date") || volatileRequestParts.contains(where: name.includes)
    }

    /// Whether the header is an `ETag` or a checksum, which changes when the body does.
    package static func followsBody(_ name: String) -> Bool {
        let name = name.lowercased()
        return name == "etag"
            || ["digest", "md5", "checksum", "sha256", "crc32", "-hash"].contains(where: name.includes)
    }
}
