import CassetteCore
import CassetteEngine
import CassetteInterchange
import TestSupport
import Testing

@Suite struct ReadingTests {
    @Test func textThatWasConvertedIsDeclaredUTF8() throws {
        let result = try importing(Folder.fixture("vcr.yml"))
        #expect(result.interactions[1].response?.headers["Content-Type"] == "text/plain; charset=utf-8")
    }

    @Test func streamsAreCutAtEventsAndDurationsAreKept() throws {
        let result = try importing(Folder.fixture("vcrpy.yaml"))
        #expect(result.interactions[0].response?.body.chunks?.map(\.bytes) == ["data: 1\n\n", "data: 2\n\n"])
        #expect(try importing(Folder.fixture("go-vcr.yaml")).interactions[0].milliseconds == 60601)
    }

    @Test(
        arguments: [
            (#""bodySize": 3, "postData": {"text": "/wD+"}"#, Bytes([0xFF, 0, 0xFE])),
            (#""bodySize": 4, "postData": {"text": "/wD+"}"#, "/wD+"),
            (#""postData": {"text": "a=1", "params": [{"name": "b", "value": "2"}]}"#, "a=1"),
            (#""postData": {"text": "dGVh", "encoding": "base64"}"#, "tea"),
        ] as [(String, Bytes)])
    func theBodyOfAHARRequest(members: String, expected: Bytes) throws {
        let result = try importing(har(request: #""method": "POST", "# + members))
        #expect(result.interactions[0].request.body.bytes == expected)
    }

    @Test(
        arguments: [
            ("HTTP/2 200\r\ncontent-type: text/plain\r\n\r\nHTTP/1.1 404 Gone", ["GET /a 200 HTTP/1.1 404 Gone"]),
            ("\u{FEFF}HTTP/1.1 204 No Content\nServer:x", ["GET /a 204"]),
            ("HTTP/1.1 100 Continue\n\nHTTP/1.1 201 Created\nContent-Encoding: deflate\n\n{}", ["GET /a 201 {}"]),
            (
                "HTTP/1.1 200 Connection established\r\n\r\nHTTP/2 302\r\nlocation: b?c\r\n\r\nHTTP/2 200\r\n\r\nhere",
                ["GET /a 302", "GET /b?c 200 here"]
            ),
        ] as [(Bytes, [String])])
    func curlOutput(text: Bytes, expected: [String]) throws {
        let result = try importing(text, url: "https://api.example.com/a")
        #expect(result.exchanges == expected)
    }

    @Test func aTokenFromAnEntryThatIsLeftOutIsStillHidden() throws {
        let token = "q7Lm2Xr8TnB5yHc7JdF4"
        let folder = try Folder()
        let login =
            #"{"request": {"method": "POST", "url": "https://auth.example.com/login"}, "#
            + #""response": {"status": 200, "content": {"text": "{\"access_token\":\"\#(token)\"}"}}}"#
        let use =
            #"{"request": {"method": "GET", "url": "https://api.example.com/a/\#(token)"}, "response": {"status": 204}}"#
        var options = Import.Options(RunOptions()) { _, _, _ in nil }
        options.only = [try RequestPattern(parsing: "api.example.com")]
        let path = try folder.write("a.har", #"{"log": {"entries": [\#(login), \#(use)]}}"#)
        let result = try Import(path: path, options: options)
        #expect(result.outcomes == ["GET /a/REDACTED_ACCESS_TOKEN 204"])
        #expect(result.skipped.map(\.text) == ["not matched by --only"])
    }
}
