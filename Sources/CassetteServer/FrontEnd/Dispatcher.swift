import CassetteCore
import CassetteEngine

/// Speaks HTTP/2 to a client. It needs a library, which the test libraries do without.
package protocol HTTP2Handler: Sendable {
    /// Serves the connection until it ends.
    /// - Parameter received: The start of the connection, already read from `stream`.
    func serve(_ stream: any ByteStream, received: Bytes, with dispatcher: Dispatcher)
}

/// Answers the requests of one connection, for HTTP/2 and for the event loop. Any thread may use it.
package struct Dispatcher: Sendable {
    let server: Server
    let socket: Socket
    let tunnelOrigin: HTTPURL?
    /// Whether any request has come.
    let isUsed: Locked<Bool> = Locked(false)

    package var maxBody: Int { server.options.maxBody }

    /// Whether `answer` may wait for the network, and so needs a thread of its own.
    package var mayBlock: Bool { engine.stubsMayBlock }

    var engine: Engine { server.source.withLock { $0.engine } }

    /// Whether an HTTP/1 request is an ordinary one, whose answer is found without waiting for anything.
    func answersAtOnce(_ head: RequestHead) -> Bool {
        head.method != "CONNECT" && !head.asksForWebSocket && head.target.find(RemoteControl.prefix) == nil
            && engine.onlyReplays
    }

    /// - Parameter body: It is nil for a gRPC call, whose messages the answer receives from its stream.
    package func answer(_ head: RequestHead, body: Bytes?) -> Answer {
        answer(head, body: body ?? Bytes()) { engine, request in
            body == nil ? engine.answer(call: request) : engine.answer(request)
        }
    }

    /// As `answer`, but slow work is left to whichever thread sends the answer.
    /// - Returns: The answer, and the request if the engine was asked.
    func answerPromptly(_ head: RequestHead, body: Bytes) -> (Answer, HTTPRequest?) {
        var asked: HTTPRequest?
        let answer = answer(head, body: body) { engine, request in
            asked = request
            return engine.answerPromptly(request)
        }
        return (answer, asked)
    }

    private func answer(_ head: RequestHead, body: Bytes, asking ask: (Engine, HTTPRequest) -> Answer) -> Answer {
        isUsed.withLock { $0 = true }
        let router = Router(server: server, source: server.source.withLock { $0 }, tunnelOrigin: tunnelOrigin)
        do {
            switch try router.route(head, body: body) {
            case .answer(let answer): return answer
            case .engine(let request, let base):
                let answer = ask(router.source.engine, request)
                return base?.translating(answer) ?? answer
            }
        } catch {
            return error.answer
        }
    }

    /// Reports a request past a limit, so that the run fails even if the client swallows the error.
    package func noteRefusal(_ reason: String) {
        _ = server.refuse("a request was refused", reason)
    }

    /// Ends the connection, and any call that is blocked in it.
    package func hangUp() {
        socket.hangUp()
    }
}
