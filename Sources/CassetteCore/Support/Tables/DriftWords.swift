/// What a name or a text in a response says about a change.
package enum DriftWords {
    // MARK: Which old element is this?

    /// The fields that name one thing for good, the most telling first.
    package static let ids: [WordList] = ["id", "uuid", "guid"].map { .excusing([$0]) }

    /// The fields that may tell the elements of a list apart, the most telling first.
    package static let identities: [WordList] =
        ids + ["key", "sku", "slug", "symbol", "code", "sha", "name", "url"].map { .excusing([$0]) }

    /// The last word of a field that refers to another thing, as in `user_id`.
    package static let reference: WordList = .excusing(["id"])

    // MARK: Is it data, or shape?

    /// What stands under these names is often written by a person or an LLM, and so has no shape to keep.
    package static let prose: WordList = .excusing(["content", "text", "arguments", "partial json", "delta"])

    /// An LLM's answer has these only if the model has thought, has used sources, or has hit a cache on that turn.
    package static let optionalModelParts: WordList = .excusing([
        "thought", "thoughts", "thinking", "reasoning", "citation", "citations", "grounding", "cached",
    ])
    /// A part of an LLM's answer is one of these, as the model chooses.
    package static let alternativeModelParts: WordList = .excusing([
        "text", "function call", "inline data", "executable code", "code execution result", "thought",
        "thought signature",
    ])
    /// These look like the code of a currency or a country, but are the names of fields.
    package static let acronyms: WordList = .accusing([
        "id", "url", "uri", "uid", "uuid", "guid", "ip", "sku", "ttl", "ok", "dns",
    ])

    /// The exact keys of the parts of a chat message, in OpenAI's format and those that copy it. Any may go unused.
    package static let chatParts: [String] = ["content", "tool_calls", "refusal", "reasoning", "reasoning_content"]

    /// The exact keys under which formats give the type of an element or an event, in the order in which they are tried.
    /// Each excuses one type from having the fields of another.
    package static let typeTags: [String] = [
        "type", "__typename", "@type", "$type", "_type", "resourceType", "event", "kind", "object",
    ]
    /// Those of them that tell the events of a stream apart. The others, such as `object`, say what all of its events are.
    package static let eventTags: [String] = ["type", "event"]
    /// The further keys that do the same for a message.
    static let messageTags: [String] = ["method", "target", "op", "action"]

    /// The exact names that RSS, Atom and AWS's query protocol give to each element of a list, which may then be empty.
    static let listElements: Set<String> = ["item", "member", "entry"]
    /// What such a list may instead add to the name of its elements, as `Buckets` does to `Bucket`.
    static let listSuffixes: [Substring] = ["s", "es", "List"]

    /// The ends of the media types that are binary even if a short body has no control character.
    static let binaryFormats: WordList = .accusing(["octet stream", "cbor", "bson", "thrift"])

    // MARK: What is this event or message for?

    /// It only keeps a connection open, so it may come and go.
    static let keepAlives: WordList = .excusing(["ping", "keep alive", "heartbeat"])

    static let keepAliveAnswers: WordList = .excusing(["pong"])

    /// It ends a stream, so a client may wait for it.
    package static let endings: WordList = .accusing([
        "stop", "stopped", "done", "end", "ended", "complete", "completed", "finish", "finished", "usage",
    ])

    /// It reports a failure in place of an answer.
    package static let failures: WordList = .accusing(["error", "errors", "errored", "fail", "failed", "failure"])

    /// The fields in which a body reports a failure, whatever its status is.
    package static let errorFields: WordList = .accusing([
        "error", "errors", "error code", "error message", "error description", "fault", "exception",
    ])
    /// The fields that are false if a request has failed.
    package static let successFlags: WordList = .accusing(["ok", "success"])
    /// The fields that may name a failure by one of the `failures`.
    package static let outcomes: WordList = .accusing(["status", "result"])
    /// The elements in which XML reports a failure in place of a list.
    static let errorElements: WordList = .accusing(["error", "errors", "fault"])

    // MARK: Is it a refusal, and no answer to compare?

    /// In the URL of a redirect.
    static let logins: WordList = .accusing(["log in", "sign in", "authorize"])

    /// The same, for what counts only as a whole word, since ordinary words end like it.
    static let shortLogins: WordList = .excusing(["sso"])

    /// In the body of a 400.
    static let badCredentials: WordList = .accusing(["expired", "key not valid", "invalid api key", "invalid token"])

    /// In GraphQL's errors.
    static let transientErrors: WordList = .accusing([
        "rate limit", "rate limits", "rate limited", "rate limiting", "throttle", "throttled", "throttling",
        "unauthenticated", "unauthorized", "forbidden", "internal", "unavailable", "timeout", "timed out", "expired",
    ])
}
