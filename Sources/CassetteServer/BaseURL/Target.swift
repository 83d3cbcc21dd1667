import CassetteCore

/// A URL that a base URL stands for. Its parts are computed once, because every request needs them.
struct Target: Sendable {
    let url: HTTPURL
    let origin: String
    let authority: String
    /// The origin and the path.
    let base: Bytes
    /// The path without a final slash, which is empty for most targets.
    let path: Bytes

    init(_ url: HTTPURL) {
        self.url = url
        origin = url.origin
        authority = url.authority
        base = Bytes(url.base)
        path = base.slice(from: origin.utf8.count)
    }
}
