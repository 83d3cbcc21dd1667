import CassetteCore

/// Answers a request from the app's `URLCache` when Foundation's own HTTP protocol would.
final class CacheReader: Sendable {
    /// The two implementations of Foundation trust different entries.
    enum Dialect {
        /// It stores responses, and serves one only for the lifetime that it states.
        case apple
        /// It stores nothing by itself. It serves an entry that states no lifetime, but none that depends on who asks.
        case corelibs

        #if canImport(FoundationNetworking)
            static let current: Dialect = .corelibs
        #else
            static let current: Dialect = .apple
        #endif
    }

    private let dialect: Dialect
    /// When this session last answered each URL. An entry's age counts from then, because a recording's `Date` is old.
    private let answerTimes: Locked<[URL: Date]> = Locked([:])

    init(dialect: Dialect = .current) {
        self.dialect = dialect
    }

    func noteAnswer(to url: URL) {
        if dialect == .apple { answerTimes.withLock { $0[url] = Date() } }
    }

    /// Returns nil if the request has to be sent.
    func answer(to request: URLRequest, configuration: URLSessionConfiguration, at now: Date = Date()) -> Answer? {
        guard let cache = configuration.urlCache, request.httpMethod ?? "GET" == "GET" else { return nil }
        let isDefault = request.cachePolicy == .useProtocolCachePolicy
        let policy = isDefault ? configuration.requestCachePolicy : request.cachePolicy
        let takesAnyEntry = policy == .returnCacheDataElseLoad || policy == .returnCacheDataDontLoad
        guard takesAnyEntry || policy == .useProtocolCachePolicy else { return nil }

        guard let entry = cache.cachedResponse(for: request), let head = entry.response as? HTTPURLResponse else {
            // Foundation on Linux loads the request whatever the policy says.
            guard policy == .returnCacheDataDontLoad, dialect == .apple else { return nil }
            return .failure(.simulated(.offline, exactly: URLError(.resourceUnavailable)))
        }
        var response = HTTPResponse(live: head)
        response.body = Body(Bytes(entry.data))
        guard takesAnyEntry || isFresh(response.headers, for: request, at: now) else { return nil }
        return .reply(Reply(response))
    }

    /// Whether the entry may be served without asking the API (RFC 9111, section 4.2).
    private func isFresh(_ headers: Headers, for request: URLRequest, at now: Date) -> Bool {
        let directives = headers.list("Cache-Control")
        if directives.contains("no-cache") || directives.contains("no-store") { return false }
        let maxAge = directives.first { $0.hasPrefix("max-age=") }.map { Int($0.dropFirst("max-age=".count)) ?? 0 }
        if dialect == .corelibs {
            if headers["Vary"] != nil || request.value(forHTTPHeaderField: "Authorization") != nil { return false }
            if let maxAge { return maxAge > 0 }
            // Foundation on Linux reads no HTTP date. It ignores `Date`, and takes any `Expires` for a past one.
            return headers["Expires"] == nil
        }

        let seconds = Int(now.timeIntervalSince1970)
        let date = headers["Date"].flatMap(HTTPDate.parse) ?? seconds
        let answerTime = request.url.flatMap { url in answerTimes.withLock { $0[url] } }
        let age = seconds - (answerTime.map { Int($0.timeIntervalSince1970) } ?? date)
        if let maxAge { return age < maxAge }
        guard let expires = headers["Expires"].flatMap(HTTPDate.parse) else { return false }
        return age < expires - date
    }
}
