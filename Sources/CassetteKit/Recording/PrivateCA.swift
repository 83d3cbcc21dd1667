import CassetteCore

/// The certificates that a test trusts for cassette's own requests to the live API, and for no others.
struct PrivateCA: Hashable, Sendable {
    static let variable: String = "CASSETTE_CACERT"

    let path: String
    /// Each certificate in DER.
    let certificates: [Bytes]

    init(path given: String) throws {
        func failure(_ cause: String) -> CassetteError {
            CassetteError(.badInput, "\(cause); cacert: and \(Self.variable) take a PEM file of certificates")
        }
        let text: Bytes
        do { text = try Disk.read(given) } catch { throw failure("\(error)") }
        path = Paths.absolute(given)
        certificates = try text.string.components(separatedBy: "-----BEGIN CERTIFICATE-----").dropFirst().map { block in
            let parts = block.components(separatedBy: "-----END CERTIFICATE-----")
            guard parts.count > 1, let der = Bytes(parts[0].filter { !$0.isWhitespace }).base64Decoded, !der.isEmpty
            else {
                throw failure("a certificate in \(given) is damaged or cut short")
            }
            return der
        }
        guard !certificates.isEmpty else { throw failure("there is no certificate in \(given)") }
    }
}

#if !canImport(FoundationNetworking)
    extension PrivateCA {
        /// Whether the server's chain leads to one of the certificates, or to one of the system's. The trust keeps its
        /// policy, which checks the host name and the dates.
        func verifies(_ trust: SecTrust) -> Bool {
            let anchors = certificates.compactMap { SecCertificateCreateWithData(nil, $0.data as CFData) }
            guard SecTrustSetAnchorCertificates(trust, anchors as CFArray) == errSecSuccess,
                SecTrustSetAnchorCertificatesOnly(trust, false) == errSecSuccess
            else { return false }
            return SecTrustEvaluateWithError(trust, nil)
        }
    }
#endif
