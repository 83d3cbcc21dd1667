import CassetteTesting

/// An app's network layer. It makes its own session, and starts each request from a dispatch queue.
final class Singleton: Sendable {
    static let shared = Singleton()

    private let session = URLSession(configuration: .default)
    private let queue = DispatchQueue(label: "app.network")

    @discardableResult
    func get(_ address: String) async -> String {
        await withCheckedContinuation { continuation in
            queue.async { [session] in
                session.dataTask(with: url(address)) { continuation.resume(returning: outcome($0, $1, $2)) }.resume()
            }
        }
    }
}
