import CassetteCore
import TestSupport

extension Origin {
    /// Makes the API that the scenarios use.
    /// - Parameter gotFirstEvent: The app sets it when it has the first event of a stream. Only then is the second
    ///   sent.
    static func site(gotFirstEvent: Locked<Bool> = Locked(false)) throws -> Origin {
        try Origin(raw: { request, wire in
            let eventsHead: Bytes = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"
            switch request.url.path {
            case "/events", "/endless":
                wire.write(Bytes(joining: [eventsHead, "data: 1\n\n"]))
                guard gotFirstEvent.wait(milliseconds: patientSeconds * 1000, until: { $0 }) else { return false }
                wire.write("data: 2\n\n")
                if request.url.path == "/endless" { wire.readToEnd() }
            case "/silent": wire.readToEnd()
            case "/cut": wire.write("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf")
            case "/continue":
                wire.write("HTTP/1.1 100 Continue\r\nX-Hop: 1\r\n\r\n")
                return wire.write(text("made", 201).wire())
            default: return wire.write(page(for: request).wire(answering: request.method))
            }
            return false
        })
    }

    private static func page(for request: HTTPRequest) -> HTTPResponse {
        let path = request.url.path.string
        let headers = request.headers
        switch path {
        case "/hello" where request.method == "HEAD": return text("", 200, ["Content-Length": "5"])
        case "/hello": return text("hello", 200, ["X-Tag": "a", "X-Tag": "b", "ETag": "\"v3\""])
        case "/echo": return text([request.method, request.body.bytes.string].joined(separator: " ").trimmed)
        case "/mirror": return HTTPResponse(status: 200, body: request.body)
        case "/headers":
            return text(["X-App", "X-Team", "Content-Type"].compactMap { headers[$0] }.joined(separator: " "))
        case "/me":
            return text(headers["Cookie"]?.components(separatedBy: "; ").sorted().joined(separator: " ") ?? "nobody")
        case "/login":
            return text("in", 200, ["Set-Cookie": "a=1; Expires=Wed, 01 Jan 2098 00:00:00 GMT", "Set-Cookie": "b=2"])
        case "/enter": return text("moved", 302, ["Set-Cookie": "theme=dark", "Location": "/me"])
        case "/leave":
            return text(
                "moved", 302, ["Set-Cookie": "theme=; Expires=Thu, 01 Jan 2015 00:00:00 GMT", "Location": "/me"])
        case "/loop": return text("moved", 302, ["Location": "/loop"])
        case "/folder/old": return text("moved", 301, ["Location": "new"])
        case "/301", "/302", "/303", "/307", "/308":
            return text("moved", Int(path.dropFirst()) ?? 0, ["Location": "/echo"])
        case "/private" where headers["Authorization"] == "Basic YW5uOm9wZW4=": return text("welcome")
        case "/private": return text("who?", 401, ["WWW-Authenticate": "Basic realm=\"shop\""])
        case "/bearer": return text("expired", 401, ["WWW-Authenticate": "Bearer"])
        case "/204", "/304", "/500": return text("broken", Int(path.dropFirst()) ?? 0)
        default: return text("no " + path, 404)
        }
    }

    private static func text(_ body: String, _ status: Int = 200, _ headers: Headers = [:]) -> HTTPResponse {
        let all = [Header("Content-Type", "text/plain; charset=utf-8")] + headers.all
        return HTTPResponse(status: status, headers: Headers(all), body: Body(Bytes(body)))
    }
}
