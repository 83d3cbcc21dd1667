import CassetteCore
import CassetteTesting

/// The app that a scenario runs in. It cannot tell whether the live API or a cassette answers.
struct App {
    let base: String
    let configuration: URLSessionConfiguration
    /// The app sets this to tell the origin that the first event has arrived.
    let gotFirstEvent: Locked<Bool>

    var session: URLSession { URLSession(configuration: configuration) }

    func request(_ method: String, _ path: String, _ body: String? = nil, headers: [String: String] = [:]) -> URLRequest
    {
        URLRequest(method, base + path, body: body, headers: headers)
    }

    func get(_ path: String) async -> String {
        await session.get(base + path)
    }

    /// Runs a data task, and returns the callbacks that its delegate got.
    func watch(_ request: URLRequest, _ options: Observer.ObserverOptions = .init()) async -> [String] {
        await Observer(options).watch(configuration) { $0.dataTask(with: request) }
    }

    /// Runs a task, and returns what its completion handler was given.
    func complete(
        _ make: (URLSession, @escaping @Sendable (Data?, URLResponse?, (any Error)?) -> Void) -> URLSessionTask
    ) async -> [String] {
        await withCheckedContinuation { continuation in
            make(session) { continuation.resume(returning: [outcome($0, $1, $2)]) }.resume()
        }
    }
}
