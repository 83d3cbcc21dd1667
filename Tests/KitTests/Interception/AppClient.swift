import CassetteTesting
import TestSupport

/// The ways in which an app gets a URLSession that no test has prepared.
enum AppClient: CaseIterable, Sendable {
    case shared, standard, ephemeral, emptiedList, noList, copied, ownProtocol, madeEarlier, delegate, download
    #if os(Linux)
        case dataContents, stringContents
    #endif

    /// An app's own protocol, which would send the request on by itself.
    final class Forwarder: URLProtocol {
        override class func canInit(with request: URLRequest) -> Bool { request.url?.path == "/never" }
        override class func canonicalRequest(for request: URLRequest) -> URLRequest { request }
    }

    typealias Get = @Sendable (String) async -> String

    /// Makes the client. Only `madeEarlier` makes its session now, and not with each request.
    func make() -> Get {
        switch self {
        case .shared: return { await URLSession.shared.get($0) }
        case .standard: return Self.session { _ in }
        case .ephemeral: return { await URLSession(configuration: .ephemeral).get($0) }
        case .emptiedList: return Self.session { $0.protocolClasses = [] }
        case .noList: return Self.session { $0.protocolClasses = nil }
        case .ownProtocol: return Self.session { $0.protocolClasses?.insert(Forwarder.self, at: 0) }
        case .copied:
            return { await URLSession(configuration: URLSession(configuration: .default).configuration).get($0) }
        case .madeEarlier:
            let session = URLSession(configuration: .default)
            return { await session.get($0) }
        case .delegate:
            return { address in
                let observer = Observer()
                let events = await observer.watch(.default) { $0.dataTask(with: url(address)) }
                return (events.last ?? "").replacing("end ", with: "") + " " + observer.pieces.joined()
            }
        case .download:
            return { address in
                let result = try? await URLSession(configuration: .default).download(from: url(address))
                return outcome(consume(result?.0), result?.1, nil)
            }
        #if os(Linux)
            case .dataContents:
                return { "200 " + String(decoding: (try? Data(contentsOf: url($0))) ?? Data(), as: UTF8.self) }
            case .stringContents: return { "200 " + ((try? String(contentsOf: url($0), encoding: .utf8)) ?? "") }
        #endif
        }
    }

    private static func session(_ change: @escaping @Sendable (URLSessionConfiguration) -> Void) -> Get {
        { address in
            let configuration = URLSessionConfiguration.default
            change(configuration)
            return await URLSession(configuration: configuration).get(address)
        }
    }
}

extension Origin {
    /// The connections that others have made. The origin accepts in order, so all of them have been counted by the time
    /// that one more is answered.
    func settledConnectionCount() throws -> Int {
        let wire = try RawConnection(port: port)
        wire.write("GET /settle HTTP/1.1\r\nHost: origin\r\n\r\n")
        _ = try #require(wire.readMessage())
        return connectionCount - 1
    }
}
