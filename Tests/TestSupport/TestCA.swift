import CassetteCore

/// A private CA that openssl has made.
package final class TestCA: Sendable {
    private let folder: Folder

    /// The PEM file of the CA's certificate.
    package var certificate: String { folder["ca.pem"] }

    package init() throws {
        folder = try Folder()
        try Self.openssl(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=Private-CA "
                + "-keyout ca.key -out ca.pem", in: folder)
    }

    /// Writes a server's `certificate.pem` and `key.pem` for the host into a folder.
    package func issue(for host: String, into target: Folder) throws {
        try target.write("extensions", "subjectAltName=DNS:\(host)\nextendedKeyUsage=serverAuth\n")
        try Self.openssl(
            "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=\(host) -keyout key.pem -out request.pem",
            in: target)
        try Self.openssl(
            "x509 -req -sha256 -in request.pem -days 2 -set_serial 1 -extfile extensions -out certificate.pem",
            ["-CA", certificate, "-CAkey", folder["ca.key"]], in: target)
    }

    private static func openssl(_ words: String, _ more: [String] = [], in folder: Folder) throws {
        let result = try Child.run(["openssl"] + words.split(separator: " ").map(String.init) + more, in: folder.path)
        guard result.status == 0 else { throw CassetteError(.couldNotRun, result.errors) }
    }
}
