import CassetteCore
import CassetteServer

extension ReplaySession {
    /// A loopback base URL that stands for `target` until the test ends, for an app in another process or a client
    /// that is not URLSession.
    ///
    /// Its requests are this session's in every mode: stubs, faults and spying see them under their real URLs.
    /// Links to the target in text bodies, and redirects to any origin, lead back to the base URL.
    /// A miss is answered 501, and a transport failure by dropping the connection.
    public func serve(target: URL) throws -> URL {
        guard let origin = HTTPURL(allowingWebSocket: Bytes(target.absoluteString)), origin.query == nil,
            origin.userInfo == nil
        else {
            throw ReplayError(
                .invalidUse, "the target must be a base URL such as https://api.example.com, with no query or user")
        }
        var options = Server.Options()
        options.target = origin
        let server = try ReplayError.wrapping { try Server(engine: engine, listener: Listener(), options: options) }
        atEnd { server.stop() }
        letThrough(origin: server.url)
        guard let url = URL(string: server.url) else { throw ReplayError(.couldNotRun, "cannot serve \(server.url)") }
        return url
    }

    /// Returns a loopback base URL that stands for a target that is written as text.
    public func serve(target: String) throws -> URL {
        try serve(target: URL(string: target) ?? URL(fileURLWithPath: "/"))
    }
}
