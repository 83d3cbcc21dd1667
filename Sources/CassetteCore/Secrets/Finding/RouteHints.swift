/// What the words of a request's path and operation say about the values that go and come.
struct RouteHints: Equatable {
    /// Whether credentials are handed out here.
    private(set) var issues: Bool = false
    private(set) var isLogin: Bool = false
    /// Whether secrets are stored here.
    private(set) var isStore: Bool = false

    /// Whether it is the file with another's checksum, such as `app.jar.sha1`.
    private(set) var givesDigest: Bool = false

    init() {}

    init(_ request: HTTPRequest) {
        let path = request.url.path
        let segments = path.ranges(separatedBy: .slash).map(path.slice).filter { !$0.isEmpty }
        var words = segments.filter {
            !Words.hasDigit($0) && !Placeholder.occurs(in: $0) && !$0.contains(UInt8(ascii: "<"))
        }.map { segment in
            segment.hasSuffix(".json") ? String(segment.string.dropLast(".json".count)) : segment.string
        }
        givesDigest = segments.last.map { DoubtWords.hashes.ends($0.string) } ?? false
        let isVault =
            request.headers[DoubtWords.vault.header] != nil && words.contains(where: DoubtWords.vault.segments.contains)
        isStore = isVault || words.contains(where: DoubtWords.stores.contains)
        if let operation = Operation(request)?.name ?? Self.xmlRPCMethod(of: request) { words.append(operation) }
        // The last segment may be the name of one thing, as in `/tokens/deploy`.
        issues = isStore || words.suffix(2).contains(where: DoubtWords.issuingRoutes.ends)
        isLogin = words.last.map(DoubtWords.logins.ends) ?? false
    }

    private static func xmlRPCMethod(of request: HTTPRequest) -> String? {
        guard request.headers.mediaType?.hasSuffix("xml") == true else { return nil }
        let body = request.body.bytes
        let tag: Bytes = "<methodName>"
        guard let start = body.find(tag).map({ $0 + tag.count }), let end = body.find("<", from: start) else {
            return nil
        }
        return body.slice(start..<end).string
    }
}
