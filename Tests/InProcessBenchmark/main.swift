// Prints the seconds that one operation takes. scripts/bench runs it.
// Usage: InProcessBenchmark bare|replay|decode|open|learn|watched|unwatched CASSETTE COUNT BODY     (in BODY, NUMBER is the item's)
import CassetteKit

let mode = CommandLine.arguments[1]
let file = URL(fileURLWithPath: CommandLine.arguments[2])
let count = Int(CommandLine.arguments[3]) ?? 1

func body(of number: Int) -> Data {
    Data(CommandLine.arguments[4].replacingOccurrences(of: "NUMBER", with: String(number)).utf8)
}

func check(_ isRight: Bool) {
    guard !isRight else { return }
    FileHandle.standardError.write(Data("InProcessBenchmark \(mode) got a wrong answer\n".utf8))
    exit(1)
}

func seconds(since start: ContinuousClock.Instant) -> Double { (.now - start) / .seconds(1) }

/// A minimal URLProtocol that returns fixed bytes. No stubbing library can be faster, so it is the baseline.
final class CannedProtocol: URLProtocol {
    static let content = body(of: 0)
    static let headers = [
        "Content-Type": "application/json", "Cache-Control": "no-cache", "Content-Length": String(content.count),
        "Date": "Sun, 01 Mar 2026 10:00:00 GMT",
    ]

    override class func canInit(with request: URLRequest) -> Bool { true }
    override class func canonicalRequest(for request: URLRequest) -> URLRequest { request }
    override func stopLoading() {}

    override func startLoading() {
        guard let url = request.url,
            let response = HTTPURLResponse(url: url, statusCode: 200, httpVersion: nil, headerFields: Self.headers)
        else { return }
        client?.urlProtocol(self, didReceive: response, cacheStoragePolicy: .notAllowed)
        client?.urlProtocol(self, didLoad: Self.content)
        client?.urlProtocolDidFinishLoading(self)
    }
}

struct TypedCassette: Decodable {
    struct Interaction: Decodable { let request: Request, response: Response, ms: Int }
    struct Request: Decodable { let method: String, url: String, headers: [String] }
    struct Response: Decodable { let status: Int, headers: [String], json: Item }
    struct Item: Decodable {
        let id: Int, name: String, description: String, tags: [String], updatedAt: String, parent: Int?, offers: [Offer]
    }
    struct Offer: Decodable { let sku: String, seller: String, price: Double, stock: Int, used: Bool }

    let interactions: [Interaction]
}

/// It has the headers of the cassette that scripts/benchmarks/fixtures.py writes.
func request(for number: Int) -> URLRequest {
    var request = URLRequest(url: URL(string: "http://api.example.com/items/\(number)") ?? file)
    request.allHTTPHeaderFields = [
        "Accept": "application/json", "Accept-Language": "en-US,en;q=0.9", "X-Api-Version": "2026-03-01",
        "Authorization": "Bearer sk_4eC39HqLyjWDarjtT1zdp7dc", "User-Agent": "Shop/3.2 CFNetwork/1496 Darwin/23.5.0",
    ]
    return request
}

/// Returns the mean time of 10,000 requests in a row. In a cassette of that size, no request is repeated.
func secondsPerRequest(on session: URLSession, expecting expected: (Int) -> Data) async throws -> Double {
    let requests = (0..<10_000).map { (request(for: $0 % count), expected($0 % count)) }
    let start = ContinuousClock.now
    for (request, content) in requests { check(try await session.data(for: request).0 == content) }
    return seconds(since: start) / Double(requests.count)
}

/// Returns the mean time of 1,000 tests, each of which opens the cassette, replays a request and decodes the response.
func secondsPerTest(of name: String, in folder: URL) async throws -> Double {
    let testCount = 1000
    let start = ContinuousClock.now
    for number in 0..<testCount {
        try await withCassette(name, in: folder) { _ in
            let (content, _) = try await URLSession.shared.data(for: request(for: number % count))
            check(try JSONDecoder().decode(TypedCassette.Item.self, from: content).id == number % count)
        }
    }
    return seconds(since: start) / Double(testCount)
}

let name = file.deletingPathExtension().lastPathComponent
let folder = file.deletingLastPathComponent()
let start = ContinuousClock.now
switch mode {
case "bare":
    let configuration = URLSessionConfiguration.ephemeral
    configuration.protocolClasses = [CannedProtocol.self]
    configuration.urlCache = nil
    print(try await secondsPerRequest(on: URLSession(configuration: configuration)) { _ in CannedProtocol.content })
case "replay":
    try await withCassette(name, in: folder) { print(try await secondsPerRequest(on: $0.urlSession, expecting: body)) }
case "watched", "unwatched":
    setenv("CASSETTE_WATCH_DECODER", mode == "watched" ? "1" : "0", 1)
    print(try await secondsPerTest(of: name, in: folder))
case "learn":
    setenv("CASSETTE_LEARN", "1", 1)
    try await withCassette(name, in: folder) { replay in
        for number in 0..<count {
            _ = try await JSONDecoder().decode(
                TypedCassette.Item.self, from: replay.urlSession.data(for: request(for: number)).0)
        }
    }
    print(seconds(since: start))
case "decode":
    let decoded = try JSONDecoder().decode(TypedCassette.self, from: Data(contentsOf: file))
    print(seconds(since: start))
    check(decoded.interactions.count == count)
default:
    try await withCassette(name, in: folder) { replay in
        let (content, _) = try await replay.urlSession.data(for: request(for: count - 1))
        print(seconds(since: start))
        check(content == body(of: count - 1))
    }
}
