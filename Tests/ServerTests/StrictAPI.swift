import CassetteCore
import Foundation
import TestSupport

/// An API that refuses every mistake of its client. Two with one seed give the same answers to the same requests.
struct StrictAPI {
    private var random: SeededRandom
    private var users: [String: String] = [:]
    private var text = "first"
    private var etag: String
    private let cursor: String
    private var payments: [String: String] = [:]

    init(seed: Int) {
        random = SeededRandom(seed: seed)
        etag = "\"\(random.text(16, from: "0123456789abcdef"))\""
        cursor = random.text(12)
    }

    mutating func answer(_ request: HTTPRequest) -> HTTPResponse {
        let headers = request.headers
        let body = JSONValue(container: request.body.bytes)
        if !request.body.isEmpty, headers.mediaType != "application/json" { return .json("{}", status: 415) }
        guard let version = headers["X-Api-Version"], let tenant = headers["X-Shop"] else {
            return .json("{}", status: 400)
        }
        if request.url.path == "/login" {
            let name = body?["user"]?.string ?? ""
            guard body?["password"]?.string == "pw-of-\(name)-91" else { return .json("{}", status: 401) }
            let token = "at_" + random.text(24)
            users["Bearer " + token] = name
            return .json(#"{"access_token":"\#(token)"}"#)
        }
        guard let user = users[headers["Authorization"] ?? ""] else { return .json("{}", status: 401) }
        let language = headers["Accept-Language"] ?? "en"
        func result(_ value: String, _ more: Headers = [:]) -> HTTPResponse {
            let all = Headers(more.all + [Header("Vary", "Accept-Language")])
            return .json(#"{"for":"\#(user) \#(tenant) \#(version) \#(language)","value":"\#(value)"}"#, headers: all)
        }
        let query = Dictionary((request.url.query?.formItems ?? []).map { ($0.name, $0.encodedValue.string) }) {
            first, _ in first
        }
        switch "\(request.method) \(request.url.path)" {
        case "GET /doc":
            return result(text, ["ETag": etag])
        case "PUT /doc":
            guard headers["If-Match"] == etag else { return .json("{}", status: 412) }
            text = body?["text"]?.string ?? ""
            etag = "\"\(random.text(16, from: "0123456789abcdef"))\""
            return result("saved")
        case "GET /items":
            guard let sent = headers["X-Cursor"] else { return result("page 1", ["X-Cursor": cursor]) }
            return sent == cursor ? result("page 2") : .json("{}", status: 400)
        case "GET /metrics":
            guard let from = Int(query["from"] ?? ""), let to = Int(query["to"] ?? ""), abs(to - HTTPDate.now) < 600
            else {
                return .json("{}", status: 400)
            }
            return result("\(to - from) s")
        default:
            guard let key = headers["Idempotency-Key"], let sent = Int(headers["X-Sent"] ?? ""),
                abs(sent - HTTPDate.now) < 600
            else { return .json("{}", status: 400) }
            let payment = payments[key] ?? "payment \(payments.count + 1)"
            payments[key] = payment
            return result(payment)
        }
    }
}
