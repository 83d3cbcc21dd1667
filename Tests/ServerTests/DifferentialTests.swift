import CassetteCore
import CassetteEngine
import Foundation
import TestSupport
import Testing

/// Replay gives the verdict that live gives. Random right clients replay with no rule, and one that is changed in one
/// place never gets the recorded answer where the live API gives another.
@Suite struct DifferentialTests {
    enum Step: CaseIterable {
        case read, edit, page, metrics, pay, payTwice, retryPayment
    }

    enum Fault: CaseIterable {
        case noCredential, otherScheme, otherUser, otherVersion, otherTenant, noTenant, otherLanguage, otherType
        case staleETag, noETag, otherCursor, zeroTime, otherWindow, swappedWindow, oldKey, newKey, noWrite
    }

    /// One run of a client, with the answers that it got.
    final class Run {
        let server: ServerFixture
        let fault: (kind: Fault, position: Int)?
        var answers: [String] = []
        var tokens: [String] = []
        var keys: [String] = []
        let version = Int.random(in: 1...99)

        init(_ server: ServerFixture, fault: (kind: Fault, position: Int)?) {
            self.server = server
            self.fault = fault
        }

        func has(_ kind: Fault) -> Bool { fault?.kind == kind && fault?.position == answers.count }

        @discardableResult
        func send(_ line: String, user: Int?, _ own: [String] = [], body: String = "") throws -> (
            headers: Headers, body: Bytes
        ) {
            var headers = own + ["User-Agent: shop/\(version)", "X-Call: \(UUID())"]
            headers.append("X-Api-Version: " + (has(.otherVersion) ? "2019-01-01" : "2024-06-20"))
            if !has(.noTenant) { headers.append("X-Shop: " + (has(.otherTenant) ? "south" : "north")) }
            headers.append("Accept-Language: " + (has(.otherLanguage) ? "fr" : "de"))
            if !body.isEmpty {
                headers.append("Content-Type: " + (has(.otherType) ? "text/plain" : "application/json"))
            }
            if let user, !has(.noCredential) {
                headers.append(
                    "Authorization: \(has(.otherScheme) ? "Token" : "Bearer") \(tokens[has(.otherUser) ? 1 - user : user])"
                )
            }
            let answer = try server.ask(line, headers, body: Bytes(body))
            answers.append(answer.line + (user == nil ? "" : answer.body.string))
            return (answer.headers, answer.body)
        }

        func run(_ steps: [(Step, user: Int)]) throws -> [String] {
            for name in ["ann", "bob"] {
                let answer = try send(
                    "POST /login", user: nil, body: #"{"user":"\#(name)","password":"pw-of-\#(name)-91"}"#)
                tokens.append(JSONValue(container: answer.body)?["access_token"]?.string ?? "none")
            }
            for (step, user) in steps { try take(step, user: user) }
            return answers
        }

        func take(_ step: Step, user: Int) throws {
            switch step {
            case .read:
                try send("GET /doc", user: user)
            case .edit:
                let etag = try send("GET /doc", user: user).headers["ETag"] ?? ""
                let validator = has(.noETag) ? [] : ["If-Match: " + (has(.staleETag) ? "\"0123456789abcdef\"" : etag)]
                if has(.noWrite) {
                    answers.append("not sent")
                } else {
                    try send("PUT /doc", user: user, validator, body: #"{"text":"edit \#(answers.count)"}"#)
                }
                try send("GET /doc", user: user)
            case .page:
                let cursor = try send("GET /items", user: user).headers["X-Cursor"] ?? ""
                try send("GET /items", user: user, ["X-Cursor: " + (has(.otherCursor) ? "9z8y7x6w5v4u" : cursor)])
            case .metrics:
                let now = has(.zeroTime) ? 1_000_000_000 : HTTPDate.now
                let start = now - (has(.otherWindow) ? 7200 : 3600)
                try send(
                    has(.swappedWindow)
                        ? "GET /metrics?from=\(now)&to=\(start)" : "GET /metrics?from=\(start)&to=\(now)", user: user)
            case .pay, .payTwice, .retryPayment:
                try pay(isRetry: false, user: user)
                if step != .pay { try pay(isRetry: step == .retryPayment, user: user) }
            }
        }

        func pay(isRetry: Bool, user: Int) throws {
            if keys.isEmpty || (isRetry ? has(.newKey) : !has(.oldKey)) { keys.append(UUID().uuidString) }
            let headers = ["Idempotency-Key: \(keys[keys.count - 1])", "X-Sent: \(has(.zeroTime) ? 0 : HTTPDate.now)"]
            try send("POST /payments", user: user, headers, body: #"{"cents":500}"#)
        }
    }

    /// Where a fault can change something, by a word of the right answer at that position.
    static func positions(for fault: Fault, in answers: [String]) -> [Int] {
        let sign =
            switch fault {
            case .staleETag, .noETag, .noWrite, .otherType: "saved"
            case .otherCursor: "page 2"
            case .otherWindow, .swappedWindow: "3600 s"
            case .oldKey, .newKey, .zeroTime: "payment"
            default: "value"
            }
        return answers.indices.filter { answers[$0].includes(sign) }
    }

    @Test(arguments: SeededRandom.seeds(12)) func replayGivesTheVerdictThatLiveGives(seed: Int) throws {
        var random = SeededRandom(seed: seed)
        let steps = (0..<random.int(3...6)).map { _ in (random.pick(Step.allCases), user: random.int(0...1)) }
        let api = Locked(StrictAPI(seed: seed))
        let origin = try Origin { request in api.withLock { $0.answer(request) } }
        defer { origin.stop() }
        func live(_ fault: (Fault, Int)?) throws -> (answers: [String], server: ServerFixture) {
            api.withLock { $0 = StrictAPI(seed: seed) }
            let server = try ServerFixture(recording: origin.url)
            return (try Run(server, fault: fault).run(steps), server)
        }
        let (right, recording) = try live(nil)
        _ = try recording.finish()
        func replay(_ fault: (Fault, Int)?) throws -> [String] {
            try Run(ServerFixture(in: recording.folder, RunOptions()) { _ in }, fault: fault).run(steps)
        }
        #expect(try CassetteFile.load(recording.folder["c.json"]).rules.all.isEmpty)
        let replayed = try replay(nil)
        #expect(replayed == right, "\(steps)")

        var changedCount = 0
        for fault in Fault.allCases {
            let candidates = Self.positions(for: fault, in: right)
            guard !candidates.isEmpty else { continue }
            let position = random.pick(candidates)
            let answers = try live((fault, position)).answers
            guard let changed = right.indices.first(where: { answers[$0] != right[$0] && answers[$0] != "not sent" })
            else {
                continue
            }
            changedCount += 1
            let served = try replay((fault, position))[changed]
            #expect(served != right[changed], "\(fault) at \(position) of \(steps): live gave \(answers[changed])")
        }
        #expect(changedCount >= 7)
    }
}
