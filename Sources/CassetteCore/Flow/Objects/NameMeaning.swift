/// What the words of a field, a path or an operation say about a value.
///
/// Each list excuses something from the strict rule, and matches whole words. A missing word costs a skipped request.
enum NameMeaning {
    /// The last words of names that hold an id.
    static let ids: Set<String> = ["id", "uuid", "guid", "uid", "pk", "identifier"]
    /// The last words of names that hold another handle on a thing.
    static let handles: Set<String> = [
        "slug", "key", "number", "no", "iid", "ref", "reference", "code", "handle", "login", "username", "sku", "arn",
        "name",
    ]
    /// The last words of names that hold an amount or a setting, which is an id only by chance.
    static let measures: Set<String> = [
        "age", "amount", "attempt", "balance", "cent", "count", "day", "duration", "height", "hour", "length", "level",
        "limit", "max", "min", "minute", "month", "offset", "page", "percent", "position", "price", "priority", "qty",
        "quantity", "rank", "rating", "retry", "score", "second", "size", "star", "stock", "timeout", "total",
        "weight", "width", "year",
    ]
    /// The last words of names that hold a credential or a validator, which picks no object.
    static let credentials: Set<String> = [
        "authorization", "challenge", "checksum", "csrf", "csrfmiddlewaretoken", "csrftoken", "cursor", "etag", "nonce",
        "rev", "revision", "secret", "session", "sha", "sid", "signature", "state", "token", "version", "viewstate",
        "xsrf", "crumb", "eventvalidation", "wpnonce",
    ]
    /// The keys that only wrap a thing, and do not say what it is.
    static let wrappers: Set<String> = [
        "argument", "attribute", "data", "edge", "filter", "input", "item", "node", "param", "payload", "record",
        "response", "result", "value", "variable", "where",
    ]
    /// The keys of a link to the thing itself.
    static let ownLinks: Set<String> = ["self", "url", "href", "uri", "link", "location", "uploadurl"]
    /// The verbs of requests that make something.
    static let creating: Set<String> = [
        "add", "clone", "copy", "create", "duplicate", "fork", "initiate", "insert", "new", "register", "signup",
        "start", "submit", "upload",
    ]
    /// The verbs of requests that change something that exists.
    static let changing: Set<String> = [
        "archive", "batch", "bulk", "cancel", "close", "delete", "destroy", "edit", "remove", "rename", "set", "update",
    ]
    /// The words of requests that may find something that exists. This list alone accuses: it outweighs a 201.
    static let lookingUp: Set<String> = [
        "describe", "detail", "fetch", "filter", "find", "get", "lookup", "match", "query", "resolve", "result",
        "search", "upsert",
    ]

    /// The words of a name, in lower case and in the singular.
    static func words(of name: String) -> [String] {
        Words.split(name).map(Words.singular)
    }

    /// The kind of thing that a name speaks of, such as `user` for `users` and for `createUser`. It is nil for a verb
    /// alone, and for an id.
    static func kind(namedBy name: String) -> String? {
        let stem = name.cut(at: .dot).map { $0.after == "json" || $0.after == "xml" ? $0.before : name } ?? name
        guard !stem.utf8.contains(where: \.isDigit) else { return nil }
        let nouns = words(of: stem).filter { word in
            !creating.contains(word) && !changing.contains(word) && !lookingUp.contains(word)
        }
        return nouns.isEmpty ? nil : nouns.joined()
    }
}
