import COpenSSL
import CassetteCore

/// The user's own CA, which signs the certificates that the proxy shows in place of the real hosts'.
package struct CertificateAuthority: Sendable {
    package let certificatePath: String
    let identity: Identity
    private let certificateText: Bytes

    /// Returns the folder for the CA. It is `CASSETTE_HOME`, or else `cassette` in the platform's folder for settings.
    package static func home(environment: [String: String]) -> String {
        func value(_ name: String) -> String? { environment[name].flatMap { $0.isEmpty ? nil : $0 } }
        let user = value("HOME") ?? FileManager.default.homeDirectoryForCurrentUser.path
        #if canImport(Darwin)
            let settings = Paths.join(user, "Library/Application Support")
        #else
            let settings = value("XDG_CONFIG_HOME") ?? Paths.join(user, ".config")
        #endif
        return value("CASSETTE_HOME") ?? Paths.join(settings, "cassette")
    }

    /// Loads the CA in `home`, and makes it first if there is none.
    package init(home: String) throws {
        let path = Paths.join(home, "ca.pem")
        let keyPath = Paths.join(home, "ca-key.pem")
        // The certificate is written last, so its key exists whenever it does. The lock keeps two first runs from each
        // making a CA.
        if !Paths.exists(path) {
            try Disk.withFolderLock(of: path) {
                guard !Paths.exists(path) else { return }
                let made = try Identity.authority()
                unlink(keyPath)
                let key = try made.key.pem { PEM_write_bio_PrivateKey($0, $1, nil, nil, 0, nil, nil) }
                try Disk.write(key, to: keyPath, permissions: 0o600)
                try Disk.write(made.certificate.pem { PEM_write_bio_X509($0, $1) }, to: path)
            }
        }
        certificatePath = Paths.resolved(path) ?? path
        do {
            certificateText = try Disk.read(path)
            identity = Identity(
                certificate: try OpenSSLObject(pem: certificateText, free: X509_free) {
                    PEM_read_bio_X509($0, nil, nil, nil)
                },
                key: try OpenSSLObject(pem: Disk.read(keyPath), free: EVP_PKEY_free) {
                    PEM_read_bio_PrivateKey($0, nil, { _, _, _, _ in 0 }, nil)
                })
            try require(X509_check_private_key(identity.certificate.pointer, identity.key.pointer))
            guard X509_cmp_current_time(X509_get0_notAfter(identity.certificate.pointer)) > 0 else {
                throw CassetteError(.couldNotRun, "it has expired")
            }
        } catch {
            throw CassetteError(
                .couldNotRun, "cannot use the CA in \(home): \(error); to get a new one, delete \(path)")
        }
    }

    /// The path of a file with this CA, the system's, and those in `others`.
    ///
    /// Most CA variables replace a client's trust rather than add to it, and a host that is passed through shows its
    /// real certificate. The file is named by its content, so runs with other settings do not disturb each other.
    package func bundle(adding others: [String]) throws -> String {
        let paths = ([SystemRoots.file].compactMap { $0 } + others).distinct(by: \.self)
        let files = [certificateText] + paths.compactMap { try? Disk.read($0) }
        let text = Bytes(joining: files.flatMap(Self.certificates).flatMap { [$0, "\n"] })
        let path = Paths.join(Paths.folder(of: certificatePath), "bundles/\(text.fingerprint).pem")
        if !Paths.exists(path) { try Disk.withFolderLock(of: path) { try Disk.write(text, to: path) } }
        return path
    }

    /// Returns only the certificate blocks of PEM text. The text may also hold a private key, which must not get into a
    /// bundle that anyone can read.
    static func certificates(in text: Bytes) -> [Bytes] {
        var blocks: [Bytes] = []
        var at: Int = 0
        while let start = text.find("-----BEGIN ", from: at) {
            at = text.skip(from: start + 11) { $0 != .hyphen }
            let label = text.slice(start + 11..<at)
            let footer = Bytes(joining: ["-----END ", label, "-----"])
            guard label.hasSuffix("CERTIFICATE"), let end = text.find("-----", from: min(at + 5, text.count)),
                text.hasPrefix(footer, at: end)
            else { continue }
            blocks.append(text.slice(start..<end + footer.count))
        }
        return blocks
    }
}
