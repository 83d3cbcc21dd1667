/// What the name of a request header says about whether its value matters.
enum RequestHeaders {
    /// They only tell which software sent the request.
    static let client: WordList = .excusing([
        "user agent", "x stainless", "sec ch ua", "api client", "client version", "sdk version", "client info",
        "telemetry",
    ])

    /// They have a new value in each request.
    static let volatile: WordList = .excusing([
        "request id", "correlation", "correlation id", "trace", "trace id", "trace parent", "trace state", "x b3",
        "baggage", "timestamp", "nonce", "idempotency", "idempotency key", "invocation id", "sdk request",
        "retry count", "content sha256", "x datadog", "newrelic", "span id", "parent id",
    ])

    /// They choose what the API answers, so a recording must hold the value that the client sends now.
    static let selecting: WordList = .accusing(["version", "beta"])

    /// They name the operation or the range, so they count in matching.
    static let operation: WordList = .accusing([
        "Range", "Content-Range", "X-Amz-Target", "SOAPAction", "X-HTTP-Method-Override", "X-HTTP-Method",
        "X-Method-Override", "x-amz-copy-source", "x-amz-copy-source-range", "x-ms-range", "x-ms-source-range",
        "x-ms-copy-source", "x-ms-lease-action", "x-ms-page-write", "x-goog-copy-source", "X-Goog-Upload-Command",
        "X-Goog-Upload-Offset", "Upload-Offset", "Dropbox-API-Arg", "x-acs-action", "X-TC-Action", "Destination",
        "Depth", "Sec-WebSocket-Version", "Sec-WebSocket-Protocol",
    ])
}
