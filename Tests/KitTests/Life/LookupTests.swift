import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct LookupTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    /// Returns the first body of the cassette that a test in `app/Tests` finds.
    private func find(_ source: Settings.Source, _ variables: Variables = [:]) async throws -> String {
        let settings = Settings(
            source, folder: folder.url.appendingPathComponent("given"), sourceFile: folder["app/Tests/Shop/A.swift"],
            environment: variables.merging(["CASSETTE_DIR": folder["variable"]]) { $1 })
        return try await ReplaySession(settings).run { String(decoding: try $0.recordedBody(), as: UTF8.self) }
    }

    @Test(arguments: ["Package.swift", "Shop.xcodeproj/project.pbxproj"])
    func looksInEachPlaceInTurn(project: String) async throws {
        try folder.write("app/" + project, "")
        let places = ["given", "variable", "app/cassettes"]
        let message = await errorMessage { _ = try await find(.named("billing/c")) }
        let tried = places.map { "\n  " + folder["\($0)/billing/c.json"] }.joined()
        #expect(message.hasPrefix("there is no cassette billing/c.json. Tried:" + tried), "\(message)")

        for place in places.reversed() {
            try folder.write("\(place)/billing/c.json", answering: ["https://shop.test": "[\"\(place)\"]"])
            #expect(try await find(.named("billing/c.json")) == "[\"\(place)\"]")
        }
    }

    @Test(.enabled(if: ChildTests.canRun)) func theTestBundleIsReadLastAndNeverWritten() async throws {
        let name = "bundled-\(UUID())"
        let origin = try Origin.site()
        let path = "\(Child.products)/\(name).json"
        try folder.write(answering: [origin.url + "/hello": "[1]"])
        try FileManager.default.copyItem(atPath: folder["c.json"], toPath: path)
        defer { unlink(path) }

        #expect(try await find(.named(name)) == "[1]")
        #expect(
            await errorMessage { _ = try await find(.named(name), .refresh) }.includes("which is in the test bundle"))
        let withoutHome = Settings(.named(name), sourceFile: folder["A.swift"], environment: .record)
        #expect(await errorMessage { _ = try ReplaySession(withoutHome) }.includes("Set CASSETTE_DIR"))
    }

    @Test(arguments: ["", "../c", "/tmp/c", "a//b", "a\nb"]) func aNameStaysInsideItsFolder(name: String) async {
        #expect(await errorMessage { _ = try await find(.named(name), .record) }.includes("is not a cassette name"))
    }

    @Test func namesThatDifferOnlyByCaseClash() async throws {
        try folder.write("given/users/getUser.json", answering: ["https://shop.test": "[]"])
        for name in ["users/getuser", "Users/getUser"] {
            #expect(await errorMessage { _ = try await find(.named(name)) }.includes("differ only by case"))
        }
        try await folder.session(.record, source: .named("getCart")) { _ in }
        let message = await errorMessage { try await folder.session(.record, source: .named("getcart")) { _ in } }
        #expect(message.includes("differ only by case"))
    }

    @Test func twoTestsCannotOwnOneCassette() async throws {
        try await folder.session(.record, source: .own("A/b", test: "One.A.b")) { _ in }
        let message = await errorMessage {
            try await folder.session(.record, source: .own("A/b", test: "Two.A.b")) { _ in }
        }
        #expect(message.includes("would belong to both One.A.b and Two.A.b"))
    }

    @Test func aTestLogsWhatItPlayedForLint() async throws {
        try folder.write(answering: ["https://shop.test/a": "[]", "https://shop.test/b": "[]"])
        try await folder.session(["CASSETTE_USAGE_LOG": folder["usage"]]) {
            await $0.urlSession.get("https://shop.test/b")
        }
        #expect(try folder.read("usage") == #"{"cassette": "\#(folder["c.json"])", "count": 2, "played": [1]}"# + "\n")
    }
}
