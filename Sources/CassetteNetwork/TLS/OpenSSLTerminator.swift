import COpenSSL
import CassetteCore
import CassetteServer

/// Poses as any host over TLS, with certificates from the user's CA, and offers HTTP/2 and HTTP/1.1.
/// Nothing is loaded until a client needs it.
package final class OpenSSLTerminator: TLSTerminator {
    private struct Issuer {
        let authority: CertificateAuthority
        let context: OpenSSLObject
        /// One key serves every host. It never leaves this process.
        let key: OpenSSLObject
    }

    private let home: String
    private let state: Locked<(issuer: Issuer?, hosts: [String: Identity])> = Locked((nil, [:]))

    private static let cacheLimit: Int = 4096

    package init(home: String) {
        self.home = home
    }

    package func accept(_ stream: any ByteStream, received: Bytes, host: String, deadline: Int) throws -> any ByteStream
    {
        let (issuer, identity) = try state.withLock { state in
            let issuer = try state.issuer ?? makeIssuer()
            let identity = try state.hosts[host] ?? issuer.authority.identity.issue(host: host, key: issuer.key)
            if state.hosts.count >= Self.cacheLimit { state.hosts = [:] }
            state.issuer = issuer
            state.hosts[host] = identity
            return (issuer, identity)
        }
        let secured = try TLSStream(over: stream, received: received, context: issuer.context, identity: identity)
        guard let cause = secured.handshake(deadline: deadline) else { return secured }
        throw CassetteError(
            .couldNotRun,
            "the client gave up the TLS handshake (\(cause)), most likely as it does not trust our certificate. "
                + "Make it trust \(issuer.authority.certificatePath) ('cassette ca' says how), or, if it pins "
                + "certificates, use --target or --pass-through \(host.printable.shellQuoted)")
    }

    private func makeIssuer() throws -> Issuer {
        let context = try OpenSSLObject(SSL_CTX_new(TLS_server_method()), free: SSL_CTX_free)
        // Resuming saves little on loopback, and remembered sessions would grow with every connection.
        SSL_CTX_ctrl(context.pointer, SSL_CTRL_SET_SESS_CACHE_MODE, Int(SSL_SESS_CACHE_OFF), nil)
        SSL_CTX_set_num_tickets(context.pointer, 0)
        SSL_CTX_set_alpn_select_cb(
            context.pointer,
            { _, chosen, chosenCount, offer, offerCount, _ in
                var name: UnsafeMutablePointer<UInt8>?
                // The result points into our list, which is a literal and so stays valid.
                let result = TLSStream.protocols.withPointer {
                    SSL_select_next_proto(&name, chosenCount, $0, UInt32($1), offer, offerCount)
                }
                chosen?.pointee = UnsafePointer(name)
                return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK
            }, nil)
        return Issuer(authority: try CertificateAuthority(home: home), context: context, key: try .newKey())
    }
}
