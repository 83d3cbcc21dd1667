import CassetteCore

/// Lets only a few requests go to one host at a time, however many cassettes are being refreshed.
final class PerHostLimitedUpstream: Upstream {
    static let limit: Int = 2

    private let upstream: any Upstream
    private let active: Locked<[String: Int]> = Locked([:])

    init(_ upstream: any Upstream) {
        self.upstream = upstream
    }

    func send(_ request: HTTPRequest, to stream: any PartStream) throws(RequestFailure) {
        let host = request.url.authority
        active.wait { active in
            guard active[host, default: 0] < Self.limit else { return false }
            active[host, default: 0] += 1
            return true
        }
        defer { active.signal { $0[host, default: 1] -= 1 } }
        try upstream.send(request, to: stream)
    }
}
