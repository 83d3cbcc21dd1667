/// The words that tell which object a resent write goes to. Nouns stand in the singular.
///
/// A list excuses if an entry lets a write be sent, so that a missing entry costs a skipped write. It accuses if an entry
/// holds a write back. The accusing lists here are asked about one whole word at a time, because `widget` is no `get`.
package enum ObjectWords {
    /// The last words of names that hold an id. Such a value may follow what a create made.
    static let ids: WordList = .excusing(["id", "uuid", "guid", "uid", "pk", "identifier"])

    /// The last words of names that hold another handle on a thing. Such a value may follow a create too.
    static let handles: WordList = .excusing([
        "slug", "key", "number", "no", "iid", "ref", "reference", "code", "handle", "login", "username", "sku", "arn",
        "name",
    ])

    /// The last words of names that hold an amount or a setting, which is equal to an id only by chance.
    static let measures: WordList = .excusing([
        "age", "amount", "attempt", "balance", "cent", "count", "day", "duration", "height", "hour", "length", "level",
        "limit", "max", "min", "minute", "month", "offset", "page", "percent", "position", "price", "priority", "qty",
        "quantity", "rank", "rating", "retry", "score", "second", "size", "star", "stock", "timeout", "total",
        "weight", "width", "year",
    ])

    /// The names of values that only prove who sends a request. They pick no object, wherever they come from.
    static let proofs: WordList = .excusing(
        csrfNames + [
            "authenticity token", "verification token", "form token",
            "access token", "refresh token", "id token", "challenge", "nonce", "wpnonce", "signature", "crumb",
            "viewstate",
            "eventvalidation",
        ])

    /// The proofs that hold only for the form or the session that gave them.
    package static let formProofs: WordList = .excusing(csrfNames)
    private static let csrfNames: [String] = ["csrf", "xsrf", "csrftoken", "csrfmiddlewaretoken"]

    /// The last words of names that hold a credential in a header or after a login. Elsewhere they may hold an id.
    static let credentials: WordList = .excusing([
        "authorization", "cursor", "secret", "session", "sid", "state", "token",
    ])

    /// The last words of names that hold the version of a record.
    static let validators: WordList = .excusing(["checksum", "etag", "rev", "revision", "sha", "version"])

    /// The last words of paths and operations that hand out a credential.
    static let logins: WordList = .excusing([
        "auth", "authenticate", "authorize", "login", "refresh", "session", "signin", "token",
    ])

    /// The keys that only wrap a thing, and do not say what it is.
    static let wrappers: WordList = .excusing([
        "argument", "attribute", "data", "edge", "filter", "input", "item", "node", "param", "payload", "record",
        "response", "result", "value", "variable", "where",
    ])

    /// The words that end the kind in a name, as in `insert_notes_one` and `deleteNoteById`.
    static let afterKind: WordList = .excusing(["by", "many", "one"])

    /// The keys of a link to the thing itself.
    static let ownLinks: WordList = .excusing(["self", "url", "href", "uri", "link", "location", "upload url"])

    /// The verbs of requests that make something.
    static let creating: WordList = .excusing([
        "add", "clone", "copy", "create", "duplicate", "fork", "initiate", "insert", "new", "register", "signup",
        "start", "submit", "upload",
    ])

    /// The verbs of requests that change something that exists. Without a 201, such a request is no create.
    static let changing: WordList = .accusing([
        "archive", "batch", "bulk", "cancel", "close", "delete", "destroy", "edit", "remove", "rename", "set", "update",
    ])

    /// The words of requests that may find something that exists. Such a request is no create, even with a 201.
    static let lookingUp: WordList = .accusing([
        "describe", "detail", "fetch", "filter", "find", "get", "lookup", "match", "query", "resolve", "result",
        "search", "upsert",
    ])
}
