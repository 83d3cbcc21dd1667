/// Sorts headers into those that describe the API, and volatile ones that change on every call.
package enum HeaderKinds {
    /// A change in one of these is a change of the interaction.
    static let significant: [String] = [
        "Content-Type", "Location", "Link", "Content-Disposition", "WWW-Authenticate", "Deprecation", "Sunset",
        "X-Total-Count", Subprotocols.header,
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
    private static let deliveryNames: Set<String> = [
        "vary", "age", "date", "via", "server", "alt-svc", "nel", "report-to", "reporting-endpoints", "x-powered-by",
        "x-varnish", "x-timer", "x-azure-ref", "x-msedge-ref", "strict-transport-security", "content-length",
    ]
    private static let deliveryParts: [String] = [
        "cf-", "x-cache", "cache-status", "cache-hit", "cdn", "akamai", "fastly", "envoy", "proxied", "served-by",
        "backend", "canary", "runtime", "timing", "response-time",
    ]
    /// How the cookies of CDNs, bot filters and load balancers start.
    private static let cdnCookiePrefixes: [String] = [
        "__cf", "_cfuvid", "cf_", "ak_bmsc", "bm_", "_abck", "akavpau_", "awsalb", "awselb", "aws-waf-", "incap_ses_",
        "visid_incap_", "nlbi_", "datadome", "_px", "__ddg", "arraffinity", "aslbsa", "gclb", "bigipserver",
    ]

    package static func isVolatileInResponse(_ name: String) -> Bool {
        let name = name.lowercased()
        return volatileNames.contains(name) || name.hasSuffix("-id") || volatileParts.contains(where: name.includes)
    }

    static func isVolatileInRequest(_ name: String) -> Bool {
        Words.split(name).last == "date" || RequestHeaders.volatile.occurs(in: name)
    }

    /// Whether a request header only tells which software sent the request.
    static func describesClient(_ name: String) -> Bool { RequestHeaders.client.occurs(in: name) }

    /// Whether a response header only tells how the response came, through which caches and servers and how fast.
    static func describesDelivery(_ name: String) -> Bool {
        let name = name.lowercased()
        return deliveryNames.contains(name) || deliveryParts.contains(where: name.includes)
    }

    static func isCDNCookie(_ name: String) -> Bool { cdnCookiePrefixes.contains(where: name.lowercased().hasPrefix) }

    /// Whether the header is an `ETag` or a checksum, which changes when the body does.
    package static func followsBody(_ name: String) -> Bool {
        let name = name.lowercased()
        return name == "etag"
            || ["digest", "md5", "checksum", "sha256", "crc32", "-hash"].contains(where: name.includes)
    }
}
