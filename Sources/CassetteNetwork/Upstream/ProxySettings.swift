import CassetteCore
import CassetteServer

/// The user's proxy variables, read as curl reads them, but without any that name our own server.
struct ProxySettings: Sendable {
    typealias Proxy = (variable: String, url: String)

    private let plain: Proxy?
    private let secure: Proxy?
    /// The hosts of `no_proxy`.
    let exceptions: String

    init(environment: [String: String], ownAddress: SocketAddress?) {
        func first(_ names: String...) -> Proxy? {
            names.compactMap { name -> Proxy? in environment[name].map { (name, $0) } }.first { _, proxy in
                let url = HTTPURL(proxy.includes("://") ? proxy : "http://" + proxy)
                guard let url, let ownAddress else { return !proxy.isEmpty }
                return !Server.isOwn(url, listening: ownAddress)
            }
        }
        // Like curl, this ignores HTTP_PROXY, which a CGI request can set.
        plain = first("http_proxy", "all_proxy", "ALL_PROXY")
        secure = first("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
        exceptions = ["no_proxy", "NO_PROXY"].compactMap { environment[$0] }.first { !$0.isEmpty } ?? ""
    }

    func proxy(for url: HTTPURL) -> Proxy? {
        url.isSecure ? secure : plain
    }
}
