import COpenSSL
import CassetteCore

/// The certificates that a JVM trusts. It cannot take them as PEM, so they are written as JKS, which every JVM reads.
package struct JavaTrustStore {
    /// The password only seals the file against damage. This one is the JDK's own default.
    package static let password: String = "changeit"

    private static let magic: Bytes = Bytes([0xFE, 0xED, 0xFE, 0xED])
    private static let version: Int = 2
    private static let privateKeyTag: Int = 1
    private static let certificateTag: Int = 2

    private let bundle: String
    /// The certificates besides the bundle's, each in DER.
    private var certificates: [Bytes] = []

    /// - Parameter bundle: The path of a PEM file from `CertificateAuthority.bundle`.
    package init(bundle: String) {
        self.bundle = bundle
    }

    /// Adds the certificates of a store in JKS or PKCS #12, and none of its keys.
    package mutating func add(store: Bytes, password: String) throws {
        if store.hasPrefix(Self.magic) { try add(jks: store) } else { try add(pkcs12: store, password: password) }
    }

    /// Writes the store beside the bundle, and returns its path.
    ///
    /// Every wrapped command needs it, and parsing a system's certificates is slow. So it is named after its sources,
    /// and made only once.
    package func save() throws -> String {
        let name = Bytes(joining: [Bytes(Paths.name(of: bundle))] + certificates).fingerprint
        let path = Paths.join(Paths.folder(of: bundle), name + ".jks")
        guard !Paths.exists(path) else { return path }
        var whole = self
        whole.add(pem: try Disk.read(bundle))
        try Disk.withFolderLock(of: path) { try Disk.write(whole.encoded(), to: path) }
        return path
    }

    private mutating func add(pem: Bytes) {
        for block in CertificateAuthority.certificates(in: pem) {
            // Java refuses a whole store for one bad entry, so each is parsed here first.
            let parsed = try? OpenSSLObject(pem: block, free: X509_free) { PEM_read_bio_X509_AUX($0, nil, nil, nil) }
            guard let parsed else { continue }
            withExtendedLifetime(parsed) { add(parsed.pointer) }
        }
    }

    private mutating func add(_ certificate: OpaquePointer?) {
        var der: UnsafeMutablePointer<UInt8>?
        let count = i2d_X509(certificate, &der)
        guard let der else { return }
        certificates.append(Bytes(copying: der, count: Int(count)))
        CRYPTO_free(der, nil, 0)
    }

    private mutating func add(pkcs12: Bytes, password: String) throws {
        let archive = try OpenSSLObject(pem: pkcs12, free: PKCS12_free) { d2i_PKCS12_bio($0, nil) }
        var key: OpaquePointer?
        var own: OpaquePointer?
        var others: OpaquePointer?
        defer {
            EVP_PKEY_free(key)
            X509_free(own)
            OPENSSL_sk_free(others)
        }
        try withExtendedLifetime(archive) { try require(PKCS12_parse(archive.pointer, password, &key, &own, &others)) }
        if let own { add(own) }
        while let other = OpaquePointer(OPENSSL_sk_shift(others)) {
            add(other)
            X509_free(other)
        }
    }

    private mutating func add(jks: Bytes) throws {
        var rest = jks.slice(from: Self.magic.count)
        func take(_ count: Int) throws -> Bytes {
            guard count <= rest.count else { throw CassetteError(.badInput, "the store is cut short") }
            defer { rest = rest.slice(from: count) }
            return rest.slice(0..<count)
        }
        func number(size: Int = 4) throws -> Int { try take(size).reduce(0) { $0 << 8 | Int($1) } }
        func certificate() throws -> Bytes {
            _ = try take(number(size: 2))  // The type, which is X.509.
            return try take(number())
        }

        guard try number() == Self.version else { throw CassetteError(.badInput, "its version of JKS is not 2") }
        for _ in 0..<(try number()) {
            let tag = try number()
            _ = try take(number(size: 2) + 8)  // The alias and the date.
            guard tag == Self.privateKeyTag else {
                certificates.append(try certificate())
                continue
            }
            _ = try take(number())  // The key.
            for position in 0..<(try number()) {
                let member = try certificate()
                // Java trusts only the first certificate of a key's chain.
                if position == 0 { certificates.append(member) }
            }
        }
    }

    private func encoded() throws -> Bytes {
        func number(_ value: Int, size: Int = 4) -> Bytes {
            Bytes((0..<size).reversed().map { UInt8(truncatingIfNeeded: value >> (8 * $0)) })
        }
        func text(_ value: String) -> Bytes { Bytes(joining: [number(value.utf8.count, size: 2), Bytes(value)]) }

        let unique = certificates.distinct(by: \.self)
        var parts = [Self.magic, number(Self.version), number(unique.count)]
        for (index, der) in unique.enumerated() {
            let date = number(0, size: 8)
            parts += [number(Self.certificateTag), text("cassette-\(index)"), date]
            parts += [text("X.509"), number(der.count), der]
        }
        // The format fixes the digest, and the words that are mixed into it.
        let sealed = Bytes(joining: Self.password.utf16.map { number(Int($0), size: 2) } + ["Mighty Aphrodite"] + parts)
        var digest = [UInt8](repeating: 0, count: Int(SHA_DIGEST_LENGTH))
        try require(sealed.withPointer { EVP_Digest($0, $1, &digest, nil, EVP_sha1(), nil) })
        return Bytes(joining: parts + [Bytes(digest)])
    }
}
