/// What the name of a request header says about whether its value matters. A header that no list excuses counts.
package enum RequestHeaders {
    // MARK: Headers that describe the client

    /// How their names end.
    static let client: WordList = .excusing([
        "user agent", "api client", "client info", "client name", "telemetry", "platform", "os", "device", "device id",
        "device name", "device model", "device type", "app name", "build", "build number", "sdk", "os name",
        "client meta", "firebase client", "installation id", "client ver",
    ])

    /// How the names of whole families of them start.
    static let clientFamilies: WordList = .excusing(["x stainless", "sec ch", "x fern", "x kiota"])

    /// A version is the client's own, and not the API's, if its name ends with one of these and `version`.
    static let versioned: WordList = .excusing([
        "app", "application", "client", "sdk", "os", "system", "device", "platform", "runtime", "library", "lib",
        "package", "bundle", "build", "browser", "cli",
    ])

    /// They follow the settings of the machine that runs the test.
    static let locale: WordList = .excusing(["accept language", "locale", "time zone", "time zone offset"])

    // MARK: Headers that describe the transport

    /// Their whole names.
    static let transport: WordList = .excusing([
        "accept charset", "cache control", "pragma", "priority", "te", "via", "dnt", "origin", "referer",
        "content encoding", "upgrade insecure requests", "sec gpc", "sec purpose", "sec websocket key",
        "sec websocket extensions", "grpc encoding", "grpc accept encoding", "connect accept encoding",
        "connect timeout ms", "x amz decoded content length",
    ])

    static let transportFamilies: WordList = .excusing(["sec fetch", "x forwarded"])

    // MARK: Headers that describe one call

    /// How their names end.
    static let tracing: WordList = .excusing([
        "request id", "correlation id", "trace", "trace id", "trace parent", "trace state", "trace context", "span id",
        "baggage", "b3", "invocation id", "sdk request", "retry count", "newrelic",
    ])

    static let tracingFamilies: WordList = .excusing(["x b3", "x datadog", "x newrelic"])

    /// How the cookies of analytics scripts start, in lower case, with `_` for the end of a name.
    static let trackerCookiePrefixes: [String] = [
        "_ga_", "_gat_", "_gac_", "_gid_", "_gcl_", "_fbp", "_hj", "__utm", "ajs_", "_pk_",
    ]

    // MARK: Headers whose values are data

    /// How the names start under which a client stores its own metadata. No list excuses those.
    static let metadata: WordList = .accusing(["x amz meta", "x ms meta", "x goog meta", "x object meta"])

    /// How the names of the lists end whose order means nothing.
    static let sets: WordList = .excusing([
        "accept", "prefer", "match", "request headers", "beta", "features", "flags", "capabilities", "scopes",
        "preview",
    ])

    // MARK: Headers that must be there, with a new value

    private static let nonces: WordList = .excusing(["nonce"])

    /// Whether a protocol has the client make up the value of a header.
    static func isMadeUp(_ name: String) -> Bool { FlowWords.idempotencyKeys.ends(name) || nonces.ends(name) }

    /// How the names of the time of sending end.
    static let times: WordList = .excusing(["date", "timestamp"])

    /// How the names of signatures end.
    static let signatures: WordList = .excusing(["signature", "signature input", "sig", "sign", "hmac", "dpop"])

    /// How the value of `Authorization` starts, in lower case, if the client signs each request.
    package static let signingSchemes: [String] = [
        "aws4-", "oauth ", "digest ", "signature ", "hawk ", "sharedkey", "hmac", "goog4-", "dpop ",
    ]

    /// A credential that starts with one of these has a scheme of its own.
    static let schemes: WordList = .accusing(["bearer", "basic", "token"])

    // MARK: Headers that name what is asked for

    private static let overrides: [String] = ["X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"]

    /// They give another method, so a request that has one may write.
    static let methodOverrides: WordList = .accusing(overrides)

    /// They name the operation or the range, so they count even where the recording lacks them.
    static let operation: WordList = .accusing(
        overrides + [
            "Range", "Content-Range", "X-Amz-Target", "SOAPAction", "x-amz-copy-source", "x-amz-copy-source-range",
            "x-ms-range", "x-ms-source-range",
            "x-ms-copy-source", "x-ms-lease-action", "x-ms-page-write", "x-goog-copy-source", "X-Goog-Upload-Command",
            "X-Goog-Upload-Offset", "Upload-Offset", "Dropbox-API-Arg", "x-acs-action", "X-TC-Action", "Destination",
            "Depth", "Sec-WebSocket-Version", "Sec-WebSocket-Protocol",
        ])
}
