import CassetteCore
import CassetteEngine
import CassetteInterchange
import TestSupport
import Testing

/// Bodies and files that other tools keep in pieces, in other files or compressed.
@Suite struct PackedBodyTests {
    static func har(_ content: String) -> Bytes {
        """
        {"log": {"entries": [{"request": {"method": "GET", "url": "https://a.test/me"},
          "response": {"status": 200, "content": \(content)}}]}}
        """
    }

    /// Packs files with Python's own modules.
    static func packed(_ script: String) throws -> Bytes {
        let folder = try Folder()
        _ = try folder.write("a.har", har(#"{"_file": "body.txt"}"#))
        _ = try folder.write("b.har", har(#"{"text": "hello"}"#))
        _ = try folder.write("body.txt", "hello")
        let program = "import gzip, os, sys, zipfile; os.chdir(sys.argv[1])\n" + script
        try #require(Child(["python3", "-c", program, folder.path]).wait().status == 0)
        return try Disk.read(folder["out"])
    }

    static let zipping =
        "with zipfile.ZipFile('out', 'w', zipfile.ZIP_DEFLATED) as z: z.write('a.har'); z.write('body.txt')"

    @Test(arguments: [
        #"{"_isBinary": true, "text": "[\"6865\", \"6c6c6f\"]"}"#,
        #"{"encoding": "base64", "text": "[\"aGU=\", \"bGxv\"]"}"#,
    ])
    func pollysPiecesAreJoined(content: String) throws {
        #expect(try importing(Self.har(content)).exchanges == ["GET /me 200 hello"])
    }

    @Test(arguments: [zipping, "open('out', 'wb').write(gzip.compress(open('b.har', 'rb').read()))"])
    func aPackedFileIsUnpacked(script: String) throws {
        #expect(try importing(Self.packed(script)).exchanges == ["GET /me 200 hello"])
    }

    @Test func zipMutationsGiveTheBodyOrAnError() throws {
        let zip = try Self.packed(Self.zipping)
        for seed in SeededRandom.seeds(150) {
            var random = SeededRandom(seed: seed)
            let result = try? importing(Bytes(random.mutate(Array(zip))))
            #expect(result == nil || result?.exchanges == ["GET /me 200 hello"], "seed \(seed)")
        }
    }

    @Test(arguments: ["gone.txt", "../outside.txt"]) func aBodyThatCannotBeReadStopsTheImport(name: String) throws {
        let error = #expect(throws: CassetteError.self) { try importing(Self.har(#"{"_file": "\#(name)"}"#)) }
        #expect("\(error as Any)".includes("a body is in \(name)"))
    }

    @Test(arguments: [
        """
        http_interactions:
        - request: {method: get, uri: "https://a.test/me"}
          response: {status: 200, body: {raw_gzip: eJzLSM3JyQcABiwCFQ==}}
          recorded_at: 2025-01-01
        recorded_with: VCR-vcr/2.0.0

        """,
        """
        !tape
        name: me
        interactions:
        - recorded: 2017-01-01T00:00:00.000Z
          request: {method: GET, uri: "https://a.test/me"}
          response: {status: 200, body: hello}
        """,
    ])
    func theTapesOfRAndOkReplayAreRead(text: String) throws {
        let result = try importing(Bytes(text))
        #expect(result.exchanges == ["GET /me 200 hello"] && result.fileWarnings.isEmpty)
    }

    @Test func aBodyThatBetamaxKeepsInAFileIsRead() throws {
        let folder = try Folder()
        let tape: Bytes = """
            !tape
            name: me
            interactions:
            - recorded: 2017-01-01T00:00:00.000Z
              request: {method: GET, uri: "https://a.test/me"}
              response: {status: 200, body: !file 'me/body.txt'}
            """
        let options = Import.Options(RunOptions()) { _, _, _ in nil }
        let path = try folder.write("me.yaml", tape)
        let error = #expect(throws: CassetteError.self) { try Import(path: path, options: options) }
        #expect("\(error as Any)".includes("a body is in me/body.txt, which cannot be read"))
        try folder.write("me/body.txt", "hello")
        #expect(try Import(path: path, options: options).exchanges == ["GET /me 200 hello"])
    }
}
