import CassetteCore
import CassetteDrift
import CassetteEngine

/// Verifies the recordings that a client requests. It does so at once if the client gets live responses, and otherwise
/// at the end of the run.
final class Verifier: ModeHandler {
    private typealias Requested = (selection: CassetteSet.Selection, request: HTTPRequest)

    private let refreshers: [ObjectIdentifier: Refresher]
    private let givesLiveAnswers: Bool
    /// The first request for each recording that is still to be verified.
    private let waiting: Locked<(list: [Requested], indices: [ObjectIdentifier: Set<Int>])> = Locked(([], [:]))

    init(_ cassettes: CassetteSet, options: RunOptions, givesLiveAnswers: Bool) {
        refreshers = Dictionary(
            uniqueKeysWithValues: cassettes.all.map { (ObjectIdentifier($0), Refresher($0.file, options: options)) })
        self.givesLiveAnswers = givesLiveAnswers
    }

    func answer(_ request: HTTPRequest, sequence _: Int, in engine: Engine) -> Answer {
        var restored = request
        let found = engine.cassettes.take(request) { cassette in
            restored = refreshers[ObjectIdentifier(cassette)]?.restoring(request) ?? request
            return restored
        }
        guard let found, let refresher = refreshers[ObjectIdentifier(found.cassette)] else {
            return engine.miss(restored)
        }
        // A conversation is played from its recording, which checks the client's messages, and is verified at the end.
        guard givesLiveAnswers, !request.opensConversation else {
            waiting.withLock {
                if $0.indices[ObjectIdentifier(found.cassette), default: []].insert(found.index).inserted {
                    $0.list.append((found, request))
                }
            }
            return engine.play(found)
        }
        return engine.live { [restored] client throws(RequestFailure) in
            let recorded = refresher.file.cassette.interactions[found.index]
            let stream = VerifyingStream(to: client, for: recorded)
            let live = refresher.verify(
                found.index, incoming: restored, original: request, clientOrigin: engine.clientOrigin, to: stream)
            if stream.hasSentHead {
                if let failure = stream.liveFailure { throw failure }
                return client.send(.end(trailers: live?.response?.trailers ?? Headers()))
            }
            // The client gets the recording where the request could not be verified.
            try (live?.response.map { .reply(Reply($0)) } ?? found.play()).send(to: client)
        }
    }

    func finish(succeeded: Bool, in engine: Engine, willVerify: () -> Void, report: inout RunReport) {
        if !givesLiveAnswers { willVerify() }
        // A slow answer may hold drift, so every verification that has begun is waited for.
        engine.state.wait { $0.liveRequestCount == 0 }
        // A client may have gone back and forth between cassettes, and their requests keep that order.
        var rest = waiting.withLock { $0.list }[...]
        while let cassette = rest.first?.selection.cassette {
            let run = rest.prefix { $0.selection.cassette === cassette }
            rest = rest.dropFirst(run.count)
            refreshers[ObjectIdentifier(cassette)]?.verifyInOrder(
                run.map { ($0.selection.index, $0.request) }, clientOrigin: engine.clientOrigin)
        }
        Refresher.distrustOutages(among: Array(refreshers.values))
        let mayWrite = givesLiveAnswers && succeeded && report.missCount == 0
        report.refreshes = engine.cassettes.all.compactMap { cassette in
            refreshers[ObjectIdentifier(cassette)]?.finish(saving: mayWrite ? .unlessBreaking : .never)
        }
        for result in report.refreshes {
            for entry in result.entries.filter({ $0.verdict == .unverified }).prefix(RunReport.listLimit) {
                report.add(problem: .notVerified(title: entry.title, reason: entry.reason ?? ""))
            }
            if let error = result.error { report.add(problem: .failed(error)) }
        }
    }
}

/// Passes a live response on as it arrives, unless its head shows that it may be an outage or a refusal.
///
/// Such a response is held back, because the client is then given the recording instead.
final class VerifyingStream: ForwardingStream {
    let client: any PartStream
    /// The response is read to its end even if the client leaves. A part of it would look like drift, and be saved.
    let isCancelled: Bool = false
    private(set) var hasSentHead: Bool = false
    var liveFailure: RequestFailure?
    private let recorded: Interaction

    init(to client: any PartStream, for recorded: Interaction) {
        self.recorded = recorded
        self.client = client
    }

    func send(_ part: MessagePart) {
        if case .head(let head) = part, head.status == recorded.response?.status {
            // GraphQL reports an outage in the body of a 200, so its head alone does not show success.
            hasSentHead = head.headers.isStream || GraphQLOperation(recorded.request) == nil
        }
        if hasSentHead { client.send(part) }
    }
}
