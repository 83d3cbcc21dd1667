import CassetteCore
import CassetteEngine

/// Keeps a live response while passing it on.
///
/// It holds back the end until `forwardEnd`, so that the interaction is stored before the client can act on it.
final class ResponseCapture: ForwardingStream {
    let client: any PartStream
    private struct Progress {
        var head: HTTPResponse?
        var headTime: Int = 0
        var pieces: [Bytes] = []
        /// When each piece came, in milliseconds since the head.
        var times: [Int] = []
        var precedingWrites: [Int: Int] = [:]
        var lastWrite: Int?
        /// When the client was first seen to have gone, and how much of the body had come by then.
        var departure: (time: Int, size: Int)?
        var events: EventSplitter?
        /// It is nil unless the request opens a conversation.
        var transcript: Transcript?
        /// The request as it is to be stored.
        var request: HTTPRequest?

        /// A gRPC call whose client has finished before any answer is an ordinary request, however slowly it was sent.
        /// A refresh keeps the form that was recorded.
        mutating func settleCall() {
            guard limit == nil, let body = transcript?.finishedBody else { return }
            request?.body = body
            transcript = nil
        }
        var size: Int = 0
        /// When the latest part of the response came.
        var lastPartTime: Int?
        var wasCut: Bool = false
        var limit: StreamLimit?
    }

    /// Gives the sequence number of the latest unsafe request to the same origin, if one has come since this one.
    var latestWrite: () -> Int? = { nil }
    /// By the index of an event, the unsafe request that came since the event before it.
    var precedingWrites: [Int: Int] { progress.withLock { $0.precedingWrites } }

    /// A client often leaves at the last event, just before the API ends the stream. That stream is not an open one.
    private static let closingMilliseconds: Int = 300
    /// How long a body of unknown length may go on after its client has gone, before it is taken for an endless one.
    private static let endlessMilliseconds: Int = 2000

    private let maxBody: Int
    private let phase: () -> Engine.Phase
    private var end: MessagePart?
    /// An upstream may poll `isCancelled` on one thread while it delivers on another.
    private let progress: Locked<Progress> = Locked(Progress())

    /// - Parameter limit: For a refresh, when to leave a stream.
    init(
        to client: any PartStream, maxBody: Int, limit: StreamLimit? = nil,
        phase: @escaping () -> Engine.Phase = { .running }
    ) {
        self.maxBody = maxBody
        self.phase = phase
        self.client = client
        progress.withLock { $0.limit = limit }
    }

    /// Sends the request, and blocks until the response has ended.
    /// - Returns: The interaction to store, if there is one, and any failure. A client that gives up is not a failure.
    func run(_ request: HTTPRequest, through upstream: any Upstream) -> (Interaction?, RequestFailure?) {
        let start = uptimeMilliseconds()
        var failure: RequestFailure?
        progress.withLock {
            $0.request = request
            $0.transcript = request.opensConversation ? Transcript() : nil
        }
        do { try upstream.send(request, to: self) } catch { failure = error }
        let last = progress.withLock { progress in
            progress.settleCall()
            return progress
        }
        let stored = (last.request ?? request).stored
        if last.size + (last.transcript?.size ?? 0) > maxBody {
            let limit = "the limit of \(byteCount(maxBody)) (--max-body)"
            failure = .refused("the response from \(request.url.host) is larger than \(limit)", isPastLimit: true)
        }
        var error = failure?.transportError
        guard failure == nil || error != nil else { return (nil, failure) }
        guard var response = last.head?.stored(answering: request.method) else {
            var unanswered = Interaction(request: stored, response: nil, error: error)
            unanswered.isOpen = error == nil
            last.transcript?.store(in: &unanswered)
            return (unanswered, failure)
        }

        var wasLeft = last.wasCut
        if let events = last.events {
            // A stream that we chose to stop reading is stored as complete, not as broken. In a refresh, the same goes
            // for a stream that stays open but falls silent.
            wasLeft = wasLeft || last.limit != nil && error == .timeout
            if wasLeft, last.limit?.lacksEvents == true {
                return (nil, Self.silence(of: request))
            }
            response.body =
                wasLeft ? Body(chunks: last.limit?.comparedPart(of: events.chunks) ?? events.chunks) : events.body
            // The one message of a unary call is no stream.
            if response.headers.isGRPC, end != nil, events.chunks.count <= 1 {
                response.body = Body(response.body.bytes)
            }
            if wasLeft {
                error = nil
                failure = nil
            }
        } else if let limit = Self.openBodyLimit(of: last), end == nil, wasLeft || limit.wasOpen && error == .timeout {
            guard limit.wasOpen else {
                return (nil, .live(.timeout, "the response from \(request.url.host) did not end within the timeout"))
            }
            guard let part = limit.comparedPart(of: Bytes(joining: last.pieces)) else {
                return (nil, Self.silence(of: request))
            }
            response.body = Body(part)
            wasLeft = true
            error = nil
            failure = nil
        } else {
            response.body = Body(Bytes(joining: last.pieces))
            if last.wasCut, last.head?.headers["Content-Length"] != nil { error = .connectionLost }
        }
        if case .end(let trailers)? = end { response.trailers = trailers }
        let milliseconds = min(last.headTime - start, Limits.milliseconds)
        var interaction = Interaction(
            request: stored, response: response, error: error, milliseconds: milliseconds)
        interaction.isOpen = wasLeft && error == nil && end == nil
        interaction.pace = BodyPiece.pace(ofSizes: last.pieces.map(\.count), at: last.times)
        last.transcript?.store(in: &interaction)
        return (interaction, failure)
    }

    func forwardEnd() {
        if let end { client.send(end) }
    }

