import CassetteTesting

func url(_ text: String) -> URL {
    URL(string: text) ?? URL(fileURLWithPath: text)
}

/// A limit that no passing test reaches. Parallel tests on a busy machine can keep a task from running for minutes.
let patientSeconds = 1200

extension URLRequest {
    init(_ method: String, _ address: String, body: String? = nil, headers: [String: String] = [:]) {
        self.init(url: KitTests.url(address), timeoutInterval: Double(patientSeconds))
        httpMethod = method
        httpBody = body.map { Data($0.utf8) }
        for (name, value) in headers { setValue(value, forHTTPHeaderField: name) }
    }
}

extension URLSession {
    /// Sends a request and returns the status and the body, such as "200 hello", or else the name of the error.
    @discardableResult
    func send(_ request: URLRequest) async -> String {
        do {
            let (body, response) = try await data(for: request)
            return outcome(body, response, nil)
        } catch {
            return outcome(nil, nil, error)
        }
    }

    @discardableResult
    func get(_ address: String) async -> String {
        await send(URLRequest("GET", address))
    }

    @discardableResult
    func post(_ address: String, json: String = "{}") async -> String {
        await send(URLRequest("POST", address, body: json, headers: ["Content-Type": "application/json"]))
    }
}

func outcome(_ body: Data?, _ response: URLResponse?, _ error: (any Error)?) -> String {
    let names: [URLError.Code: String] = [
        .timedOut: "timed out", .notConnectedToInternet: "offline", .networkConnectionLost: "connection lost",
        .secureConnectionFailed: "TLS failed", .cancelled: "cancelled", .resourceUnavailable: "refused",
        .httpTooManyRedirects: "too many redirects", .dataLengthExceedsMaximum: "too long",
    ]
    if let error { return (error as? URLError).flatMap { names[$0.code] } ?? "\(error)" }
    let status = (response as? HTTPURLResponse)?.statusCode ?? 0
    return "\(status) \(String(decoding: body ?? Data(), as: UTF8.self))".trimmingCharacters(in: .whitespaces)
}
