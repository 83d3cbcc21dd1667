import CassetteCore
import Foundation

/// A real nginx on two free loopback ports: plain HTTP, and TLS with HTTP/2. Both compress with gzip when asked.
///
/// It serves the files that `put` writes. It stops with its last reference.
package final class Nginx: Sendable {
    package let folder: Folder
    package let port: Int
    package let securePort: Int
    private let child: Child

    /// The URL for plain HTTP, in the form `http://127.0.0.1:PORT`.
    package var url: String { "http://127.0.0.1:\(port)" }
    /// The URL for TLS, in the form `https://localhost:PORT`. The certificate also covers 127.0.0.1.
    package var secureURL: String { "https://localhost:\(securePort)" }
    /// The self-signed certificate, for `--cacert`.
    package var certificate: String { folder["certificate.pem"] }
    /// The log has one line for each request, such as `HTTP/2.0 GET /coins.json 200 gzip`. It is complete once nginx
    /// has stopped.
    package var log: [String] { ((try? folder.read("access.log")) ?? "").split(separator: "\n").map(String.init) }

    /// - Parameter locations: Further directives for the `server` block.
    /// - Parameter signed: The CA that signs the certificate, and the only host in it. By default it is self-signed.
    package init(locations: String = "", signed: (by: TestCA, host: String)? = nil) throws {
        folder = try Folder()
        try Disk.makeFolder(folder["www"])
        let request = """
            openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost \
            -addext subjectAltName=DNS:localhost,IP:127.0.0.1 -keyout key.pem -out certificate.pem
            """
        if let signed {
            try signed.by.issue(for: signed.host, into: folder)
        } else {
            let made = try Child.run(request.split(separator: " ").map(String.init), in: folder.path)
            guard made.status == 0 else { throw CassetteError(.couldNotRun, made.errors) }
        }

        // On Linux nginx can bind a port that these sockets hold, so they keep other processes off it until nginx
        // starts.
        var held = [try RawConnection.bound(), try RawConnection.bound()]
        port = held[0].port
        securePort = held[1].port
        #if canImport(Darwin)
            held = []
        #endif
        try folder.write("nginx.conf", Self.configuration(port: port, securePort: securePort, locations: locations))
        let program = Paths.exists("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx"
        child = try Child([program, "-p", folder.path, "-c", "nginx.conf", "-e", "stderr"])
        try child.waitFor("start worker process", onErrors: true)
        held.removeAll()
    }

    deinit {
        stop()
    }

    package func put(_ name: String, _ content: Bytes) throws {
        try folder.write("www/" + name, content)
    }

    /// Returns once both ports refuse connections.
    package func stop() {
        child.send(SIGTERM)
        _ = try? child.wait()
    }

    private static func configuration(port: Int, securePort: Int, locations: String) -> Bytes {
        let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map { "\($0)_temp_path \($0);" }
        return """
            daemon off;
            \(getuid() == 0 ? "user root;" : "")
            pid nginx.pid;
            error_log stderr notice;
            events { worker_connections 1024; }
            http {
                \(scratch.joined(separator: " "))
                map $gzip_ratio $coding { "" plain; default gzip; }
                log_format brief '$server_protocol $request_method $request_uri $status $coding';
                access_log access.log brief;
                types { application/json json; text/plain txt; text/html html; }
                default_type application/octet-stream;
                gzip on;
                gzip_types *;
                gzip_min_length 1;
                server {
                    listen 127.0.0.1:\(port);
                    listen 127.0.0.1:\(securePort) ssl http2;
                    ssl_protocols TLSv1.2 TLSv1.3;
                    ssl_certificate certificate.pem;
                    ssl_certificate_key key.pem;
                    root www;
                    \(locations)
                }
            }
            """
    }
}