    func send(_ part: MessagePart) {
        if case .end = part { return end = part }
        if progress.withLock({ keep(part, in: &$0) }) { client.send(part) }
    }

    func receive(withinMilliseconds milliseconds: Int) -> Message? {
        let message = client.receive(withinMilliseconds: milliseconds)
        if let message { progress.withLock { $0.transcript?.add(fromClient: message) } }
        return message
    }

    /// A body that is not a stream is read to its end even if the client has gone, so that it is recorded whole.
    var isCancelled: Bool {
        let phase = phase()
        let isUnwanted = client.isCancelled
        return progress.withLock { progress in
            if isUnwanted, progress.departure == nil { progress.departure = (uptimeMilliseconds(), progress.size) }
            if progress.size + (progress.transcript?.size ?? 0) > maxBody || phase == .closingAll
                || Self.hasOutlastedClient(progress) || Self.hasReachedOpenBodyLimit(progress)
                || progress.transcript != nil && phase == .closingStreams && progress.departure == nil
                || progress.events != nil && (phase == .closingStreams || Self.hasReachedLimit(progress))
            {
                progress.wasCut = true
            }
            return progress.wasCut
        }
    }

    /// Adds a part to the captured response.
    /// - Returns: False once the body is past the size limit.
    private func keep(_ part: MessagePart, in progress: inout Progress) -> Bool {
        progress.lastPartTime = uptimeMilliseconds()
        if case .head(let head) = part {
            progress.head = head
            progress.headTime = uptimeMilliseconds()
            progress.settleCall()
            // A refused handshake, or an error page in place of gRPC, is an ordinary response.
            let isConversation = progress.transcript != nil && (head.status == 101 || head.headers.isGRPC)
            if isConversation {
                progress.transcript?.add(fromServer: Message(.head))
            } else {
                progress.transcript = nil
            }
            let isStream = !isConversation && (head.headers.isStream || head.headers.isGRPC)
            progress.events = isStream ? EventSplitter(headers: head.headers) : nil
        } else if case .message(let message) = part {
            guard progress.transcript != nil else { return keep(.data(message.bytes), in: &progress) }
            // What comes after the client has gone was never heard, unless it is the answer to the client's close.
            if progress.departure == nil || message.kind == .close { progress.transcript?.add(fromServer: message) }
        } else if case .data(let bytes) = part {
            progress.size += bytes.count
            guard progress.size <= maxBody else { return false }
            let time = min(uptimeMilliseconds() - progress.headTime, Limits.milliseconds)
            guard let eventCount = progress.events?.chunks.count else {
                progress.pieces.append(bytes)
                progress.times.append(time)
                return true
            }
            progress.events?.append(bytes, at: time)
            if let chunks = progress.events?.chunks { progress.limit?.note(chunks) }
            if progress.events?.chunks.count != eventCount, let write = latestWrite(), write != progress.lastWrite {
                progress.precedingWrites[eventCount] = write
                progress.lastWrite = write
            }
        }
        return true
    }

    /// The head and the whole events that have arrived. Any thread may read it while the response is still coming.
    var responseSoFar: HTTPResponse? {
        progress.withLock { progress in
            var response = progress.head
            response?.body = Body(chunks: progress.events?.chunks ?? [])
            return response
        }
    }

    /// When the head and the latest part came, and how many events there are. It is nil until the head has come.
    var activity: (headTime: Int, lastPartTime: Int, eventCount: Int)? {
        progress.withLock { progress in
            guard let lastPartTime = progress.lastPartTime else { return nil }
            return (progress.headTime, lastPartTime, progress.events?.chunks.count ?? 0)
        }
    }

    private static func silence(of request: HTTPRequest) -> RequestFailure {
        .live(.timeout, "the stream from \(request.url.host) sent no event within the timeout")
    }

    /// The limit of a refresh, if the response is a body of unknown length with no events or messages.
    private static func openBodyLimit(of progress: Progress) -> OpenBodyLimit? {
        guard let head = progress.head, progress.events == nil, progress.transcript == nil,
            head.headers["Content-Length"] == nil
        else { return nil }
        return progress.limit?.forOpenBody
    }

    private static func hasReachedOpenBodyLimit(_ progress: Progress) -> Bool {
        guard let limit = openBodyLimit(of: progress) else { return false }
        return limit.isReached(at: uptimeMilliseconds() - progress.headTime, by: progress.pieces)
    }

    /// What a stream or a conversation has delivered by now, as an open interaction. It is nil for any other response.
    var openInteraction: Interaction? {
        let now = progress.withLock { $0 }
        guard let request = now.request, var response = now.head?.stored(answering: request.method),
            now.events != nil || now.transcript != nil || now.head?.headers.mayStreamWithoutEvents == true
        else { return nil }
        response.body = now.events.map { Body(chunks: $0.chunks) } ?? Body(Bytes(joining: now.pieces))
        var interaction = Interaction(request: request.stored, response: response)
        interaction.isOpen = true
        now.transcript?.store(in: &interaction)
        return interaction
    }

    private static func hasOutlastedClient(_ progress: Progress) -> Bool {
        guard let departure = progress.departure else { return false }
        let elapsed = uptimeMilliseconds() - departure.time
        // The client's last messages may still be on their way to the API.
        guard progress.transcript == nil else { return elapsed > closingMilliseconds }
        guard let head = progress.head else { return true }
        guard progress.events == nil else { return progress.size > departure.size || elapsed > closingMilliseconds }
        return head.headers["Content-Length"] == nil && elapsed > endlessMilliseconds
    }

    private static func hasReachedLimit(_ progress: Progress) -> Bool {
        progress.limit?.isReached(at: uptimeMilliseconds() - progress.headTime) == true
    }
}
