import CassetteCore
import CassetteEngine

/// What a stub answers: a response, a failure, or the recorded response with a change.
public struct StubReply: Sendable {
    struct Call: Sendable {
        /// How many requests this reply has answered before, in this stub.
        var turn: Int
        let request: HTTPRequest
        let fallbacks: Stub.Fallbacks
        /// Fails the request and the test, for a reply that turns out to be impossible.
        let fail: @Sendable (any Error) -> Answer
    }

    let answer: @Sendable (Call) -> Answer
    /// The reason why this reply is invalid, if it is. It is reported when the stub is added.
    private(set) var mistake: String?

    init(answer: @escaping @Sendable (Call) -> Answer) {
        self.answer = answer
    }

    init(making: () throws -> StubReply) {
        do {
            self = try making()
        } catch {
            self.init { $0.fail(error) }
            mistake = "\(error)"
        }
    }

    /// A response with no body.
    public static func status(_ status: Int, headers: [String: String] = [:]) -> StubReply {
        response(status, headers, type: nil) { Body() }
    }

    /// A `text/plain` response.
    public static func text(_ text: String, status: Int = 200, headers: [String: String] = [:]) -> StubReply {
        response(status, headers, type: "text/plain; charset=utf-8") { Body(Bytes(text)) }
    }

    /// An `application/json` response with exactly this text, which is not checked.
    public static func json(_ text: String, status: Int = 200, headers: [String: String] = [:]) -> StubReply {
        response(status, headers, type: "application/json") { Body(Bytes(text)) }
    }

    /// An `application/json` response that encodes a value. `Data` is taken to be JSON already.
    public static func json(
        _ value: some Encodable, status: Int = 200, headers: [String: String] = [:], encoder: JSONEncoder? = nil
    ) -> StubReply {
        response(status, headers, type: "application/json") {
            Body(try (value as? Data).map(Bytes.init) ?? Bytes(encoding: value, with: encoder))
        }
    }

    /// An `application/octet-stream` response.
    public static func data(_ data: Data, status: Int = 200, headers: [String: String] = [:]) -> StubReply {
        response(status, headers, type: "application/octet-stream") { Body(Bytes(data)) }
    }

    /// A response with a file's content, which is read at once. Its type comes from the file's extension.
    public static func file(_ url: URL, status: Int = 200, headers: [String: String] = [:]) -> StubReply {
        response(status, headers, type: MediaType.ofFile(url.path)) {
            Body(try Disk.read(url.path, limit: Limits.body))
        }
    }

    /// A `text/event-stream` response that arrives in exactly these pieces, each after the interval.
    public static func stream(
        _ pieces: [String], interval: Duration = .zero, status: Int = 200, headers: [String: String] = [:]
    ) -> StubReply {
        response(status, headers, type: "text/event-stream") {
            Body(chunks: pieces.map { Body.Chunk(milliseconds: interval.wholeMilliseconds, bytes: Bytes($0)) })
        }
    }

    /// Gives each reply in turn, one for each request. The last one repeats.
    public static func sequence(_ first: StubReply, _ rest: StubReply...) -> StubReply {
        let replies = [first] + rest
        var sequence = StubReply { call in
            let index = min(call.turn, replies.count - 1)
            var later = call
            later.turn -= index
            return replies[index].answer(later)
        }
        sequence.mistake = replies.compactMap(\.mistake).first
        return sequence
    }

    /// The cassette's own answer, to be changed or slowed. While recording, the live answer is stored as it came.
    public static let recorded: StubReply = StubReply { $0.fallbacks.unstubbed() }

    /// This reply with a field of its body set, such as `price` or `response.body.items[*].price`.
    ///
    /// The body may be JSON, XML, protobuf or MessagePack. Every other byte stays.
    /// The test fails if the body has no place for the field.
    public func setting(_ field: String, to value: some Encodable) -> StubReply {
        StubReply(making: {
            try editing(BodyField(field, of: .response), value: JSONValue(parsing: Bytes(encoding: value)))
        })
    }

    /// This reply without a field of its body. The test fails if there is no such field.
    public func removing(_ field: String) -> StubReply {
        StubReply(making: {
            try editing(BodyField(field, of: .response), value: nil)
        })
    }

    func wrapping(_ change: @escaping @Sendable (Answer, Call) -> Answer) -> StubReply {
        var changed = StubReply { [answer] in change(answer($0), $0) }
        changed.mistake = mistake
        return changed
    }

    private func editing(_ field: BodyField, value: JSONValue?) -> StubReply {
        wrapping { answer, call in
            answer.changingResponse { [fail = call.fail] reply in
                let splices = BodyEdit(field.field, value: value).splices(for: reply.response)
                guard !splices.isEmpty else {
                    return fail(CassetteError(.badInput, "the response has no \(field) that can be changed so"))
                }
                var changed = reply
                changed.response.replaceBody(with: reply.response.body.applying(splices))
                return .reply(changed)
            }
        }
    }

    private static func response(_ status: Int, _ fields: [String: String], type: String?, body: () throws -> Body)
        -> StubReply
    {
        StubReply(making: {
            guard (200...999).contains(status) else {
                throw CassetteError(.badInput, "a response's status is from 200 to 999, not \(status)")
            }
            var headers = Headers(
                try fields.sorted(by: <).map { name, value in
                    guard name.isToken, let header = Header(line: "\(name): \(value)") else {
                        throw CassetteError(.badInput, "the header '\(name.printable)' has a bad name, or a line break")
                    }
                    return header
                })
            headers["Content-Type"] = headers["Content-Type"] ?? type
            var reply = Reply(HTTPResponse(status: status, headers: headers, body: try body()))
            reply.isTimed = reply.response.body.chunks != nil
            return StubReply { [reply] _ in .reply(reply) }
        })
    }
}

extension Duration {
    /// The duration in milliseconds, kept between 0 and the longest wait that a cassette can hold.
    var wholeMilliseconds: Int { Int(min(max(self / .milliseconds(1), 0), Double(Limits.milliseconds))) }
}
