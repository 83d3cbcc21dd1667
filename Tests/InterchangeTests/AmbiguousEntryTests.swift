import CassetteCore
import CassetteInterchange
import TestSupport
import Testing

/// Entries that can be read in two ways are read in the right one, or with a warning.
@Suite struct AmbiguousEntryTests {
    let url = "https://api.example.com/a"

    @Test func entriesPlayInTheOrderOfSendingAndKeepTheirNumbers() throws {
        let times = ["00:00:05Z", "01:00:01.5000001+01:00", "", "00:00:01.25Z", "00:00:05Z", "00:00:00Z"]
        let entries = times.enumerated().map { index, time in
            """
            {"startedDateTime": "2024-01-01T\(time)", "request": {"method": "GET", "url": "\(url)\(index + 1)"},
            "response": {"status": \(index == 5 ? 0 : 204)}}
            """
        }
        let result = try importing(Bytes(#"{"log": {"entries": [\#(entries.joined(separator: ","))]}}"#))
        #expect(result.outcomes == [4, 2, 3, 1, 5].map { "GET /a\($0) 204" })
        #expect(result.skipped.map { "\($0.number): \($0.title ?? "")" } == ["6: GET \(url)6"])
    }

    @Test(arguments: [
        ("a%40b", 7, "q=a%40b", false), ("a%40b", 9, "q=a%2540b", false), ("a%40b", -1, "q=a%40b", true),
        ("a+b", 5, "q=a+b", false), ("a+b", -1, "q=a%2Bb", true), ("5% off", -1, "q=5%25%20off", false),
    ])
    func formParametersAreEncodedOnce(value: String, size: Int, body: String, warns: Bool) throws {
        let post =
            #""method": "POST", "bodySize": \#(size), "postData": {"params": [{"name": "q", "value": "\#(value)"}]}"#
        let result = try importing(har(request: post))
        #expect(result.warns("they were taken as") == warns)
        #expect(result.interactions[0].request.body.bytes.string == body)
    }

    @Test(arguments: [
        ("INCOMPLETE_CHUNKED_ENCODING", true), ("CONNECTION_RESET", true), ("FAILED", false), ("ABORTED", false),
    ])
    func anErrorBesideAStatus(name: String, breaksOff: Bool) throws {
        let text = har(response: #""status": 200, "content": {"text": "par"}, "_error": "net::ERR_\#(name)""#)
        let result = try importing(text)
        #expect(result.warns(breaksOff ? "broke off" : "may be cut short"))
        #expect(result.interactions[0].error == (breaksOff ? .connectionLost : nil))
    }

    @Test func anUnknownCodingKeepsItsHeader() throws {
        let content = #""content": {"encoding": "base64", "text": "AQL/AHg="}"#
        let text = har(response: #""status": 200, "headers": {"Content-Encoding": "aes128gcm"}, "# + content)
        let result = try importing(text)
        #expect(result.warns("not scanned for secrets"))
        #expect(result.interactions[0].response?.headers["Content-Encoding"] == "aes128gcm")
    }

    @Test(arguments: [
        ("2;x=1\r\nab\r\n1\r\nc\r\n0\r\nX-Sum: 1\r\n\r\n", "abc", false), ("3\nabc\n0\n\n", "abc", false),
        ("0\r\n\r\n", "", false), ("0\n", "0\n", false), ("12\n13\n", "12\n13\n", false),
        ("9\r\nabc", "9\r\nabc", true), ("3 \nabc \n0 \n\n", "3 \nabc \n0 \n\n", true),
    ])
    func theChunksOfCurlRawAreJoined(text: String, body: String, warns: Bool) throws {
        let response = Bytes("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + text)
        let result = try importing(response, url: url)
        #expect(result.warns("is not whole") == warns)
        #expect(result.interactions[0].response?.body.bytes == Bytes(body))
    }

    @Test func marksMayHoldSpacesAndDots() throws {
        let text = try Folder.fixture("go-vcr.yaml").replacingAll(
            "/orders", with: "/orders?t=<ACCESS TOKEN>&u=<USER.NAME>")
        let result = try importing(text)
        #expect(result.outcomes == ["PUT /orders?t=REDACTED_ACCESS_TOKEN&u=REDACTED_USER_NAME 201"])
    }

    @Test(arguments: [(#"Caf\xC3\xA9"#, true), (#"Caf\xE9"#, false)])
    func escapesThatMayBeBytesGetAWarning(text: String, warns: Bool) throws {
        let result = try importing(
            """
            http_interactions:
            - request: {method: get, uri: "\(url)"}
              response: {status: 200, body: {string: "\(text)"}}
            recorded_with: VCR 2.0.0
            """)
        #expect(result.warns("may be garbled") == warns)
    }
}
