import CNghttp2
import CassetteCore
import CassetteServer

/// Serves HTTP/2 with nghttp2.
package struct Nghttp2Handler: HTTP2Handler {
    package init() {}

    package func serve(_ stream: any ByteStream, received: Bytes, with dispatcher: Dispatcher) {
        HTTP2Connection(link: HTTP2Link(over: stream, isServer: true), dispatcher: dispatcher).run(received: received)
    }
}

/// One client over HTTP/2. Its thread reads, and sends the replies that are ready. Any other answer gets a thread of
/// its own.
final class HTTP2Connection {
    /// A request that is still arriving.
    private struct Incoming {
        let head: RequestHead
        var body: [UInt8] = []
        /// It is nil unless the request is a gRPC call, which is answered while it arrives.
        var messages: GRPCReader?
    }

    private let link: HTTP2Link
    private let dispatcher: Dispatcher
    private var incoming: [Int32: Incoming] = [:]
    private var latestStream: Int32 = 0
    /// The streams that a thread is answering.
    private let answering: Locked<[Int32: HTTP2Stream]> = Locked([:])

    init(link: HTTP2Link, dispatcher: Dispatcher) {
        self.link = link
        self.dispatcher = dispatcher
    }

    func run(received: Bytes) {
        var events = received.withPointer { link.receive(UnsafeRawBufferPointer(start: $0, count: $1)) }
        while let batch = events {
            for event in batch { handle(event) }
            events = link.read(deadline: nil)
        }
        link.end()
        dispatcher.hangUp()
        answering.withLock { for stream in $0.values { stream.inbox.close() } }
        answering.wait { $0.isEmpty }
    }

    private func handle(_ event: HTTP2Session.Event) {
        switch event {
        case .headers(let id, let fields):
            // A later block on the same stream holds the request's trailers.
            guard id > latestStream else { return }
            latestStream = id
            do { try begin(id, fields: fields) } catch { refuse(id, error) }
        case .data(let id, let bytes):
            do { try add(bytes, to: id) } catch { refuse(id, error) }
        case .end(let id):
            guard let request = incoming.removeValue(forKey: id) else { return }
            guard let messages = request.messages else { return answer(id, request.head, body: Bytes(request.body)) }
            guard messages.isBetweenMessages else { return refuse(id, HTTPError(400, "a gRPC message is cut short")) }
            _ = answering.withLock { $0[id] }?.inbox.add(Message(.end), limit: .max)
        case .closed(let id, _):
            incoming[id] = nil
            answering.withLock { $0[id] }?.inbox.close()
        case .settings: break
        }
    }

    private func begin(_ id: Int32, fields: Headers?) throws(HTTPError) {
        guard let fields else {
            let limit = "\(byteCount(Limits.requestHead)) or \(Limits.headerCount) headers"
            throw HTTPError(431, "the request's head is larger than the limit of \(limit)")
        }
        var head = try RequestHead(http2: fields)
        guard head.length ?? 0 <= dispatcher.maxBody else { throw .tooLarge(limit: dispatcher.maxBody) }
        if head.expectsContinue { link.withSession { $0.sendContinue(on: id) } }
        guard head.method == "POST", head.headers.isGRPC else { return incoming[id] = Incoming(head: head) }
        let messages = GRPCReader(undoingCodingOf: &head.headers, limit: dispatcher.maxBody)
        incoming[id] = Incoming(head: head, messages: messages)
        start(id, head) { [dispatcher, head] in dispatcher.answer(head, body: nil) }
    }

    private func add(_ bytes: Bytes, to id: Int32) throws(HTTPError) {
        guard let reader = incoming[id]?.messages else {
            guard incoming[id]?.body.count ?? 0 <= dispatcher.maxBody - bytes.count else {
                throw .tooLarge(limit: dispatcher.maxBody)
            }
            incoming[id]?.body.append(bytes)
            return
        }
        let inbox = answering.withLock { $0[id] }?.inbox
        for message in try reader.read(bytes)
        where inbox?.add(Message(.binary, message), limit: dispatcher.maxBody) == false {
            throw .tooLarge(limit: dispatcher.maxBody)
        }
    }

    private func answer(_ id: Int32, _ head: RequestHead, body: Bytes) {
        guard !dispatcher.mayBlock else {
            return start(id, head) { [dispatcher] in dispatcher.answer(head, body: body) }
        }
        let answer = dispatcher.answer(head, body: body)
        guard case .reply(let reply) = answer, !reply.isTimed, reply.failure == nil else {
            return start(id, head) { answer }
        }
        // This is the fast path of replay: the replies to all requests of one read leave in one write.
        HTTP2Stream.send(reply, answering: head.method, on: id, of: link)
    }

    private func start(_ id: Int32, _ head: RequestHead, _ answer: @escaping @Sendable () -> Answer) {
        let stream = HTTP2Stream(id, answering: head, on: link)
        // A thread may outlast a stream that its client has reset, so there is room for more threads than streams.
        let hasRoom = answering.withLock { answering in
            guard answering.count < 2 * Limits.streams else { return false }
            answering[id] = stream
            return true
        }
        let started: Void? =
            !hasRoom
            ? nil
            : try? startThread { [answering] in
                stream.run(answer())
                answering.signal { $0[id] = nil }
            }
        guard started == nil else { return }
        answering.withLock { $0[id] = nil }
        link.withSession { $0.reset(id, code: NGHTTP2_REFUSED_STREAM) }
    }

    private func refuse(_ id: Int32, _ error: HTTPError) {
        incoming[id] = nil
        if error.status == 413 || error.status == 431 { dispatcher.noteRefusal(error.message) }
        guard let call = answering.withLock({ $0[id] }) else {
            return HTTP2Stream.send(Reply(error.response), answering: "GET", on: id, of: link)
        }
        call.abort(
            with: GRPC.trailers(error.status == 413 ? .resourceExhausted : .internalError, "cassette: " + error.message)
        )
    }
}
