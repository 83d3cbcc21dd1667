import CassetteCore
import CassetteXCTest
import TestSupport

final class NginxTests: XCTestCase {
    private let files: [String: Bytes] = [
        "coins.json": "{ \"z\": 12345678901234567890123,\n\t\"a\": 3.10, \"name\": \"Caf\\u00e9\" }\n",
        "notes.txt": "one\r\ntwo é\n", "logo.bin": Bytes([0xFF, 0x3D, 0x00, 0x26, 0xFE]),
    ]

    func testReplaysWhatCurlRecordedOverTLSAndHTTP2() async throws {
        let folder = try Folder()
        let nginx = try Nginx()
        for (name, content) in files { try nginx.put(name, content) }
        let curl =
            ["curl", "-fsS", "--compressed", "--remote-name-all"] + files.keys.map { "\(nginx.secureURL)/\($0)" }
        let recording = try folder.start(["record", "site.json", "--cacert", nginx.certificate, "--"] + curl).wait()
        XCTAssertEqual(recording.status, 0, recording.errors)
        nginx.stop()
        XCTAssertEqual(nginx.log.sorted(), files.keys.sorted().map { "HTTP/2.0 GET /\($0) 200 gzip" })

        let replay = try useCassette("site", in: folder.url, strict: true)

        for (name, content) in files {
            let (body, response) = try await replay.urlSession.data(from: url("\(nginx.secureURL)/\(name)"))
            XCTAssertEqual(Bytes(body), content)
            XCTAssertEqual(Bytes(body), try Disk.read(folder[name]))
            XCTAssertEqual(response.expectedContentLength, Int64(content.count))
            XCTAssertNil((response as? HTTPURLResponse)?.value(forHTTPHeaderField: "Content-Encoding"))
        }
    }

    func testTheCommandLineReplaysAGzipBodyThatATestRecorded() async throws {
        let folder = try Folder()
        let nginx = try Nginx()
        try nginx.put("token.json", #"{"access_token":"tk_91aa77bc"}"#)
        let address = nginx.url + "/token.json"

        let live = try await folder.session(.record) { await $0.urlSession.get(address) }
        nginx.stop()

        XCTAssertEqual(live, #"200 {"access_token":"tk_91aa77bc"}"#)
        XCTAssertEqual(nginx.log, ["HTTP/1.1 GET /token.json 200 gzip"])
        let file = try folder.read("c.json")
        XCTAssertFalse(file.includes("tk_91aa77bc") || file.includes("Content-Encoding"), file)
        let replayed = try folder.cassette("replay", "c.json", "--", "curl", "-fsS", address)
        XCTAssertEqual(replayed.output, #"{"access_token":"3h9nnvlj6yz"}"#)
    }

    func testAnUntrustedCertificateIsATLSErrorAndNoMiss() async throws {
        let folder = try Folder()
        let nginx = try Nginx()
        var answer = ""

        let message = await errorMessage {
            try await folder.session(.record) { answer = await $0.urlSession.get(nginx.secureURL) }
        }

        XCTAssertEqual(answer, "TLS failed")
        XCTAssertTrue(message.includes("CASSETTE_CACERT"), message)
        XCTAssertFalse(message.includes("No recording"), message)
        XCTAssertFalse(folder.has("c.json"))
    }
}
