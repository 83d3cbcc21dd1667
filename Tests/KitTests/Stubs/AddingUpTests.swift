import CassetteCore
import CassetteTesting
import CassetteXCTest
import TestSupport

private let questions = "http://127.0.0.1:8745/questions"

/// Stubs and a cassette add up, in either order.
@Suite(.takesTurns) struct AddingUpTests {
    private func checkBoth() async throws {
        try ReplaySession.current.stub(.method("DELETE"), with: .status(204))
        #expect(await URLSession.shared.send(URLRequest("DELETE", questions)) == "204")
        #expect(await URLSession.shared.get(questions).hasPrefix("200 ["))
        #expect(await URLSession.shared.get("https://crashes.test") == "offline")
    }

    @Test(.cassette("trivia"), .stubs(rules: [.block("crashes.test")])) func cassetteFirst() async throws {
        try await checkBoth()
    }

    @Test(.stubs(rules: [.block("crashes.test")]), .cassette("trivia")) func stubsFirst() async throws {
        try await checkBoth()
    }

    @Test(.cassette("trivia")) func stubsInsideACassetteLastForTheirClosure() async throws {
        try await withStubs(rules: [.block("crashes.test")]) { _ in
            try await checkBoth()
            try ReplaySession.current.stub(.any, with: .status(500))
        }
        #expect(await URLSession.shared.get(questions).hasPrefix("200 ["))
        #expect(try ReplaySession.current.requests.count == 4)
    }

    @Test(.cassette("trivia"), .stubs, .needsTaskOfRequest)
    func parallelClosuresKeepTheirOwnStubsAndShareThoseAroundThem() async throws {
        let outer = try ReplaySession.current
        outer.stub(.method("DELETE"), with: .status(204))
        let allHaveStubbed = Barrier(count: 4)
        let allHaveAsked = Barrier(count: 4)
        try await withThrowingTaskGroup { group in
            for status in 201...203 {
                group.addTask {
                    try await withStubs { own in
                        own.stub(.method("GET"), with: .status(status))
                        await allHaveStubbed.arrive()
                        #expect(await URLSession.shared.get(questions) == "\(status)")
                        #expect(await outer.urlSession.get(questions) == "\(status)")
                        #expect(await URLSession.shared.send(URLRequest("DELETE", questions)) == "204")
                        #expect(own.requests.count == 3)
                        await allHaveAsked.arrive()
                    }
                }
            }
            await allHaveStubbed.arrive()
            #expect(await URLSession.shared.get(questions).hasPrefix("200 ["))
            await allHaveAsked.arrive()
            try await group.waitForAll()
        }
    }

    @Test(.cassette("trivia")) func theOnlyClosureAnswersWhatTheCassettesServerGets() async throws {
        let base = try ReplaySession.current.serve(target: "http://127.0.0.1:8745")
        let cassette = try ReplaySession.current
        try await withStubs { stubs in
            stubs.stub(.any, with: .status(201))
            #expect(await cassette.urlSession.get(base.absoluteString + "/questions") == "201")
        }
    }

    @Test(.stubs) func recordingInsideStubsSendsOnlyTheRestAndHidesWhatTheirRulesName() async throws {
        let folder = try Folder()
        let origin = try Origin { _ in .json(#"{"word":"plainword"}"#) }
        try await withStubs(rules: [.redact("response.body.word")]) { stubs in
            stubs.stub(.method("DELETE"), with: .status(204))
            stubs.stub(.path("/slow"), with: .recorded.delayed(by: .milliseconds(1)))
            try await folder.session(.record) { cassette in
                #expect(await cassette.urlSession.send(URLRequest("DELETE", origin.url)) == "204")
                #expect(await stubs.urlSession.get(origin.url + "/slow") == #"200 {"word":"plainword"}"#)
                #expect(stubs.requests.count == 2 && cassette.requests.count == 2)
            }
        }
        #expect(try folder.recorded() == ["GET /slow 200"])
        #expect(try !folder.read("c.json").includes("plainword"))
    }

    @Test(.cassette("trivia")) func aRedactRuleThatComesTooLateIsAnError() async {
        let message = await errorMessage { try withStubs(rules: [.redact("request.body.pin")]) { _ in } }
        #expect(message.includes("give the redact rule to the cassette"))
    }
}

final class XCTestAddingUpTests: XCTestCase {
    func testTheLatestStubOfEitherWins() async throws {
        let cassette = try useCassette("trivia")
        let stubs = try useStubs()
        var answers = [await cassette.urlSession.get(questions).prefix(3)]
        stubs.stub(.any, with: .status(201))
        answers.append(await cassette.urlSession.get(questions)[...])
        cassette.stub(.any, with: .status(202))
        answers.append(await URLSession.shared.get(questions)[...])
        XCTAssertEqual(answers, ["200", "201", "202"])
    }

    func testStubsFromSetUpAnswerBeforeTheCassette() async throws {
        try useStubs().stub(.method("DELETE"), with: .status(204))
        try useCassette("trivia")
        let deleted = await URLSession.shared.send(URLRequest("DELETE", questions))
        let read = await URLSession.shared.get(questions)
        XCTAssertEqual([deleted[...], read.prefix(3)], ["204", "200"])
    }
}
