import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct ServingTests {
    @Test func anotherProcessIsRecordedReplayedAndVerified() async throws {
        let folder = try Folder()
        let origin = try Origin.site()
        for (variables, count) in [(Variables.record, 2), ([:], 2), (.check, 4), (.refresh, 6)] {
            try await folder.session(variables, strict: true) { replay in
                let base = try replay.serve(target: origin.url)
                #expect(try Child.run(["curl", "-fsSL", "\(base)/302"]).output == "GET")
                #expect(replay.requests.map(\.url.absoluteString) == [origin.url + "/302", origin.url + "/echo"])
            }
            #expect(origin.requests.count == count)
        }
    }

    @Test func linksAndRedirectsStayOnTheBaseURL() async throws {
        let folder = try Folder()
        let files = try Origin { _ in .json("[1]") }
        let api = try Origin { request in
            guard request.url.path == "/download" else { return .json("\"\(request.url.origin)/download\"") }
            return HTTPResponse(status: 302, headers: ["Location": files.url + "/f"])
        }
        for variables in [Variables.record, [:]] {
            try await folder.session(variables, strict: true) { replay in
                let base = try replay.serve(target: api.url)
                #expect(try Child.run(["curl", "-fs", "\(base)/link"]).output == "\"\(base)/download\"")
                #expect(try Child.run(["curl", "-fsL", "-u", "ann:pw", "\(base)/download"]).output == "[1]")
            }
            #expect(api.requests.count == 2)
            #expect(files.requests.map { $0.headers["Authorization"] } == [nil])
        }
    }

    @Test(.stubs) func eachOriginHasItsOwnBaseURL() async throws {
        let replay = try ReplaySession.current
        replay.stub(.host("api.shop.test") && .path("/v2/cart"), with: .json("[]"))
        replay.stub(.host("images.shop.test"), with: .status(404))

        let api = try replay.serve(target: "https://api.shop.test/v2")
        let images = try replay.serve(target: "https://images.shop.test")

        #expect(await URLSession.shared.get("\(api)/cart") == "200 []")
        #expect(await replay.urlSession.get("\(images)/logo.png") == "404")
        #expect(replay.requests.map(\.url.host) == ["api.shop.test", "images.shop.test"])
    }

    @Test func faultsAndMissesReachTheOtherProcessAndThePortClosesWithTheTest() async throws {
        var base = ""
        let message = await errorMessage {
            try withStubs { replay in
                base = try replay.serve(target: "https://shop.test").absoluteString
                replay.stub(.path("/offline"), with: .offline)
                replay.stub(.path("/cut"), with: .text("abcdef").disconnected(afterBytes: 3))
                let cut = try Child.run(["curl", "-s", base + "/cut"])
                #expect(cut.output == "abc")
                #expect(cut.status != 0)
                #expect(try [52, 56].contains(Child.run(["curl", "-s", base + "/offline"]).status))
                #expect(try Child.run(["curl", "-si", base + "/cart"]).output.hasPrefix("HTTP/1.1 501"))
            }
        }
        #expect(message.hasPrefix("No recording answers GET https://shop.test/cart"))
        #expect(try Child.run(["curl", "-s", base]).status == 7)
    }

    @Test(.stubs, arguments: ["shop.test", "", "ftp://shop.test", "https://shop.test?a=1", "https://ann:pw@shop.test"])
    func aTargetIsABaseURL(target: String) async {
        #expect(
            await errorMessage { _ = try ReplaySession.current.serve(target: target) }.includes("must be a base URL"))
    }
}
