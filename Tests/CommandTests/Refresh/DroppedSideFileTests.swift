import CassetteCore
import TestSupport
import Testing

@Suite struct DroppedSideFileTests {
    @Test func aRefreshRemovesTheOldSideFilesThatNoCassetteNames() throws {
        let folder = try Folder()
        let filler = Locked<UInt8>(1)
        let origin = try Origin { _ in
            let picture = Bytes([0] + [UInt8](repeating: filler.withLock { $0 }, count: 300_000))
            return HTTPResponse(status: 200, headers: ["Content-Type": "image/png"], body: Body(picture))
        }
        for name in ["a", "b"] { try folder.cassette("record", name + ".json", origin.url + "/" + name) }
        try folder.write("copy.json", Bytes(folder.read("b.json")))
        let before = Paths.names(in: folder["a.files"])
        try #require(before.count == 1)

        filler.withLock { $0 = 2 }
        #expect(try folder.cassette("refresh", "a.json", "b.json").status == 0)
        let after = Paths.names(in: folder["a.files"])
        #expect(after.count == 1 && after != before)
        #expect(Paths.names(in: folder["b.files"]).sorted() == (before + after).sorted())
    }
}
