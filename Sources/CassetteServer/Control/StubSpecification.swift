import CassetteCore
import CassetteEngine

/// The JSON that asks remote control for a stub or a fault.
struct StubSpecification {
    private let reader: JSONObjectReader
    private let object: JSONValue

    private static let sharedKeys: [Bytes] = ["match", "times", "delayMs", "bytesPerSecond"]

    init(_ body: Bytes) throws {
        reader = JSONObjectReader(path: "body", text: body)
        object = try reader.root()
    }

    /// Makes a stub that gives its own response. The `response` key is written as in a cassette.
    func stub() throws -> Stub {
        try reader.checkKeys(of: object, "a stub", allowed: Self.sharedKeys + ["response"])
        let reply = Reply(try response(reader.required("response", in: object)))
        return try stub { _, _ in .reply(reply) }
    }

    /// Makes a fault. It gives a transport error, or it delays, slows or cuts the answer that the request would get
    /// anyway.
    func fault() throws -> Stub {
        try reader.checkKeys(of: object, "a fault", allowed: Self.sharedKeys + ["error", "afterBytes"])
        guard ["error", "afterBytes", "delayMs", "bytesPerSecond"].contains(where: { object[$0] != nil }) else {
            throw reader.failure(
                "a fault needs \"error\", \"afterBytes\", \"delayMs\" or \"bytesPerSecond\"", at: object)
        }
        let error = try object["error"].map(reader.transportError)
        guard let count = try integer("afterBytes", in: 0...Limits.file) else {
            return try stub { _, fallbacks in error.map { .failure(.simulated($0)) } ?? fallbacks.rest() }
        }
        return try stub { _, fallbacks in fallbacks.rest().cut(afterBytes: count, with: error ?? .connectionLost) }
    }

    private func integer(_ key: String, in range: ClosedRange<Int>) throws -> Int? {
        try object[key].map { try reader.integer($0, key, in: range) }
    }

    /// Applies the keys that stubs and faults share.
    private func stub(_ source: @escaping @Sendable (HTTPRequest, Stub.Fallbacks) -> Answer) throws -> Stub {
        let pattern = try object["match"].map { try RequestPattern(parsing: reader.string($0, "match").string) }
        let turnsLeft = Locked(try integer("times", in: 1...1_000_000_000) ?? .max)
        let delay = try integer("delayMs", in: 0...Limits.milliseconds)
        let rate = try integer("bytesPerSecond", in: 1...Limits.file)
        return Stub { request, fallbacks in
            guard pattern?.matches(request) ?? true else { return nil }
            let hasTurn = turnsLeft.withLock { left in
                defer { left = max(0, left - 1) }
                return left > 0
            }
            guard hasTurn else { return nil }
            var answer = source(request, fallbacks)
            if let rate { answer = answer.throttled(bytesPerSecond: rate) }
            return delay.map { answer.delayed(milliseconds: $0) } ?? answer
        }
    }

    /// Wraps the response in a minimal cassette and reads that, so that stubs and files have exactly the same syntax.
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
