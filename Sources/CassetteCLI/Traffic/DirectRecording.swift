import CassetteCore
import CassetteEngine

/// Carries out `cassette record FILE URL…`, where the command sends the requests itself.
struct DirectRecording {
    enum Outcome {
        case complete, stoppedBetweenRequests
        /// A request was left unanswered, so the run must not be saved.
        case stoppedBeforeAnswer
    }

    let engine: Engine

    private static let redirectLimit: Int = 20

    /// Returns the requests that the arguments describe. There are none if the arguments name no URL.
    static func requests(from arguments: Arguments) throws -> [HTTPRequest] {
        let operands = arguments.operands.dropFirst()
        if let stray = (operands.isEmpty ? Option.direct : Option.serving).first(where: arguments.has) {
            let name = stray.short ?? stray.name
            throw arguments.usageError(operands.isEmpty ? "\(name) goes with a URL" : "\(name) does not go with a URL")
        }
        guard operands.isEmpty || arguments.rest == nil else {
            throw arguments.usageError("give URLs or a command, not both")
        }
        let (method, given, body) = try arguments.requestParts()
        var headers = given
        // Some APIs refuse a request that has no User-Agent.
        if headers["User-Agent"] == nil { headers["User-Agent"] = "cassette" }
        return try operands.map { text in
            guard let url = HTTPURL(text) else {
                let shown = String(text.prefix { $0 != "?" }.split(separator: "@").last ?? "").shortened(to: 60)
                    .printable
                throw arguments.usageError(
                    "'\(shown)' is not a URL that starts with http:// or https://; a command goes after --")
            }
            return HTTPRequest(method: method, url: url, headers: headers, body: body)
        }
    }

    /// Sends each in turn, and follows redirects, as the client that replays them will.
    /// An interrupt ends a stream, which is how an endless one is recorded. A second interrupt ends the process.
    func send(_ requests: [HTTPRequest], signals: Signals) throws -> Outcome {
        var outcome = Outcome.complete
        let isInterrupted = Locked(false)
        try startThread {
            _ = signals.next()
            isInterrupted.withLock { $0 = true }
            Signals.die(of: signals.next().number)
        }
        // The lines are printed at the end, because a later response may show that a part of a URL is secret.
        var sent: [(status: Int?, request: HTTPRequest)] = []
        for first in requests {
            var next: HTTPRequest? = first
            var hops: [HTTPRequest] = []
            while let request = next, !hops.contains(request), hops.count <= Self.redirectLimit {
                if outcome == .complete, isInterrupted.withLock({ $0 }) { outcome = .stoppedBetweenRequests }
                guard outcome == .complete else { break }
                hops.append(request)
                // The engine keeps the body and reports any failure, so only the head is needed here.
                let client = DiscardingStream { isInterrupted.withLock { $0 } }
                try? engine.answer(request).send(to: client)
                let head = client.head
                if head == nil, isInterrupted.withLock({ $0 }) { outcome = .stoppedBeforeAnswer }
                sent.append((head?.status, request))
                next = head.flatMap(request.redirected)
            }
        }
        for (exchange, shown) in zip(sent, engine.redacted(sent.map(\.request))) {
            Console.print("\(exchange.status.map(String.init) ?? "---") \(shown.title)")
        }
        return outcome
    }
}
