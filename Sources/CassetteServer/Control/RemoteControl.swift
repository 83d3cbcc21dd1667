import CassetteCore
import CassetteEngine

/// The endpoints under `/_cassette/`, by which a UI test or a program in any language steers a running server.
package final class RemoteControl: Sendable {
    /// Makes the engine for one cassette file.
    package typealias Loader = @Sendable (_ path: String) throws -> Engine

    struct Call {
        let head: RequestHead
        let path: Bytes
        let host: String?
        let body: Bytes
    }

    private enum Kind: String {
        case stubs, faults
    }

    static let prefix: Bytes = "/_cassette/"

    private let folders: [String]
    private let load: Loader
    private let retire: @Sendable (Engine) -> Void
    /// The ids of what was added from here. Its lock also makes calls take turns.
    private let added: Locked<[Int: Kind]> = Locked([:])

    /// - Parameter folders: The folders whose cassettes a client may switch to. Nothing outside them is read.
    /// - Parameter retire: Is called with the engine that a switch has replaced.
    package init(folders: [String], load: @escaping Loader, retire: @escaping @Sendable (Engine) -> Void) {
        self.retire = retire
        self.folders = folders
        self.load = load
    }

    func answer(_ call: Call, on server: Server) -> HTTPResponse {
        var status: Int = 200
        var headers: Headers = [:]
        let content: JSONOutput
        do {
            try Self.admit(call, to: server)
            content = try added.withLock { try perform(call, on: server, added: &$0) }
        } catch let refusal as HTTPError {
            status = refusal.status
            headers = refusal.response.headers
            content = .object(["error": .string(refusal.message)])
        } catch {
            status = 400
            content = .object(["error": .string("\(error)")])
        }
        headers["Content-Type"] = "application/json"
        headers["Cache-Control"] = "no-store"
        return HTTPResponse(status: status, headers: headers, body: Body(content.rendered()))
    }

    /// Refuses calls that a web page may have caused. A page can make a browser send requests to loopback, either from
    /// its own site or by pointing its host name at us.
    private static func admit(_ call: Call, to server: Server) throws(HTTPError) {
        let headers = call.head.headers
        guard headers.values("Origin").allSatisfy({ $0 == "http://\(call.host ?? "")" }),
            headers.list("Sec-Fetch-Site").allSatisfy({ $0 == "same-origin" || $0 == "none" })
        else { throw HTTPError(403, "remote control refuses requests that a browser sends for another site") }
        if let token = server.options.token {
            guard !Token.isPresented(token, in: headers["Authorization"]) else { return }
            throw HTTPError(
                401, "remote control needs the token: send Authorization: Bearer TOKEN",
                headers: ["WWW-Authenticate": "Bearer"])
        }
        guard !server.isForeign(host: call.host) else {
            throw HTTPError(403, "remote control refuses a foreign Host; to allow one, start with --token")
        }
    }

    private func perform(_ call: Call, on server: Server, added: inout [Int: Kind]) throws -> JSONOutput {
        let rest = call.path.slice(from: Self.prefix.count, to: call.path.find(.questionMark)).string
        let name = rest.cut(at: .slash)?.before ?? rest
        let id = rest.cut(at: .slash).flatMap { $0.after.isEmpty ? nil : $0.after }
        let engine = server.source.withLock { $0.engine }
        let kind = Kind(rawValue: name)
        let methods = ["health": "GET", "requests": "GET", "misses": "GET", "cassette": "POST", "reset": "POST"]
        guard let allowed = kind == nil ? methods[rest] : id == nil ? "POST, DELETE" : "DELETE" else {
            throw HTTPError(404, "the endpoints are health, cassette, reset, stubs, faults, requests and misses")
        }
        guard allowed.split(separator: ", ").contains(call.head.method[...]) else {
            throw HTTPError(405, "\(name) takes \(allowed)", headers: ["Allow": allowed])
        }
        switch (name, kind) {
        case (_, let kind?) where call.head.method == "POST":
            let specification = try StubSpecification(call.body)
            let id = engine.stubs.add(kind == .stubs ? try specification.stub() : try specification.fault())
            added[id] = kind
            return .object(["id": .integer(id)])
        case (_, let kind?):
            let ids = added.filter { $0.value == kind && (id == nil || String($0.key) == id) }.keys
            guard id == nil || !ids.isEmpty else { throw HTTPError(404, "none of the \(name) has that id") }
            for id in ids {
                engine.stubs.remove(id: id)
                added[id] = nil
            }
            return .object(["removed": .integer(ids.count)])
        case ("requests", _):
            let sent = engine.requests
            return .object(["requests": .array(zip(engine.redacted(sent), sent).map(Self.describe))])
        case ("misses", _):
            let misses = engine.misses.map {
                JSONOutput.object(["request": .string($0.title), "message": .string($0.description)])
            }
            return .object(["misses": .array(misses)])
        case ("reset", _):
            engine.stubs.removeAll()
            engine.reset()
            added = [:]
        case ("cassette", _):
            let source = Server.Source(try load(try cassettePath(call.body)))
            server.source.withLock { $0 = source }
            retire(engine)
            added = [:]
        default: break
        }
        let files = server.source.withLock { $0.engine }.cassettes.files
        return .object(["status": .string("ok"), "cassettes": .strings(files.map(\.path))])
    }

    /// Finds the cassette that a call names. A name that leaves the folder, by `..` or by a link, gets the same error
    /// as a missing one, so that a caller learns nothing about other files.
    private func cassettePath(_ body: Bytes) throws -> String {
        let reader = JSONObjectReader(path: "body", text: body)
        let object = try reader.root()
        try reader.checkKeys(of: object, "the request", allowed: ["name"])
        let name = try reader.string(reader.required("name", in: object), "name").string
        guard !folders.isEmpty else {
            throw HTTPError(409, "switching needs a folder to choose from: cassette replay FOLDER")
        }
        let staysInside = !name.hasPrefix("/") && !name.utf8.contains(0) && !name.split(separator: "/").contains("..")
        for folder in folders where staysInside {
            let path = Paths.join(folder, name.lowercased().hasSuffix(".json") ? name : name + ".json")
            guard let root = Paths.resolved(folder), let real = Paths.resolved(path) else { continue }
            if real.hasPrefix(Paths.join(root, "")), !Paths.isFolder(real) { return path }
        }
        let served = folders.joined(separator: ", ")
        throw HTTPError(404, "there is no cassette '\(name.shortened(to: 200).printable)' inside \(served)")
    }

    /// - Parameter request: The request that was sent, redacted.
    private static func describe(_ request: HTTPRequest, sent: HTTPRequest) -> JSONOutput {
        // Secrets are found by their fields, so a body whose fields cannot be read may still hold one.
        let isUnread = sent.bodyProblem != nil
        let body = isUnread ? Bytes() : request.body.bytes
        let isJSON = JSONValue(container: body) != nil && body.isUTF8
        return .object([
            "method": .string(request.method), "url": .text(request.url.text),
            "headers": .strings(request.stored.headers.all.map(\.line)),
            "json": isJSON ? .tokens(body.droppingByteOrderMark) : nil,
            "text": !isJSON && !body.isEmpty && body.isUTF8 ? .text(body) : nil,
            "base64": body.isUTF8 ? nil : .text(body.base64Encoded),
            "unreadBytes": isUnread ? .integer(sent.body.bytes.count) : nil,
        ])
    }
}
