import CassetteCore
import CassetteTesting

/// What a scenario has to work with. It cannot tell who answers.
struct App {
    let base: String
    let configuration: URLSessionConfiguration
    /// Tells the origin that the first event has come.
    let heard: Locked<Bool>

    var session: URLSession { URLSession(configuration: configuration) }

    func request(_ method: String, _ path: String, _ body: String? = nil, headers: [String: String] = [:]) -> URLRequest
    {
        URLRequest(method, base + path, body: body, headers: headers)
    }

    func get(_ path: String) async -> String {
        await session.get(base + path)
    }

    /// What the delegate of a data task hears.
    func watch(_ request: URLRequest, _ options: Observer.ObserverOptions = .init()) async -> [String] {
        await Observer(options).watch(configuration) { $0.dataTask(with: request) }
    }

    /// What a completion handler is given.
    func complete(
        _ make: (URLSession, @escaping @Sendable (Data?, URLResponse?, (any Error)?) -> Void) -> URLSessionTask
    ) async -> [String] {
        await withCheckedContinuation { continuation in
            make(session) { continuation.resume(returning: [outcome($0, $1, $2)]) }.resume()
        }
    }
}
