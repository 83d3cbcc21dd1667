import CassetteCore

extension Option {
    fileprivate static let method: Option = Option(
        name: "--request", short: "-X", value: "METHOD", help: "With URLs: the method. Default: GET, or POST with -d.")
    fileprivate static let header: Option = Option(
        name: "--header", short: "-H", value: "HEADER", help: "With URLs: a header, as in 'Accept: text/csv'.")
    fileprivate static let data: Option = Option(
        name: "--data", short: "-d", value: "DATA",
        help: "With URLs: the body, or @FILE for a file's bytes. It is sent as JSON if it is that, else as a form.")
    static let direct: [Option] = [method, header, data]
}

/// `cassette record FILE URL…`, where the command is its own client.
struct DirectRecording {
    let engine: Engine
    let transcript: Transcript

    private static let redirectLimit: Int = 20

    /// The requests that the arguments describe. None if they name no URL.
    static func requests(from arguments: Arguments) throws -> [HTTPRequest] {
        let operands = arguments.operands.dropFirst()
        if let stray = (operands.isEmpty ? Option.direct : Option.serving).first(where: arguments.has) {
            let name = stray.short ?? stray.name
            throw arguments.misuse(operands.isEmpty ? "\(name) goes with a URL" : "\(name) does not go with a URL")
        }
        guard operands.isEmpty || arguments.rest == nil else {
            throw arguments.misuse("give URLs or a command, not both")
        }
        let method = arguments.value(.method)?.uppercased() ?? (arguments.has(.data) ? "POST" : "GET")
        guard method.isToken else { throw arguments.misuse("-X takes one word, such as PUT") }
        // Neither a header nor a query is repeated in an error, since they may hold a secret.
        var headers = Headers(
            try arguments.values(.header).map {
                guard let header = Header(line: Bytes($0)) else {
                    throw arguments.misuse("-H takes 'Name: value', on one line")
                }
                return header
            })
        let parts = try arguments.values(.data).map { data in
            data.hasPrefix("@")
                ? try Disk.read(data == "@-" ? "/dev/stdin" : String(data.dropFirst()), limit: arguments.maxBody())
                : Bytes(data)
        }
        let body = Bytes(joining: Array(parts.flatMap { ["&", $0] }.dropFirst()))
        if !parts.isEmpty, headers["Content-Type"] == nil {
            headers["Content-Type"] =
                JSONValue(container: body) == nil ? "application/x-www-form-urlencoded" : "application/json"
        }
        // Some APIs refuse a request that has none.
        if headers["User-Agent"] == nil { headers["User-Agent"] = "cassette" }
        return try operands.map { text in
            guard let url = HTTPURL(text) else {
                let shown = String(text.prefix { $0 != "?" }.split(separator: "@").last ?? "").shortened(to: 60)
                    .printable
                throw arguments.misuse(
                    "'\(shown)' is not a URL that starts with http:// or https://; a command goes after --")
            }
            return HTTPRequest(method: method, url: url, headers: headers, body: Body(body))
        }
    }

    /// Sends each in turn, and follows redirects, as the client that replays them will.
    /// An interrupt ends a stream, which is how an endless one is recorded. A second interrupt ends the process.
    func send(_ requests: [HTTPRequest], signals: Signals) throws {
        let isInterrupted = Locked(false)
        try startThread {
            _ = signals.next()
            isInterrupted.withLock { $0 = true }
            _exit(128 + signals.next().number)
        }
        for first in requests {
            var (next, hops): (HTTPRequest?, [HTTPRequest]) = (first, [])
            while let request = next, !hops.contains(request), hops.count <= Self.redirectLimit,
                !isInterrupted.withLock({ $0 })
            {
                hops.append(request)
                let head = fetch(request, into: HeadKeeper(isInterrupted))
                let shown = engine.redacted(hops).last?.title ?? ""
                Console.print("\(head.map { String($0.status) } ?? "---") \(shown)")
                next = head.flatMap { Self.redirect(of: request, by: $0) }
            }
        }
    }

    private func fetch(_ request: HTTPRequest, into keeper: HeadKeeper) -> HTTPResponse? {
        switch engine.decide(request) {
        case .reply(let reply): return reply.response
        case .fail, .miss: return nil
        case .upstream(let errand):
            do { try errand.run(to: keeper) } catch {
                if error.error != nil { transcript.tell(.problem(error.message.printable)) }
            }
            return keeper.head
        }
    }

    /// The request that a redirect asks for. The user's headers go only to the origin that the user named.
    private static func redirect(of request: HTTPRequest, by response: HTTPResponse) -> HTTPRequest? {
        guard [301, 302, 303, 307, 308].contains(response.status), let location = response.headers["Location"],
            let resolved = URL(string: location, relativeTo: URL(string: request.url.description)),
            let url = HTTPURL(location) ?? HTTPURL(resolved.absoluteString)
        else { return nil }
        var next = request
        next.url = url
        if response.status == 303 && request.method != "HEAD" || response.status < 303 && request.method == "POST" {
            (next.method, next.body, next.headers["Content-Type"]) = ("GET", Body(), nil)
        }
        if url.origin != request.url.origin {
            next.headers.all.removeAll { !["Accept", "Content-Type", "User-Agent"].contains(where: $0.isNamed) }
        }
        return next
    }
}

/// The engine keeps the body, so this client has no use for it.
private final class HeadKeeper: ResponseSink {
    private(set) var head: HTTPResponse?
    private let isInterrupted: Locked<Bool>

    init(_ isInterrupted: Locked<Bool>) {
        self.isInterrupted = isInterrupted
    }

    var isCancelled: Bool { isInterrupted.withLock { $0 } }

    func receive(head: HTTPResponse) { self.head = head }
    func receive(_: Bytes) {}
}
