import CassetteCore
import CassetteServer

/// The user's proxy variables, read as curl reads them, but without any that name our own server.
struct ProxySettings: Sendable {
    private let plain: String?
    private let secure: String?
    /// The hosts of `no_proxy`.
    let exceptions: String

    init(environment: [String: String], ownAddress: SocketAddress?) {
        func first(_ names: String...) -> String? {
            names.compactMap { environment[$0] }.first { proxy in
                let url = HTTPURL(proxy.includes("://") ? proxy : "http://" + proxy)
                guard let url, let ownAddress else { return !proxy.isEmpty }
                return !Server.isOwn(url, listening: ownAddress)
            }
        }
        // Like curl, this ignores HTTP_PROXY, which a CGI request can set.
        plain = first("http_proxy", "all_proxy", "ALL_PROXY")
        secure = first("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
        exceptions = environment["no_proxy"] ?? environment["NO_PROXY"] ?? ""
    }

    func proxy(for url: HTTPURL) -> String? {
        url.isSecure ? secure : plain
    }
}
