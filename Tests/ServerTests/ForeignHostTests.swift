import CassetteCore
import CassetteEngine
import CassetteLive
import CassetteServer
import TestSupport
import Testing

@Suite struct ForeignHostTests {
    @Test(arguments: [
        ("site.test", 403), ("localhost.site.test", 403), ("127.0.0.1.site.test", 403), ("notlocalhost", 403),
        ("www.api.test", 403), ("host.docker.internal.site.test", 403),
        ("LOCALHOST:1", 200), ("app.localhost", 200), ("localhost.", 200), ("10.0.2.2:8080", 200), ("[::1]:1", 200),
        ("host.docker.internal:1", 200), ("api.test", 200), ("API.test:8080", 200),
    ])
    func theBaseURLAndRemoteControlAgree(host: String, status: Int) throws {
        let served = try ServerFixture([.of("GET https://api.test/a", .json("[1]"))]) {
            $0.control = RemoteControl(folders: [], load: { try Engine(paths: [$0], options: RunOptions()) }) { _ in }
        }
        for path in ["/a", "/_cassette/health"] {
            #expect(try served.ask("GET \(path)", ["Host: \(host)"]).line.hasPrefix("HTTP/1.1 \(status)"))
        }
    }

    @Test func noProtocolLetsAForeignHostReachTheTarget() throws {
        let origin = try Origin { _ in .json("[]") }
        let served = try ServerFixture(recording: origin.url)
        let handshake = ["Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Key: a2V5"]
        for headers in [[], handshake] {
            let answer = try served.ask("GET /a", ["Host: site.test"] + headers)
            #expect(answer.body.string.includes("refuses the foreign Host 'site.test'"))
        }
        let http2 = ["curl", "-s", "--http2-prior-knowledge", "-w", "%{http_code}", "-H", "Host: site.test"]
        for call in [[], ["-H", "Content-Type: application/grpc", "-d", ""]] {
            #expect(try Child.run(http2 + call + [served.server.url + "/a"]).output.hasSuffix("403"))
        }
        #expect(origin.connectionCount == 0)
    }
}
