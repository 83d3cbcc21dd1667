import CassetteCore

/// What a base URL can stand for, with the spellings that every request needs worked out once.
struct Target: Sendable {
    let url: HTTPURL
    let origin: String
    let authority: String
    /// The origin and the path.
    let base: Bytes
    /// Without a final slash, and so empty for most.
    let path: Bytes

    init(_ url: HTTPURL) {
        self.url = url
        origin = url.origin
        authority = url.authority
        base = Bytes(url.base)
        path = base.slice(from: origin.utf8.count)
    }
}
