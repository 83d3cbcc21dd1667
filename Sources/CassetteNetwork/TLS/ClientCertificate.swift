import COpenSSL
import CassetteCore

/// The certificate and key that we show to an API that asks for them, as curl's `--cert` and `--key` name them.
package struct ClientCertificate: Sendable {
    let certificatePath: String
    let keyPath: String
    let password: String?
    let privateKey: OpenSSLObject

    /// Checks both files now, so that a key that does not fit is told apart from a failed handshake.
    /// - Parameters:
    ///   - certificate: A PEM file, with `:PASSWORD` after it if the key is encrypted.
    ///   - key: It is nil if the key is in the certificate's file.
    package init(certificate: String, key: String?) throws {
        let parts = Paths.exists(certificate) ? nil : certificate.cut(at: .colon)
        certificatePath = parts?.before ?? certificate
        password = parts?.after
        keyPath = key ?? certificatePath
        let certificateText = try Disk.read(certificatePath)
        let keyText = try Disk.read(keyPath)
        guard
            let x509 = try? OpenSSLObject(
                pem: certificateText, free: X509_free, read: { PEM_read_bio_X509($0, nil, nil, nil) })
        else {
            throw CassetteError(.badInput, "--cert: \(certificatePath.printable) holds no PEM certificate")
        }
        // With no callback, OpenSSL takes the last argument as the password, and so never asks on the terminal.
        var passwordText = Array((password ?? "").utf8CString)
        guard
            let privateKey = try? OpenSSLObject(
                pem: keyText, free: EVP_PKEY_free, read: { PEM_read_bio_PrivateKey($0, nil, nil, &passwordText) })
        else {
            let advice =
                keyText.find("ENCRYPTED") != nil
                ? "give its password as --cert FILE:PASSWORD" : "name the key's file with --key"
            throw CassetteError(.badInput, "cannot read a PEM private key from \(keyPath.printable); \(advice)")
        }
        guard
            withExtendedLifetime((x509, privateKey), { X509_check_private_key(x509.pointer, privateKey.pointer) }) == 1
        else {
            ERR_clear_error()
            throw CassetteError(
                .badInput,
                "the key in \(keyPath.printable) does not belong to the certificate in \(certificatePath.printable)")
        }
        self.privateKey = privateKey
    }
}
