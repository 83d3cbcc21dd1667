import CassetteCore
import CassetteTesting
import TestSupport

@testable import CassetteKit

@Suite(.takesTurns) struct UnrecordableTests {
    let origin: Origin
    var socketURL: URL { url("ws://127.0.0.1:\(origin.port)/chat") }

    init() throws {
        origin = try Origin { _ in .json("{}") }
    }

    @Test(arguments: [true, false], [[:], Variables.record])
    func aWebSocketFailsTheTestAndEveryCall(isOwnSession: Bool, variables: Variables) async throws {
        let folder = try Folder()
        try folder.write(answering: [:])
        let message = await errorMessage {
            try await folder.session(variables) { replay in
                let session = isOwnSession ? replay.urlSession : URLSession(configuration: .default)
                let socket = session.webSocketTask(with: socketURL)
                let early = await withCheckedContinuation { continuation in
                    socket.receive { continuation.resume(returning: $0) }
                    socket.resume()
                    socket.resume()
                }
                #expect(await errorMessage { _ = try early.get() }.includes("a WebSocket task cannot be"))
                #expect(await errorMessage { try await socket.send(.string("hi")) }.includes("a WebSocket task"))
                #expect(await errorMessage { _ = try await socket.receive() }.includes("a WebSocket task"))
                #expect(await errorMessage { try await socket.sendPing() } != "")
            }
        }
        #expect(message.includes("the base URL from replay.serve(target:)"))
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test func aBlockedWebSocketIsOfflineAndItsDelegateIsTold() async throws {
        let events = try await withStubs(rules: [.block("127.0.0.1")]) { _ in
            await Observer().watch(.default) { $0.webSocketTask(with: socketURL) }
        }
        #expect(events == ["end offline"])
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test func aWebSocketIsLeftAloneIfItIsPassedThroughOrGoesToTheBaseURL() throws {
        try withStubs(rules: [.passThrough("live.test")]) { replay in
            let base = try replay.serve(target: "https://shop.test").absoluteString.replacing("http", with: "ws")
            #expect(!AmbientInterceptor.canInit(with: URLRequest("GET", "wss://live.test/chat")))
            #expect(!AmbientInterceptor.canInit(with: URLRequest("GET", base + "/chat")))
        }
    }

    /// This is the form in which Apple's URLSession shows a WebSocket to a protocol.
    @Test func aHandshakeIsKnownByItsHeader() async throws {
        let handshake = URLRequest("GET", origin.url, headers: ["Upgrade": "WebSocket"])
        let message = await errorMessage { _ = try await withStubs { await $0.urlSession.send(handshake) } }
        #expect(message.includes("a WebSocket task cannot be"))
        #expect(!AmbientInterceptor.canInit(with: handshake))
    }

    @Test func ftpFailsTheTest() async throws {
        let address = "ftp://127.0.0.1:\(origin.port)/a"
        let message = await errorMessage { _ = try await withStubs { _ in await URLSession.shared.get(address) } }
        #expect(message.includes("FTP cannot be recorded or replayed"))
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test(.enabled(if: ChildTests.canRun), arguments: ChildTests.allCases)
    func aSwallowedWebSocketErrorFailsTheTest(child: ChildTests) throws {
        let (passed, log) = try child.run("WebSocket", api: socketURL.absoluteString, in: Folder())
        #expect(!passed, "\(log)")
        #expect(log.includes("base URL"), "\(log)")
    }
}
