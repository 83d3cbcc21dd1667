/// What a name says about whether its value may pass from a response into a later request.
package enum FlowWords {
    /// Each side fills these headers in by itself, so their values are never handed out, even if both sides have them.
    static let ownHeaders: WordList = .excusing([
        "Accept", "Accept-Language", "Accept-Charset", "Accept-Encoding", "Cache-Control", "Connection", "Content-Type",
        "Content-Language", "Content-Length", "Date", "Host", "Origin", "Pragma", "Referer", "Server", "User-Agent",
        "Vary", "Access-Control-Allow-Origin",
    ])

    /// Under these names even a plain word identifies something.
    static let identifiers: WordList = .accusing([
        "cursor", "token", "next", "after", "slug", "key", "etag", "marker", "handle",
    ])

    /// These headers carry one validator back and forth.
    static let validators: WordList = .accusing(["ETag", "If-None-Match", "If-Match"])

    /// How the names of idempotency keys end, in a header or a body. The client makes up a new one for each write.
    package static let idempotencyKeys: WordList = .excusing([
        "idempotency", "idempotency key", "idempotence key", "idempotency token", "idempotency id",
        "repeatability request id",
    ])
}
