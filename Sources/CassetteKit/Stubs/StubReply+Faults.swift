import CassetteCore

extension StubReply {
    /// Fails with `URLError.notConnectedToInternet`.
    public static let offline: StubReply = failure(.offline)
    /// Fails with `URLError.timedOut`, without waiting.
    public static let timeout: StubReply = failure(.timeout)
    /// Fails with `URLError.networkConnectionLost` before any response.
    public static let connectionLost: StubReply = failure(.connectionLost)
    /// Fails with `URLError.secureConnectionFailed`.
    public static let tlsFailure: StubReply = failure(.tls)
    /// A 200 that claims to be JSON and does not parse.
    public static let malformedBody: StubReply = .json(#"{"items": [{"id": 1, "na"#)

    /// Fails with any `URLError`, such as `.cannotFindHost`. A client of `serve(target:)` sees a lost connection.
    public static func error(_ code: URLError.Code) -> StubReply {
        StubReply { [number = code.rawValue] _ in .fail(.connectionLost, afterMilliseconds: 0, code: number) }
    }

    /// This reply after a wait. A wait past the request's timeout ends in `URLError.timedOut`, as it would live.
    public func delayed(by delay: Duration) -> StubReply {
        changing { decision in
            switch decision {
            case .reply(var reply):
                reply.delayMilliseconds += delay.wholeMilliseconds
                return .reply(reply)
            case .fail(let error, let wait, let code):
                return .fail(error, afterMilliseconds: wait + delay.wholeMilliseconds, code: code)
            case .upstream, .miss: return decision
            }
        }
    }

    /// This reply with its body arriving piece by piece, at this rate.
    public func throttled(bytesPerSecond: Int) -> StubReply {
        StubReply(making: {
            guard bytesPerSecond > 0 else {
                throw CassetteError(.badInput, "a rate is 1 byte a second or more, not \(bytesPerSecond)")
            }
            return changingResponse { $0.bytesPerSecond = bytesPerSecond }
        })
    }

    /// This reply's head and the start of its body, and then `URLError.networkConnectionLost`.
    public func disconnected(afterBytes count: Int) -> StubReply {
        changingResponse { reply in
            let size = reply.response.body.bytes.count
            reply.response.body = reply.response.body.applying([Splice(min(max(0, count), size)..<size, with: "")])
            reply.breaksWith = .connectionLost
        }
    }

    private static func failure(_ error: TransportError) -> StubReply {
        StubReply { _ in .fail(error, afterMilliseconds: 0) }
    }
}
