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
        StubReply { _ in .failure(.simulated(.connectionLost, exactly: URLError(code))) }
    }

    /// Fails with an error of the app's own, or with a whole `URLError`. The app gets that very value.
    ///
    ///     replay.stub(.path("/pay"), with: .error(PaymentError.cardDeclined))
    public static func error(_ error: any Error) -> StubReply {
        StubReply { _ in .failure(.simulated(.connectionLost, exactly: GivenError(error: error))) }
    }

    /// This reply after a wait. A wait past the request's timeout ends in `URLError.timedOut`, as it would live.
    public func delayed(by delay: Duration) -> StubReply {
        wrapping { answer, _ in answer.delayed(milliseconds: delay.wholeMilliseconds) }
    }

    /// This reply with its body arriving piece by piece, at this rate.
    public func throttled(bytesPerSecond: Int) -> StubReply {
        StubReply(making: {
            guard bytesPerSecond > 0 else {
                throw CassetteError(.badInput, "a rate is 1 byte a second or more, not \(bytesPerSecond)")
            }
            return wrapping { answer, _ in answer.throttled(bytesPerSecond: bytesPerSecond) }
        })
    }

    /// This reply's head and the start of its body, and then `URLError.networkConnectionLost`.
    public func disconnected(afterBytes count: Int) -> StubReply {
        wrapping { answer, _ in answer.cut(afterBytes: max(0, count), with: .connectionLost) }
    }

    private static func failure(_ error: TransportError) -> StubReply {
        StubReply { _ in .failure(.simulated(error)) }
    }
}

/// Marks an error that must reach the app unchanged.
struct GivenError: Error {
    let error: any Error
}
