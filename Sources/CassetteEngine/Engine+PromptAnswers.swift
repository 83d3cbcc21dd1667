import CassetteCore

/// What a front end needs to answer many clients on one thread.
extension Engine {
    /// A number that changes whenever a request may get another answer than before. It is nil if that cannot be told.
    ///
    /// So if answering a request leaves the number as it was, an equal request gets the same answer for as long as the
    /// number stays. Only its `Date` moves.
    package var revision: Int? {
        guard isPlainReplay, cassettes.all.count == 1, suiteLogins == nil else { return nil }
        return cassettes.all[0].revision
    }

    /// Logs a request that the front end answers as it answered an equal one.
    /// - Returns: False if the run is ending, so that the request must not be answered.
    package func admitRepeat(_ request: HTTPRequest) -> Bool {
        admit(request) != nil
    }

    /// As `answer`, but a miss is explained by whichever thread sends its answer, since that can take long.
    package func answerPromptly(_ request: HTTPRequest) -> Answer {
        guard isPlainReplay, !request.opensConversation, let sequence = admit(request) else { return answer(request) }
        return answerWithoutStubs(request, sequence: sequence, isForStub: false, by: Replayer(defersMisses: true))
    }

    private var isPlainReplay: Bool { onlyReplays && options.expectations.log == nil }
}
