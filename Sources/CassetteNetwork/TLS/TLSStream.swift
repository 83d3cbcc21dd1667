import COpenSSL
import CassetteCore
import CassetteServer

/// One end of TLS over another stream. OpenSSL works only on memory buffers, so the stream below still handles deadlines
/// and closing. One thread may read while others write.
final class TLSStream: ByteStream {
    /// The protocols for ALPN, each after its length, in the order that we prefer them.
    static let protocols: Bytes = "\u{2}h2\u{8}http/1.1"

    private let below: any ByteStream
    /// The lock is never held while the stream below blocks.
    private let session: Locked<OpenSSLObject>
    /// `session` owns both of these buffers, and frees them.
    private let incoming: OpaquePointer? = BIO_new(BIO_s_mem())
    private let outgoing: OpaquePointer? = BIO_new(BIO_s_mem())
    private let readBuffer: ReadBuffer = ReadBuffer(size: 32 << 10)
    /// Its lock keeps records in order on their way out.
    private let writeBuffer: Locked<ReadBuffer> = Locked(ReadBuffer(size: 32 << 10))

    private init(over below: any ByteStream, context: OpenSSLObject, prepare: (OpaquePointer) throws -> Void) throws {
        let made = try OpenSSLObject(SSL_new(context.pointer), free: SSL_free)
        self.below = below
        session = Locked(made)
        SSL_set_bio(made.pointer, incoming, outgoing)
        try prepare(made.pointer)
    }

    /// Makes the server's end.
    convenience init(over below: any ByteStream, received: Bytes, context: OpenSSLObject, identity: Identity) throws {
        try self.init(over: below, context: context) { session in
            SSL_set_accept_state(session)
            try require(SSL_use_certificate(session, identity.certificate.pointer))
            try require(SSL_use_PrivateKey(session, identity.key.pointer))
        }
        try require(received.withPointer { BIO_write(incoming, $0, Int32($1)) })
    }

    /// Makes the client's end, which checks that the certificate names the host.
    convenience init(over below: any ByteStream, context: OpenSSLObject, connectingTo host: String) throws {
        try self.init(over: below, context: context) { session in
            SSL_set_connect_state(session)
            let bare = host.filter { $0 != "[" && $0 != "]" }
            guard X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), bare) != 1 else { return }
            var name = Array(bare.utf8CString)
            SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, Int(TLSEXT_NAMETYPE_host_name), &name)
            try require(SSL_set1_host(session, bare))
        }
    }

    /// - Returns: The reason why the handshake failed, or nil if it succeeded.
    func handshake(deadline: Int) -> String? {
        switch drive(deadline: deadline, SSL_do_handshake) {
        case .bytes: nil
        case .timedOut: "it fell silent"
        case .ended: ERR_peek_error() == 0 ? "it hung up" : takeOpenSSLError()
        }
    }

    /// What is wrong with the other end's certificate, if anything is.
    var distrust: String? {
        let result = session.withLock { SSL_get_verify_result($0.pointer) }
        return result == X509_V_OK ? nil : String(cString: X509_verify_cert_error_string(result))
    }

    var hasAgreedOnHTTP2: Bool {
        var name: UnsafePointer<UInt8>?
        var count: UInt32 = 0
        session.withLock { SSL_get0_alpn_selected($0.pointer, &name, &count) }
        return name.map { Bytes(copying: $0, count: Int(count)) } == "h2"
    }

    func read(into target: UnsafeMutableRawBufferPointer, deadline: Int?) -> ReadOutcome {
        drive(deadline: deadline) { SSL_read($0, target.baseAddress, Int32(clamping: target.count)) }
    }

    func write(_ bytes: UnsafeRawBufferPointer) -> Bool {
        var done = 0
        while done < bytes.count, let base = bytes.baseAddress {
            let written = session.withLock {
                SSL_write($0.pointer, base + done, Int32(min(bytes.count - done, 16 << 10)))
            }
            guard written > 0, flush() else { return false }
            done += Int(written)
        }
        return true
    }

    func endWriting() {
        _ = session.withLock { SSL_shutdown($0.pointer) }
        _ = flush()
        below.endWriting()
    }

    /// Repeats an OpenSSL call, carrying its bytes both ways, until it has a result.
    private func drive(deadline: Int?, _ call: (OpaquePointer?) -> Int32) -> ReadOutcome {
        while true {
            ERR_clear_error()
            let (result, needsInput, hasOutput) = session.withLock { session in
                let waitingBefore = BIO_ctrl_pending(outgoing)
                let result = call(session.pointer)
                let needsInput = result <= 0 && SSL_get_error(session.pointer, result) == SSL_ERROR_WANT_READ
                return (result, needsInput, BIO_ctrl_pending(outgoing) > waitingBefore)
            }
            // A reader must not wait behind a writer for bytes that are not its own.
            guard !hasOutput || flush(), result > 0 || needsInput else { return .ended }
            if result > 0 { return .bytes(Int(result)) }
            let outcome = below.read(into: readBuffer.memory, deadline: deadline)
            guard case .bytes(let count) = outcome else { return outcome }
            _ = session.withLock { _ in BIO_write(incoming, readBuffer.memory.baseAddress, Int32(count)) }
        }
    }

    private func flush() -> Bool {
        writeBuffer.withLock { buffer in
            while true {
                let count = session.withLock { _ in
                    BIO_read(outgoing, buffer.memory.baseAddress, Int32(buffer.memory.count))
                }
                guard count > 0 else { return true }
                guard below.write(buffer.first(Int(count))) else { return false }
            }
        }
    }
}
