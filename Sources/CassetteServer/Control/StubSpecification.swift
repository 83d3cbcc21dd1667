import CassetteCore

/// The JSON that asks remote control for a stub or a fault.
struct StubSpecification {
    private typealias Answer = @Sendable (Stub.Recording) -> Decision

    private let reader: JSONObjectReader
    private let object: JSONValue

    private static let sharedKeys: [Bytes] = ["match", "times", "delayMs", "bytesPerSecond"]

    init(_ body: Bytes) throws {
        (reader, object) = try Self.parse(body)
    }

    static func parse(_ body: Bytes) throws -> (JSONObjectReader, JSONValue) {
        do {
            return (JSONObjectReader(path: "body", text: body), try JSONValue(parsing: body))
        } catch {
            throw error.located(in: "body", text: body)
        }
    }

    /// An answer of its own, whose `response` reads like one in a cassette.
    func stub() throws -> Stub {
        let values = try reader.values(of: object, "a stub", keys: Self.sharedKeys + ["response"])
        let reply = Reply(try response(reader.required(values[4], "response", in: object)))
        return try stub(values) { _ in .reply(reply) }
    }

    /// A transport error, or the cassette's own answer, late, slow or cut off.
    func fault() throws -> Stub {
        let values = try reader.values(of: object, "a fault", keys: Self.sharedKeys + ["error", "afterBytes"])
        guard values[2...].contains(where: { $0 != nil }) else {
            throw reader.failure(
                "a fault needs \"error\", \"afterBytes\", \"delayMs\" or \"bytesPerSecond\"", at: object)
        }
        let error = try values[4].map { value in
            guard let error = TransportError(rawValue: try reader.string(value, "error").string) else {
                let names = TransportError.allCases.map(\.rawValue).joined(separator: ", ")
                throw reader.failure("\"error\" must be one of \(names)", at: value)
            }
            return error
        }
        let cut = try values[5].map { try reader.integer($0, "afterBytes", in: 0...Limits.file) }
        return try stub(values) { recording in
            guard let cut else { return error.map { .fail($0, afterMilliseconds: 0) } ?? recording() }
            let decision = recording()
            guard case .reply(var reply) = decision else { return decision }
            let length = reply.response.body.bytes.count
            reply.response.body = reply.response.body.applying([Splice(min(cut, length)..<length, with: "")])
            reply.breaksWith = error ?? .connectionLost
            return .reply(reply)
        }
    }

    /// - Parameter values: In the order of `sharedKeys`.
    private func stub(_ values: [JSONValue?], answer: @escaping Answer) throws -> Stub {
        let pattern = try values[0].map { try RequestPattern(parsing: reader.string($0, "match").string) }
        let left = Locked(try values[1].map { try reader.integer($0, "times", in: 1...1_000_000_000) } ?? .max)
        let delay = try values[2].map { try reader.integer($0, "delayMs", in: 0...Limits.milliseconds) } ?? 0
        let rate = try values[3].map { try reader.integer($0, "bytesPerSecond", in: 1...Limits.file) }
        return Stub { request, recording in
            guard pattern?.matches(request) ?? true else { return nil }
            let hasTurn = left.withLock { left in
                defer { left = max(0, left - 1) }
                return left > 0
            }
            guard hasTurn else { return nil }
            switch answer(recording) {
            case .reply(var reply):
                reply.delayMilliseconds += delay
                reply.bytesPerSecond = rate
                return .reply(reply)
            case .fail(let error, let wait, let code): return .fail(error, afterMilliseconds: wait + delay, code: code)
            case let other: return other
            }
        }
    }

    /// Read by the cassette's own reader, as the one response of a cassette that has no folder.
    private func response(_ value: JSONValue) throws -> HTTPResponse {
        let start: Bytes =
            #"{"cassette":1,"interactions":[{"request":{"method":"GET","url":"http://stub/"},"response":"#
        do {
            let cassette = try CassetteReader.read(Bytes(joining: [start, value.raw, "}]}"]), path: "body") { _ in
                throw CassetteError(
                    .badInput, "a stub cannot read a file; give its body as json, text, base64 or chunks")
            }
            guard var response = cassette.interactions.first?.response else {
                throw CassetteError(.badInput, "\"response\" must be an object")
            }
            if value["json"] != nil, response.headers.mediaType == nil {
                response.headers["Content-Type"] = "application/json"
            }
            response.body = response.body.loaded
            return response
        } catch let error as CassetteError {
            throw reader.failure(error.message, at: value)
        }
    }
}
