import CassetteCore
import CassetteNetwork
import CassetteServer
import TestSupport

/// A client that speaks HTTP/2 by prior knowledge, one step at a time.
final class HTTP2Client {
    struct Response {
        var blocks: [Headers] = []
        var body: [UInt8] = []
        var closeCode: UInt32?

        subscript(name: String) -> String? { blocks.compactMap { $0[name] }.last }
    }

    let session = HTTP2Session(isServer: false)
    let socket: Socket
    private let port: Int
    private var responses: [Int32: Response] = [:]

    init(_ served: ServerFixture) throws {
        port = served.server.port
        let wire = try RawConnection(port: port)
        guard let socket = Socket(owning: dup(wire.descriptor)) else {
            throw CassetteError(.couldNotRun, systemMessage())
        }
        self.socket = socket
    }

    /// Starts a request. With a body, it also ends it.
    func open(_ line: String, _ headers: Headers = [:], body: Bytes? = "") -> Int32 {
        let words = line.split(separator: " ").map(String.init)
        let start: Headers = [
            ":method": words[0], ":scheme": "http", ":path": words[1], ":authority": "127.0.0.1:\(port)",
        ]
        let stream = session.request(start.all + headers.all)
        if let body { send(body, on: stream, isLast: true) }
        return stream
    }

    func send(_ bytes: Bytes, on stream: Int32, isLast: Bool = false) {
        session.send(bytes, on: stream, then: isLast ? .trailers(Headers()) : nil)
        flush()
    }

    func flush() {
        while case let output = session.takeOutput(), !output.isEmpty { _ = socket.write(Bytes(output)) }
    }

    /// Reads until the stream is ready, which by default is when it has closed, or until the connection ends.
    func response(_ stream: Int32, until isReady: (Response) -> Bool = { $0.closeCode != nil }) -> Response {
        let buffer = ReadBuffer()
        while !isReady(responses[stream] ?? Response()) {
            flush()
            var events = session.takeEvents()
            if events.isEmpty {
                guard case .bytes(let count) = socket.read(into: buffer.memory, deadline: nil) else { break }
                events = session.receive(buffer.first(count)) ?? []
            }
            for event in events { note(event) }
        }
        return responses[stream] ?? Response()
    }

    func ask(_ line: String, _ headers: Headers = [:], body: Bytes = "") -> Response {
        response(open(line, headers, body: body))
    }

    private func note(_ event: HTTP2Session.Event) {
        switch event {
        case .headers(let stream, let block): responses[stream, default: Response()].blocks.append(block ?? [:])
        case .data(let stream, let bytes): responses[stream, default: Response()].body.append(bytes)
        case .closed(let stream, let code): responses[stream, default: Response()].closeCode = code
        case .end, .settings: break
        }
    }
}
