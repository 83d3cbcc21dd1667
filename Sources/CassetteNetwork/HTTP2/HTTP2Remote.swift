import COpenSSL
import CassetteCore
import CassetteServer

/// An HTTP/2 connection to the live API. libcurl opens it, through the user's proxy if there is one.
struct HTTP2Remote {
    let link: HTTP2Link
    private let tunnel: any TunnelStream

    /// Returns nil if the origin does not speak HTTP/2. No request has been sent to it by then.
    init?(to origin: HTTPURL, by upstream: CurlUpstream, while isWanted: () -> Bool) throws(RequestFailure) {
        let deadline = uptimeMilliseconds() + upstream.options.silenceMilliseconds
        tunnel = try upstream.connect(to: origin, speaksTLS: false)
        var stream: any ByteStream = tunnel
        if origin.isSecure {
            // libcurl would put its own HTTP/2 on top of a connection for which it had agreed on that protocol.
            let secured = try upstream.secure(tunnel, to: origin, deadline: deadline)
            guard secured.hasAgreedOnHTTP2 else { return nil }
            stream = secured
        }
        link = HTTP2Link(over: stream, isServer: false)
        // A server's first frame is its settings, and anything else ends the session.
        while isWanted() {
            guard let events = link.read(deadline: min(deadline, uptimeMilliseconds() + 100)) else { return nil }
            guard events.isEmpty else { return }
            guard uptimeMilliseconds() < deadline else {
                throw .silence(of: origin.authority.printable, milliseconds: upstream.options.silenceMilliseconds)
            }
        }
    }

    /// Ends the connection, and any call that is blocked in it.
    func hangUp() {
        link.end()
        tunnel.hangUp()
    }
}

extension CurlUpstream {
    /// Does a client's TLS handshake, with the trust and the certificate that libcurl is given for other requests.
    fileprivate func secure(_ tunnel: any ByteStream, to origin: HTTPURL, deadline: Int) throws(RequestFailure)
        -> TLSStream
    {
        let host = origin.authority.printable
        let secured: TLSStream
        do {
            let context = try clientContext.withLock { known in
                let context = try known ?? makeClientContext()
                known = context
                return context
            }
            secured = try TLSStream(over: tunnel, context: context, connectingTo: origin.host)
        } catch {
            throw .refused("cannot load the certificates to trust or to show (\(error)); --cacert takes a PEM file")
        }
        guard let cause = secured.handshake(deadline: deadline) else { return secured }
        guard !options.isInsecure, let distrust = secured.distrust else {
            throw .live(.tls, "the TLS handshake with \(host) failed: \(cause)")
        }
        throw .untrusted(host, detail: distrust)
    }

    private func makeClientContext() throws -> OpenSSLObject {
        let context = try OpenSSLObject(SSL_CTX_new(TLS_client_method()), free: SSL_CTX_free)
        SSL_CTX_set_verify(context.pointer, options.isInsecure ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, nil)
        if let caFile {
            try require(SSL_CTX_load_verify_file(context.pointer, caFile))
        } else {
            SystemRoots.load(into: context)
        }
        try require(
            caFolder.map { SSL_CTX_load_verify_dir(context.pointer, $0) }
                ?? SSL_CTX_set_default_verify_dir(context.pointer))
        _ = TLSStream.protocols.withPointer { SSL_CTX_set_alpn_protos(context.pointer, $0, UInt32($1)) }
        guard let certificate = options.clientCertificate else { return context }
        try require(SSL_CTX_use_certificate_chain_file(context.pointer, certificate.certificatePath))
        try require(SSL_CTX_use_PrivateKey(context.pointer, certificate.privateKey.pointer))
        return context
    }
}
