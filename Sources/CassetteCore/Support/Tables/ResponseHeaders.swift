/// Which response headers describe the API, and which only one call to it.
package enum ResponseHeaders {
    /// Their exact names. They accuse: a change in one of these is a change of the interaction.
    package static let significant: [String] = [
        "Content-Type", "Location", "Link", "Content-Disposition", "WWW-Authenticate", "Deprecation", "Sunset",
        "X-Total-Count", "Sec-WebSocket-Protocol",
    ]

    /// These whole names change on every call.
    static let volatileNames: WordList = .excusing([
        "age", "expires", "last modified", "via", "retry after", "alt svc", "nel", "report to", "reporting endpoints",
        "cf ray", "set cookie", "content length", "x amz id 2", "x varnish", "x runtime",
    ])

    /// So does a header whose name ends with one of these.
    static let volatileEndings: WordList = .excusing(["id"])

    /// So does a header with one of these anywhere in its name.
    static let volatileWords: WordList = .excusing([
        // Which call it was.
        "request", "requests", "request id", "correlation", "correlation id", "transaction", "transaction id", "ref",
        "reference", "trace", "trace id", "trace parent", "trace state", "trace response", "action trace", "span",
        "span id",
        // When it was, and how long it took.
        "date", "time", "timer", "timestamp", "timing", "duration", "latency", "elapsed", "processing",
        // How many calls are left.
        "rate limit", "quota",
        // Who answered.
        "x cache", "cache status", "cache hit", "cache hits", "served by", "amz cf", "edge", "backend", "instance",
        "node",
        // Values for one use.
        "nonce", "csrf", "csrf token", "security policy",
    ])

    /// These whole names only tell how a response came: through which caches and servers, and how fast.
    static let deliveryNames: WordList = .excusing([
        "vary", "age", "date", "via", "server", "alt svc", "nel", "report to", "reporting endpoints", "x powered by",
        "x varnish", "x timer", "x azure ref", "x msedge ref", "strict transport security", "content length",
    ])

    /// So does a header with one of these anywhere in its name.
    static let deliveryWords: WordList = .excusing([
        "cf", "x cache", "cache status", "cache hit", "cache hits", "cdn", "akamai", "fastly", "envoy", "proxied",
        "served by", "backend", "canary", "runtime", "timing", "response time",
    ])

    /// A header with one of these in its name changes when the body does.
    static let checksums: WordList = .excusing(["digest", "md5", "checksum", "sha256", "crc32", "crc32c", "hash"])

    /// How the cookies of CDNs, bot filters and load balancers start, in lower case. They excuse a cookie. They are not
    /// words, because a vendor appends a pool's name or a number with nothing between, as in `BIGipServerweb`.
    static let cdnCookiePrefixes: [String] = [
        "__cf", "_cfuvid", "cf_", "ak_bmsc", "bm_", "_abck", "akavpau_", "awsalb", "awselb", "aws-waf-", "incap_ses_",
        "visid_incap_", "nlbi_", "datadome", "_px", "__ddg", "arraffinity", "aslbsa", "gclb", "bigipserver",
    ]

    /// The first words of the headers that are defined as a digest of the body with its content coding.
    static let digestsOfSentBytes: WordList = .excusing([
        "content md5", "x content md5", "digest", "content digest", "repr digest", "x amz checksum", "x amz crc32",
        "x amz content sha256",
        "x goog hash", "x ms content", "x ms blob content", "x oss hash", "x cos hash", "x bz content", "opc content",
    ])
}
