import CassetteCore
import CassetteTesting
import TestSupport

/// Checks what a developer sees on an ordinary day, by running tests in another process.
@Suite(.enabled(if: ChildTests.canRun)) struct EverydayTests {
    let folder: Folder
    let shop = "https://shop.test"

    init() throws {
        folder = try Folder()
    }

    @Test(arguments: ChildTests.allCases) func aStartedSessionAnswersUntilItIsEnded(child: ChildTests) throws {
        let origin = try Origin { _ in .json("[5]") }
        for variables in [Variables.record, [:]] {
            let (passed, log) = try child.run("Preview", api: origin.url, in: folder, variables)
            #expect(passed && log.includes(#"answers: ["200 [5]", "200 [5]"]"#), "\(log)")
            #expect(log.includes("has ended: true"), "\(log)")
        }
        let (passed, log) = try child.run("Preview", api: origin.url + "/v2", in: folder)
        #expect(!passed && log.includes("No recording answers GET \(origin.url)/v2/price"), "\(log)")
        #expect(origin.requests.count == 2)
    }

    @Test(arguments: ChildTests.allCases) func aStartedSessionNeitherHoldsUpNorReplacesATestsOwn(child: ChildTests)
        throws
    {
        let origin = try Origin { _ in .json("[5]") }
        try folder.write("shared.json", answering: [origin.url + "/price": "{}"])
        let (passed, log) = try child.run("Demo", api: origin.url, in: folder)
        #expect(passed && log.includes("answer: 201") && !log.includes("answer: 200"), "\(log)")
    }

    @Test func endCannotHideTheMissesOfATestsOwnSession() async throws {
        let origin = try Origin { _ in .json("[5]") }
        let message = await errorMessage {
            try await withStubs { replay in
                await replay.urlSession.get(origin.url)
                #expect(throws: ReplayError.self) { try replay.end() }
            }
        }
        #expect(message.includes("GET \(origin.url)"), "\(message)")
    }

    @Test(arguments: ChildTests.allCases) func aRenamedTestIsToldItsFormerCassette(child: ChildTests) throws {
        try folder.write(child.cassette(of: "FormerName"), answering: [shop + "/price": "{}"])
        try folder.write(child.cassette(of: "Asserting"), answering: [shop + "/price": "{}"])
        try folder.write(child.cassette(of: "Swallowed"), answering: [shop + "/cart": "{}"])

        let (passed, log) = try child.run("Swallowing", api: shop, in: folder)

        #expect(!passed)
        #expect(log.includes("its cassette is probably \(folder[child.cassette(of: "FormerName")])."), "\(log)")
    }

    @Test(arguments: ChildTests.allCases) func aTestThatSendsNothingNeedsNoCassette(child: ChildTests) throws {
        for variables in [Variables.record, [:], .refresh] {
            #expect(try child.run("Silent", api: shop, in: folder, variables).passed)
        }
        #expect(!folder.has(child.cassette(of: "Silent")))

        try folder.write(child.cassette(of: "Silent"), answering: [shop + "/price": "{}"])
        let (passed, log) = try child.run("Silent", api: shop, in: folder)
        #expect(!passed && log.includes("never played"), "\(log)")
    }

    @Test(arguments: ChildTests.allCases) func aRetriedMissIsOneFailure(child: ChildTests) throws {
        try folder.write("shared.json", answering: [shop + "/price": "{}"])
        let (_, log) = try child.run("Retrying", api: shop, in: folder)
        #expect(log.includes(child == .xctest ? "with 1 failure " : "with 1 issue."), "\(log)")
        #expect(log.includes("It was missed \(child == .xctest ? 3 : 4) times."), "\(log)")
    }

    @Test func aRunEndsWithOneSummary() throws {
        let changes = Locked([String: String]())
        let origin = try Origin { request in .json(changes.withLock { $0[request.url.path.string] } ?? #"{"a":1}"#) }
        func summaries(_ variables: Variables) throws -> [String] {
            let log = try ChildTests.xctest.run("Several", api: origin.url, in: folder, variables).log
            let short = log.replacingOccurrences(of: folder.path + "/", with: "")
                .replacingOccurrences(of: origin.url, with: "")
            return Array(short.components(separatedBy: "summary of ").dropFirst())
        }
        let recording = try summaries(.record)
        #expect(recording.map { $0.hasPrefix("recording 4 cassettes\nchanged:\n  broken.json (written)") } == [true])
        #expect(try summaries([:]).isEmpty)

        changes.withLock { $0 = ["/grown": #"{"a":1,"b":2}"#, "/broken": #"{"a":"1"}"#] }
        let refreshing = try summaries(.refresh)

        let lists = """
            changed:
              grown.json (written)
            broke:
              broken.json: GET /broken: response.body.a number → string
            not verified:
              order.json: POST /order:
            """
        #expect(
            refreshing.map { $0.hasPrefix("refreshing 4 cassettes") && $0.includes(lists) } == [true], "\(refreshing)")
    }
}
