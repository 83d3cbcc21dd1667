import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct NothingIsLostTests {
    @Test func aRecorderKeepsWhatAnotherRunSavedMeanwhile() throws {
        let api = FakeAPI { _ in .json("{}") }
        let fixture = try CassetteFixture([exchange("/old", gives: .json("{}"))])
        try fixture.run(.record, api) { slow in
            try slow.send("/slow")
            try fixture.run(.record, api, options: { $0.dropsUnrequested = false }) { try $0.send("/quick") }
        }
        #expect(fixture.interactions.map(\.request.url.path).sorted() == ["/old", "/quick", "/slow"])
    }

    @Test func norDoesItReplaceAnotherAnswerToTheSameRequest() throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI { _ in .json("[1]") }) { slow in
            try slow.send("POST /a")
            try fixture.run(.record, FakeAPI { _ in .json("[2]") }) { try $0.send("POST /a") }
        }
        #expect(fixture.interactions.map(\.response?.text) == ["[2]", "[1]"])
    }

    @Test(arguments: [true, false]) func aSideFileStaysWhileACassetteAboveNamesIt(isNamed: Bool) throws {
        let folder = try Folder()
        func save(_ byte: UInt8) throws {
            let picture = HTTPResponse(status: 200, body: Body(Bytes([UInt8](repeating: byte, count: 300_000))))
            try CassetteFile.overwrite(
                folder["sub/a.json"], with: Cassette(interactions: [exchange("/a", gives: picture)]))
        }
        try save(0xFE)
        if isNamed {
            _ = try folder.write("top.json", Bytes(folder.read("sub/a.json").replacing("a.files", with: "sub/a.files")))
        }
        try save(0xFD)
        #expect(Paths.names(in: folder["sub/a.files"]).count == (isNamed ? 2 : 1))
    }
}
