import COpenSSL
import CassetteCore
import CassetteServer

/// The server's end of TLS over another stream. OpenSSL works only on memory buffers, so the stream below still handles
/// deadlines and closing.
final class TLSStream: ByteStream {
    private let below: any ByteStream
    private let session: OpenSSLObject
    /// `session` owns both of these buffers, and frees them.
    private let incoming: OpaquePointer?
    private let outgoing: OpaquePointer?
    private let buffer: ReadBuffer = ReadBuffer(size: 32 << 10)

    init(over below: any ByteStream, received: Bytes, context: OpenSSLObject, identity: Identity) throws {
        self.below = below
        session = try OpenSSLObject(SSL_new(context.pointer), free: SSL_free)
        incoming = BIO_new(BIO_s_mem())
        outgoing = BIO_new(BIO_s_mem())
        SSL_set_bio(session.pointer, incoming, outgoing)
        try require(SSL_use_certificate(session.pointer, identity.certificate.pointer))
        try require(SSL_use_PrivateKey(session.pointer, identity.key.pointer))
        try require(received.withPointer { BIO_write(incoming, $0, Int32($1)) })
    }

    /// - Returns: The reason why the handshake failed, or nil if it succeeded.
    func handshake(deadline: Int) -> String? {
        switch drive(deadline: deadline, { SSL_accept(session.pointer) }) {
        case .bytes: nil
        case .timedOut: "it fell silent"
        case .ended: ERR_peek_error() == 0 ? "it hung up" : takeOpenSSLError()
        }
    }

    func read(into target: UnsafeMutableRawBufferPointer, deadline: Int?) -> ReadOutcome {
        drive(deadline: deadline) { SSL_read(session.pointer, target.baseAddress, Int32(clamping: target.count)) }
    }

    func write(_ bytes: UnsafeRawBufferPointer) -> Bool {
        var done = 0
        while done < bytes.count, let base = bytes.baseAddress {
            let written = SSL_write(session.pointer, base + done, Int32(min(bytes.count - done, 16 << 10)))
            guard written > 0, flush() else { return false }
            done += Int(written)
        }
        return true
    }

    func endWriting() {
        SSL_shutdown(session.pointer)
        _ = flush()
        below.endWriting()
    }

    /// Repeats an OpenSSL call, carrying its bytes both ways, until it has a result.
    private func drive(deadline: Int?, _ call: () -> Int32) -> ReadOutcome {
        while true {
            ERR_clear_error()
            let result = call()
            let needsInput = result <= 0 && SSL_get_error(session.pointer, result) == SSL_ERROR_WANT_READ
            guard flush(), result > 0 || needsInput else { return .ended }
            if result > 0 { return .bytes(Int(result)) }
            let outcome = below.read(into: buffer.memory, deadline: deadline)
            guard case .bytes(let count) = outcome else { return outcome }
            BIO_write(incoming, buffer.memory.baseAddress, Int32(count))
        }
    }

    private func flush() -> Bool {
        while case let count = BIO_read(outgoing, buffer.memory.baseAddress, Int32(buffer.memory.count)), count > 0 {
            guard below.write(buffer.first(Int(count))) else { return false }
        }
        return true
    }
}
