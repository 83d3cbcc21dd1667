import CassetteTesting

struct Question: Codable, Equatable {
    let text: String
    let answers: [String]
    let correct: Int
}

protocol QuestionLoader {
    func load() async throws -> [Question]
}

struct RemoteQuestionLoader: QuestionLoader {
    func load() async throws -> [Question] {
        let (body, _) = try await URLSession.shared.data(from: exampleAPI.appendingPathComponent("questions"))
        return try JSONDecoder().decode([Question].self, from: body)
    }
}

struct Quiz {
    let loader: any QuestionLoader

    func score(_ choices: [Int]) async throws -> Int {
        try await zip(loader.load(), choices).count { $0.correct == $1 }
    }
}

@Suite(.cassette("trivia")) struct TriviaTests {
    struct FixedLoader: QuestionLoader {
        let questions: [Question]

        func load() -> [Question] { questions }
    }

    @Test func loadsQuestions() async throws {
        #expect(try await RemoteQuestionLoader().load().first?.text == "Which planet is nearest the Sun?")
    }

    @Test func scoresAQuiz() async throws {
        let replay = try ReplaySession.current
        let questions = try replay.decode([Question].self, from: .path("/questions"))

        #expect(try await Quiz(loader: FixedLoader(questions: questions)).score([1, 0, 0]) == 2)
        #expect(replay.requests.isEmpty)
    }
}
