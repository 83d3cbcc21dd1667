import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct RefreshingFromTestsTests {
    static let stored = #"{"price":5,"at":"10:00"}"#
    let folder: Folder
    let live = Locked(HTTPResponse.json(stored))
    let origin: Origin

    init() throws {
        folder = try Folder()
        origin = try Origin { [live] _ in live.withLock { $0 } }
    }

    @Test(arguments: [
        (200, stored, 0, false), (200, #"{"price":6,"at":"10:07"}"#, 0, true),
        (200, #"{"price":5,"at":"10:00","tax":1}"#, 0, true), (200, #"{"price":"5","at":"10:07","tax":1}"#, 1, false),
        (404, "{}", 1, false), (503, "{}", 3, false), (401, "{}", 3, false),
    ])
    func agreesWithTheCommandLine(status: Int, body: String, exit: Int, isUpdated: Bool) async throws {
        try await folder.session(.record) { await $0.urlSession.get(origin.url + "/price") }
        let before = try folder.read("c.json")
        try folder.write("copy.json", Bytes(before))
        live.withLock { $0 = .json(body, status: status) }
        let command = try folder.cassette("refresh", "copy.json")
        #expect(command.status == exit)

        for variables in [Variables.check, .refresh] {
            var answer = ""
            let message = await errorMessage {
                try await folder.session(variables) { answer = await $0.urlSession.get(origin.url + "/price") }
            }
            #expect(answer == (variables == .refresh && exit != 3 ? "\(status) \(body)" : "200 \(Self.stored)"))
            #expect(message.isEmpty == (exit == 0))
            #expect(message.hasPrefix("could not verify") == (exit == 3))
            if exit == 1 {
                let findings = message.components(separatedBy: "\n").dropFirst()
                #expect(message.includes("breaking"))
                #expect(command.output.includes(findings.joined(separator: "\n")))
            }
            #expect(
                try folder.read("c.json") == (variables == .refresh && isUpdated ? folder.read("copy.json") : before))
        }
    }

    @Test(arguments: [Variables.check, .refresh]) func anUnsafeRequestIsSentOnlyIfAllowed(mode: Variables) async throws
    {
        func order(_ variables: Variables, resend: [String] = []) async throws -> Int {
            let before = origin.requests.count
            try await folder.session(variables, resend: resend) {
                #expect(await $0.urlSession.post(origin.url + "/orders") == "200 \(Self.stored)")
            }
            return origin.requests.count - before
        }
        #expect(try await order(.record) == 1)
        #expect(try await order(mode) == 0)
        #expect(try await order(mode, resend: ["POST /login"]) == 0)
        #expect(try await order(mode, resend: ["POST /orders"]) == 1)
        #expect(try await order(mode.merging(["CASSETTE_RESEND": "POST /login, POST /orders"]) { $1 }) == 1)
    }

    @Test(.enabled(if: ChildTests.canRun)) func aTestWithNothingToVerifyPassesAndSaysSo() throws {
        try folder.write(
            "shared.json",
            #"{"cassette":1,"interactions":[{"request":{"method":"GET","url":"\#(origin.url)/"},"response":{"status":500}}]}"#
        )
        let (passed, log) = try ChildTests.xctest.run("Sharing", api: origin.url, in: folder, .check)
        #expect(passed, "\(log)")
        #expect(log.includes("1 skipped, 0 unverified; checked 0 of 1, so nothing was verified"), "\(log)")
    }

    @Test(arguments: [Variables.check, .refresh]) func aNamedSecretReplacesTheTestsStandIn(mode: Variables) async throws
    {
        let secrets = [ReplaySecret.secret("API_KEY", value: "live-key-0123456789")]
        try await folder.session(.record, secrets: secrets) {
            await $0.urlSession.get(origin.url + "/geo?api_key=live-key-0123456789")
        }
        try await folder.session(mode, secrets: secrets) { await $0.urlSession.get(origin.url + "/geo?api_key=test") }
        try await folder.session(mode.merging(["CASSETTE_SECRET_API_KEY": "other-key-0123456789"]) { $1 }) {
            await $0.urlSession.get(origin.url + "/geo?api_key=test")
        }
        #expect(
            origin.requests.dropFirst().map(\.url.query) == [
                "api_key=live-key-0123456789", "api_key=other-key-0123456789",
            ])
        #expect(try !folder.read("c.json").includes("0123456789"))
    }

    @Test(arguments: [Variables.check, .refresh]) func laterRequestsUseAFreshToken(mode: Variables) async throws {
        let logins = Locked(0)
        let api = try Origin { request in
            if request.method == "POST" { logins.withLock { $0 += 1 } }
            let token = "token-number-\(logins.withLock { $0 })"
            if request.method == "POST" { return .json(#"{"access_token":"\#(token)"}"#) }
            return .json("{}", status: request.headers["Authorization"] == "Bearer " + token ? 200 : 401)
        }
        for variables in [.record, mode, [:]] {
            try await folder.session(variables, resend: ["POST /login"]) { replay in
                let token = await replay.urlSession.post(api.url + "/login").components(separatedBy: "\"")[3]
                let request = URLRequest("GET", api.url + "/me", headers: ["Authorization": "Bearer " + token])
                #expect(await replay.urlSession.send(request) == "200 {}")
            }
        }
        #expect(api.requests.count == 4)
        #expect(try !folder.read("c.json").includes("token-number"))
    }

    @Test(arguments: [
        (ReplayRule.optional("response.body.at"), HTTPResponse.json(#"{"price":5}"#)),
        (.map("response.body"), .json(#"{"price":5}"#)),
    ])
    func aRuleFromCodeExcusesDrift(rule: ReplayRule, response: HTTPResponse) async throws {
        try folder.write(answering: [origin.url + "/price": Self.stored])
        live.withLock { $0 = response }
        for rules in [[], [rule]] {
            let message = await errorMessage {
                _ = try await folder.session(.check, rules: rules) { await $0.urlSession.get(origin.url + "/price") }
            }
            #expect(message.includes("breaking") == rules.isEmpty)
        }
    }

    @Test func aRequestThatTimesOutUnderAStubIsStillRecorded() async throws {
        // While recording, the API must answer within the request's timeout too, even on a busy machine.
        for (variables, seconds) in [(Variables.record, 20), ([:], 0.01)] {
            let request = URLRequest(url: url(origin.url + "/price"), timeoutInterval: seconds)
            try await folder.session(variables) { replay in
                replay.stub(.any, with: .recorded.delayed(by: .seconds(3600)))
                #expect(await replay.urlSession.send(request) == "timed out")
            }
        }
        #expect(
            try await folder.session([:]) { await $0.urlSession.get(origin.url + "/price") } == "200 \(Self.stored)")
    }

    @Test(arguments: [Variables.check, .refresh]) func aMissIsStillAMiss(mode: Variables) async throws {
        try folder.write(answering: [origin.url + "/price": Self.stored])
        let message = await errorMessage {
            try await folder.session(mode) { #expect(await $0.urlSession.get(origin.url + "/other") == "refused") }
        }
        #expect(message.includes("No recording answers"))
        #expect(origin.connectionCount == 0)
    }
}
