import CassetteCore
import CassetteNetwork
import CassetteServer

/// The variables that lead an unmodified program through our proxy, and make it trust our CA.
struct CommandEnvironment {
    /// The base URL.
    let url: String
    let address: SocketAddress
    let token: String?
    let home: String
    /// The user's `--cacert`.
    let trusted: String?

    private static let proxyNames: [String] = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"]
    /// These variables are removed, because each could send a request to the network without passing our proxy.
    private static let bypassNames: [String] = [
        "no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY", "grpc_proxy", "no_grpc_proxy", "ws_proxy", "wss_proxy",
    ]
    private static let trustNames: [String] = [
        "CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO",
        "AWS_CA_BUNDLE", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    ]

    /// The paragraph of `--help` that lists these variables.
    static let help: String = """
        A COMMAND is given the base URL in CASSETTE_URL, and any token in CASSETTE_TOKEN. It is given the proxy in \
        \(proxyNames.joined(separator: ", ")), with NODE_USE_ENV_PROXY=1. It is given one file of certificates in \
        \(trustNames.joined(separator: ", ")). That file holds the CA, the system's certificates, those of --cacert, \
        and those that the variables named before. The proxy and the certificates are also added to JAVA_TOOL_OPTIONS, \
        and to _JAVA_OPTIONS if that would override them. So that no request can avoid the proxy, these variables are \
        removed: \(bypassNames.joined(separator: ", ")).
        """

    func variables(for command: [String]) -> [String: String] {
        var variables = Console.environment
        variables["CASSETTE_URL"] = url
        variables["CASSETTE_TOKEN"] = token
        let proxy = token.map { url.replacing("://", with: "://cassette:\(Bytes($0).percentEncoded())@") } ?? url
        for name in Self.proxyNames { variables[name] = proxy }
        for name in Self.bypassNames { variables[name] = nil }
        variables["NODE_USE_ENV_PROXY"] = "1"
        var java = JavaOptions(variables: variables, command: command)
        java.useProxy(host: address.localHost, port: address.port)
        do {
            let others = ([trusted] + Self.trustNames.map { variables[$0] }).compactMap { $0 }
            let bundle = try CertificateAuthority(home: home).bundle(adding: others)
            for name in Self.trustNames { variables[name] = bundle }
            try java.trust(bundle: bundle)
        } catch {
            Console.note(
                "warning: HTTPS through the proxy will fail, unless CASSETTE_HOME names another folder: \(error)")
        }
        return variables.merging(java.changedVariables) { _, changed in changed }
    }
}
