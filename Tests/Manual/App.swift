// The app that the recipes test. .ci/checks/recipes compiles it with them, and with the README's `Coin`.
import CassetteTesting

// swift-format-ignore: NeverForceUnwrap
private let api: URL = URL(string: "https://api.example.com")!

private func request(_ path: String, json body: some Encodable) throws -> URLRequest {
    let encoder = JSONEncoder()
    encoder.dateEncodingStrategy = .iso8601
    var request = URLRequest(url: api.appending(path: path))
    request.httpMethod = "POST"
    request.setValue("application/json", forHTTPHeaderField: "Content-Type")
    request.httpBody = try encoder.encode(body)
    return request
}

private func fetch<Value: Decodable>(_ request: URLRequest) async throws -> Value {
    let decoder = JSONDecoder()
    decoder.dateDecodingStrategy = .iso8601
    return try decoder.decode(Value.self, from: await URLSession.shared.data(for: request).0)
}

struct CoinClient {
    var baseURL: URL = api

    func coin(_ symbol: String) async throws -> Coin {
        try await fetch(URLRequest(url: baseURL.appending(path: "coins/\(symbol)")))
    }
}

struct Account: Decodable {
    struct Profile: Decodable {
        let name: String
    }

    enum CodingKeys: String, CodingKey {
        case token = "access_token"
    }

    let token: String

    static func signIn(clientSecret: String) async throws -> Account {
        var request = URLRequest(url: api.appending(path: "oauth/token"))
        request.httpMethod = "POST"
        request.setValue("application/x-www-form-urlencoded", forHTTPHeaderField: "Content-Type")
        request.httpBody = Data("grant_type=client_credentials&client_id=app&client_secret=\(clientSecret)".utf8)
        return try await fetch(request)
    }

    func profile() async throws -> Profile {
        var request = URLRequest(url: api.appending(path: "me"))
        request.setValue("Bearer \(token)", forHTTPHeaderField: "Authorization")
        return try await fetch(request)
    }
}

struct GraphQLError: Error, Decodable, Equatable {
    let message: String
}

struct GraphQLResponse<Value: Decodable>: Decodable {
    let data: Value?
    let errors: [GraphQLError]?
}

struct CoinQuery: Decodable {
    let coin: Coin
}

struct GraphQLClient {
    private struct Operation: Encodable {
        let operationName: String
        let query: String
        let variables: [String: String]
    }

    func coin(_ symbol: String) async throws -> Coin {
        let query = "query CoinQuery($symbol: ID!) { coin(symbol: $symbol) { name price } }"
        let operation = Operation(operationName: "CoinQuery", query: query, variables: ["symbol": symbol])
        let response: GraphQLResponse<CoinQuery> = try await fetch(request("graphql", json: operation))
        guard let data = response.data else { throw response.errors?.first ?? GraphQLError(message: "No data") }
        return data.coin
    }
}

struct Todo: Codable {
    let id: UUID
    let title: String
    let createdAt: Date
}

struct TodoClient {
    func add(_ todo: Todo) async throws {
        let _: Todo = try await fetch(request("todos", json: todo))
    }

    func todo(_ id: UUID) async throws -> Todo {
        try await fetch(URLRequest(url: api.appending(path: "todos/\(id)")))
    }
}

struct ChatClient {
    /// Yields the text of each server-sent event as it arrives. URLSession calls it on one queue.
    private final class EventReader: NSObject, URLSessionDataDelegate, @unchecked Sendable {
        private let words: AsyncThrowingStream<String, any Error>.Continuation
        private var unread: String = ""

        init(_ words: AsyncThrowingStream<String, any Error>.Continuation) {
            self.words = words
        }

        func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
            var events = (unread + String(decoding: data, as: UTF8.self)).components(separatedBy: "\n\n")
            unread = events.removeLast()
            for event in events {
                let json = Data(event.dropFirst("data: ".count).utf8)
                words.yield(with: Result { try JSONDecoder().decode([String: String].self, from: json)["text"] ?? "" })
            }
        }

        func urlSession(_ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?) {
            words.finish(throwing: error)
        }
    }

    func answer(to prompt: String) -> AsyncThrowingStream<String, any Error> {
        AsyncThrowingStream { words in
            do {
                var request = try request("v1/chat", json: ["prompt": prompt])
                request.setValue("Bearer tk_91aa77bc", forHTTPHeaderField: "Authorization")
                let session = URLSession(configuration: .default, delegate: EventReader(words), delegateQueue: nil)
                session.dataTask(with: request).resume()
                session.finishTasksAndInvalidate()
            } catch {
                words.finish(throwing: error)
            }
        }
    }
}
