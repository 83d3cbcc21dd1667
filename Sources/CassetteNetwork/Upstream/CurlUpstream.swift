import CCurl
import CassetteCore
import CassetteServer

/// The command line's way to the live API: libcurl, from a pool of handles that keep their connections.
package final class CurlUpstream: Upstream {
    /// Returns a new socket for a connection to the address, or nil if an ordinary one will do.
    package typealias SocketSource = @Sendable (SocketAddress) -> Int32?

    package struct Options: Sendable {
        /// The file of `--cacert`, which replaces the system's bundle. As in curl, a folder built into libcurl is still
        /// trusted.
        package var caFile: String?
        /// Whether `--insecure` turns off the check of certificates.
        package var isInsecure: Bool = false
        /// It is shown to any host that asks for one, as in curl.
        package var clientCertificate: ClientCertificate?
        /// How long the origin may stay silent, which `--timeout` sets.
        package var silenceMilliseconds: Int = Limits.upstreamSilenceSeconds * 1000
        /// The limit on a body's size after decoding, which `--max-body` sets.
        package var maxBody: Int = Limits.body
        /// Where the user's proxy and CA variables are read from.
        package var environment: [String: String] = ProcessInfo.processInfo.environment
        /// Where our own server listens. No connection is made to it.
        package var ownAddress: SocketAddress?
        /// Gives the socket for a server that an isolated command has started. It is asked only beside `ownAddress`.
        package var socketForAddress: SocketSource?

        package init() {}
    }

    let options: Options
    private let proxies: ProxySettings
    let caFile: String?
    let caFolder: String?
    /// The TLS settings of gRPC calls. They are loaded when the first call needs them.
    let clientContext: Locked<OpenSSLObject?> = Locked(nil)
    /// The idle handles, with the most recently used one last. A handle holds about 1 MB, so few are kept.
    private let idle: Locked<[(origin: String, handle: CurlHandle)]> = Locked([])

    private static let idleLimit: Int = 64

    package init(options: Options = Options()) {
        self.options = options
        proxies = ProxySettings(environment: options.environment, ownAddress: options.ownAddress)
        func variable(_ name: String) -> String? { options.environment[name].flatMap { $0.isEmpty ? nil : $0 } }
        // As in curl, OpenSSL's two variables count only if nothing else names a bundle.
        let bundle = options.caFile ?? variable("CURL_CA_BUNDLE")
        caFile = bundle ?? variable("SSL_CERT_FILE")
        caFolder = bundle == nil ? variable("SSL_CERT_DIR") : nil
    }

    package func send(_ request: HTTPRequest, to stream: any PartStream) throws(RequestFailure) {
        if request.isWebSocket {
            return try WebSocketUpstream(
                dialer: self, silenceMilliseconds: options.silenceMilliseconds, maxBody: options.maxBody
            )
            .send(request, to: stream)
        }
        let start = uptimeMilliseconds()
        func http2() throws(RequestFailure) -> HTTP2Remote? {
            try HTTP2Remote(to: request.url, by: self) { !stream.isCancelled }
        }
        if request.isGRPC, let remote = try http2() {
            return try HTTP2Call(request, on: remote, to: stream, options: options, start: start).run()
        }
        guard !request.opensConversation || stream.receive(withinMilliseconds: 0)?.kind == .end else {
            throw .refused("\(request.url.authority.printable) does not speak HTTP/2, which this gRPC call needs")
        }
        var wasNotHTTP1 = false
        do {
            try transfer(request, to: stream, wasNotHTTP1: &wasNotHTTP1)
        } catch {
            // An API that speaks only HTTP/2 in clear text has not understood the request, so it is safe to send again.
            guard wasNotHTTP1, !request.url.isSecure, let remote = try http2() else { throw error }
            try HTTP2Call(request, on: remote, to: stream, options: options, start: start).run()
        }
    }

    private func transfer(
        _ request: HTTPRequest, to stream: any PartStream, wasNotHTTP1: inout Bool
    ) throws(RequestFailure) {
        let origin = request.url.origin
        let handle = try takeHandle(for: origin)
        defer {
            handle.reset()
            // The evicted handle is returned from the closure, so that its connections close outside the lock.
            _ = idle.withLock { idle in
                idle.append((origin, handle))
                return idle.count > Self.idleLimit ? idle.removeFirst() : nil
            }
        }
        configure(handle, at: request.url)
        handle.set(CURLOPT_URL, request.url.description)
        handle.set(CURLOPT_PATH_AS_IS, 1)
        if !request.hasSafeMethod { handle.sendAtMostOnce() }
        // Only this option keeps every byte of the target, but a proxy must be sent the whole URL.
        if request.url.isSecure || proxies.proxy(for: request.url) == nil {
            handle.set(CURLOPT_REQUEST_TARGET, request.url.target.string)
        }
        let transfer = CurlTransfer(request, on: handle, to: stream, options: options)
        defer { wasNotHTTP1 = transfer.wasNotHTTP1 }
        try transfer.run()
    }

    private func takeHandle(for origin: String) throws(RequestFailure) -> CurlHandle {
        let pooled = idle.withLock { idle in idle.lastIndex { $0.origin == origin }.map { idle.remove(at: $0).handle } }
        if let pooled { return pooled }
        return try CurlHandle(ownAddress: options.ownAddress, socketForAddress: options.socketForAddress)
    }

    /// Sets the proxy, the connect timeout and the TLS options for an origin.
    func configure(_ handle: CurlHandle, at origin: HTTPURL) {
        let proxy = proxies.proxy(for: origin)
        handle.proxyVariable = proxy?.variable
        handle.set(CURLOPT_PROXY, proxy?.url ?? "")
        handle.set(CURLOPT_NOPROXY, proxies.exceptions)
        handle.set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1)
        handle.set(CURLOPT_CONNECTTIMEOUT_MS, options.silenceMilliseconds)
        if let caFile {
            handle.set(CURLOPT_CAINFO, caFile)
            handle.set(CURLOPT_PROXY_CAINFO, caFile)
        }
        if let caFolder {
            handle.set(CURLOPT_CAPATH, caFolder)
            handle.set(CURLOPT_PROXY_CAPATH, caFolder)
        }
        if let certificate = options.clientCertificate {
            handle.set(CURLOPT_SSLCERT, certificate.certificatePath)
            handle.set(CURLOPT_SSLKEY, certificate.keyPath)
            handle.set(CURLOPT_KEYPASSWD, certificate.password ?? "")
        }
        if options.isInsecure {
            handle.set(CURLOPT_SSL_VERIFYPEER, 0)
            handle.set(CURLOPT_SSL_VERIFYHOST, 0)
        }
    }
}
