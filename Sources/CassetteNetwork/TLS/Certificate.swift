import COpenSSL
import CassetteCore

/// An OpenSSL object that is freed with its last reference. Keys and certificates are never changed once shared.
final class OpenSSLObject: @unchecked Sendable {
    let pointer: OpaquePointer
    private let free: (OpaquePointer?) -> Void

    init(_ pointer: OpaquePointer?, free: @escaping (OpaquePointer?) -> Void) throws {
        guard let pointer else { throw CassetteError(.couldNotRun, "OpenSSL failed: \(takeOpenSSLError())") }
        self.pointer = pointer
        self.free = free
    }

    deinit {
        free(pointer)
    }

    /// Makes a P-256 key, which takes only a fraction of a millisecond.
    static func newKey() throws -> OpenSSLObject {
        try OpenSSLObject(cassette_new_key(), free: EVP_PKEY_free)
    }

    /// Reads an object from PEM text with the given OpenSSL function.
    convenience init(pem: Bytes, free: @escaping (OpaquePointer?) -> Void, read: (OpaquePointer) -> OpaquePointer?)
        throws
    {
        let source = try OpenSSLObject(BIO_new(BIO_s_mem()), free: BIO_free_all)
        _ = pem.withPointer { BIO_write(source.pointer, $0, Int32(clamping: $1)) }
        try self.init(withExtendedLifetime(source) { read(source.pointer) }, free: free)
    }

    /// Writes the object as PEM text with the given OpenSSL function.
    func pem(_ write: (_ output: OpaquePointer, _ object: OpaquePointer) -> Int32) throws -> Bytes {
        let output = try OpenSSLObject(BIO_new(BIO_s_mem()), free: BIO_free_all)
        return try withExtendedLifetime(output) {
            try require(write(output.pointer, pointer))
            var text = [UInt8](repeating: 0, count: BIO_ctrl_pending(output.pointer))
            try require(BIO_read(output.pointer, &text, Int32(text.count)))
            return Bytes(text)
        }
    }
}

/// Returns the reason for this thread's earliest OpenSSL error, and clears all of its errors.
func takeOpenSSLError() -> String {
    defer { ERR_clear_error() }
    return ERR_reason_error_string(ERR_get_error()).map { String(cString: $0) } ?? "no reason given"
}

/// Throws unless an OpenSSL call's result means success.
func require(_ result: Int32) throws {
    guard result > 0 else { throw CassetteError(.couldNotRun, "OpenSSL failed: \(takeOpenSSLError())") }
}

/// A certificate and its private key.
struct Identity: Sendable {
    let certificate: OpenSSLObject
    let key: OpenSSLObject

    /// Makes a self-signed CA that can sign server certificates, but no further CA.
    static func authority() throws -> Identity {
        // Trust stores look a CA up by name, so two of ours must not share one.
        let name = "cassette CA " + String(UInt32.random(in: 0x1000_0000 ... .max), radix: 16)
        let extensions = [
            (NID_basic_constraints, "critical,CA:TRUE,pathlen:0"), (NID_key_usage, "critical,keyCertSign,cRLSign"),
        ]
        return try make(name: name, key: .newKey(), days: 3650, extensions: extensions, issuer: nil)
    }

    /// Issues a server certificate that passes Apple's rules and `openssl verify -x509_strict`. They require the host
    /// among the alternative names, a stated purpose, key identifiers, and a lifetime of under 398 days.
    func issue(host: String, key: OpenSSLObject) throws -> Identity {
        var address = in_addr()
        let isAddress = host.hasPrefix("[") || inet_pton(AF_INET, host, &address) == 1
        let bare =
            host.hasPrefix("[")
            ? String(host.dropFirst().dropLast()) : host.hasSuffix(".") ? String(host.dropLast()) : host
        let extensions = [
            (NID_basic_constraints, "critical,CA:FALSE"), (NID_key_usage, "critical,digitalSignature"),
            (NID_ext_key_usage, "serverAuth"), (NID_subject_alt_name, (isAddress ? "IP:" : "DNS:") + bare),
        ]
        let name = bare.utf8.count <= 64 ? bare : "cassette server"
        return try Self.make(name: name, key: key, days: 365, extensions: extensions, issuer: self)
    }

    private static func make(
        name: String, key: OpenSSLObject, days: Int, extensions: [(Int32, String)], issuer: Identity?
    ) throws -> Identity {
        let made = Identity(certificate: try OpenSSLObject(X509_new(), free: X509_free), key: key)
        let certificate = made.certificate.pointer
        let signer = issuer ?? made
        try require(X509_set_version(certificate, 2))
        try require(ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), .random(in: 1 << 62..<1 << 63)))
        // The certificate is valid from a day ago, for devices whose clocks are behind.
        X509_gmtime_adj(X509_getm_notBefore(certificate), -86400)
        X509_gmtime_adj(X509_getm_notAfter(certificate), days * 86400)
        for (field, value) in [("O", "cassette"), ("CN", name)] {
            try require(
                X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), field, MBSTRING_UTF8, value, -1, -1, 0))
        }
        try require(X509_set_issuer_name(certificate, X509_get_subject_name(signer.certificate.pointer)))
        try require(X509_set_pubkey(certificate, key.pointer))

        var context = X509V3_CTX()
        X509V3_set_ctx(&context, signer.certificate.pointer, certificate, nil, nil, 0)
        let identifiers = [(NID_subject_key_identifier, "hash"), (NID_authority_key_identifier, "keyid:always")]
        for (kind, value) in extensions + identifiers {
            let item = try OpenSSLObject(X509V3_EXT_conf_nid(nil, &context, kind, value), free: X509_EXTENSION_free)
            try withExtendedLifetime(item) { try require(X509_add_ext(certificate, item.pointer, -1)) }
        }
        try require(X509_sign(certificate, signer.key.pointer, EVP_sha256()))
        return made
    }
}
