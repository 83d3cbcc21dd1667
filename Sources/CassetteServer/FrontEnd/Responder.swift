import CassetteCore

/// The way back to the client for one request: replies at their pace, and faults.
struct Responder {
    let stream: any ByteStream
    let socket: Socket
    /// Nil if it could not be read.
    let request: RequestHead?

    var method: String { request?.method ?? "GET" }

    func send(_ response: HTTPResponse) -> Connection.Outcome {
        play(Reply(response))
    }

    func play(_ reply: Reply) -> Connection.Outcome {
        var client = watch()
        guard wait(reply.delayMilliseconds, for: &client) else { return .drop }
        var writer = ResponseWriter(to: stream, answering: request)
        let hasBody = reply.response.hasBody(answering: method)
        writer.head(status: reply.response.status, headers: reply.wireHeaders(answering: method), hasBody: hasBody)
        if hasBody, reply.bytesPerSecond == nil, reply.response.body.chunks == nil {
            writer.body(reply.response.body.bytes)
        } else if hasBody {
            // Each piece is due at a time counted from the head, so that the cost of writing does not add up.
            var due = uptimeMilliseconds()
            for piece in reply.pieces {
                writer.flush()
                due += piece.milliseconds
                guard !writer.hasFailed, wait(due - uptimeMilliseconds(), for: &client) else { return .drop }
                writer.body(piece.bytes)
            }
        }
        return reply.breaksWith == nil ? end(&writer) : breakOff(&writer)
    }

    /// A server has one way to show any transport error: the connection ends with no answer.
    func fail(afterMilliseconds delay: Int) -> Connection.Outcome {
        var client = watch()
        if wait(delay, for: &client) { socket.resetOnClose() }
        return .drop
    }

    func end(_ writer: inout ResponseWriter) -> Connection.Outcome {
        writer.end()
        return writer.hasFailed ? .drop : writer.keepsAlive ? .keepOpen : .close
    }

    /// Ends the connection inside the body. A reset can discard bytes on their way, so it is the last resort.
    func breakOff(_ writer: inout ResponseWriter) -> Connection.Outcome {
        writer.flush()
        if writer.endsByClosing { socket.resetOnClose() }
        return .drop
    }

    func watch() -> DisconnectDetector { DisconnectDetector(socket, after: request) }

    /// False if the client hung up or the server stopped meanwhile.
    private func wait(_ milliseconds: Int, for client: inout DisconnectDetector) -> Bool {
        milliseconds <= 0 || !client.hangsUp(withinMilliseconds: min(milliseconds, Limits.milliseconds))
    }
}
