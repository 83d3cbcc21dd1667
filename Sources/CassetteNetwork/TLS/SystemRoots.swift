import COpenSSL
import CassetteCore

/// Finds the certificates that the system trusts.
///
/// OpenSSL knows only the place that its own distribution uses, and a prebuilt command carries it to others.
enum SystemRoots {
    private static let usualFiles: [String] = [
        "/etc/ssl/certs/ca-certificates.crt",  // Debian, Ubuntu and Arch
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora and Red Hat
        "/etc/pki/tls/certs/ca-bundle.crt",  // Their older name for it
        "/etc/ssl/ca-bundle.pem",  // openSUSE
        "/etc/ssl/cert.pem",  // macOS
    ]

    private static let fileOfOpenSSL: String = String(cString: X509_get_default_cert_file())

    /// The path of the system's PEM bundle, if it has one.
    static var file: String? {
        (usualFiles + [fileOfOpenSSL]).first(where: Paths.exists)
    }

    /// Makes a TLS context trust OpenSSL's own bundle, or the system's if that is missing.
    static func load(into context: OpenSSLObject) {
        let path = Paths.exists(fileOfOpenSSL) ? fileOfOpenSSL : file
        guard let path else { return }
        // A bundle that cannot be read adds no trust, and the handshake then says that the certificate is unknown.
        if SSL_CTX_load_verify_file(context.pointer, path) != 1 { ERR_clear_error() }
    }
}
