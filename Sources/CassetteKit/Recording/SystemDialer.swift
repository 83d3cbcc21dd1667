import CassetteCore
import CassetteServer

/// Opens the connection of a WebSocket that a test records, with what the platform has already loaded.
struct SystemDialer: TunnelDialer {
    let session: UpstreamSession
    let timeoutMilliseconds: Int

    func connect(to origin: HTTPURL, speaksTLS: Bool) throws(RequestFailure) -> any TunnelStream {
        #if canImport(FoundationNetworking)
            PolledTunnel(
                try LoadedCurlConnection(
                    to: origin, speaksTLS: speaksTLS, trusting: session.authority,
                    timeoutMilliseconds: timeoutMilliseconds))
        #else
            StreamTaskTunnel(to: origin, speaksTLS: speaksTLS, in: session.urlSession)
        #endif
    }
}

#if canImport(FoundationNetworking)
    /// On Linux, URLSession has no raw connections, and has WebSockets only if its libcurl does. So this calls the
    /// libcurl that URLSession has loaded.
    private final class LoadedCurlConnection: PolledConnection {
        private typealias Create = @convention(c) () -> OpaquePointer?
        private typealias Run = @convention(c) (OpaquePointer) -> Int32
        private typealias Free = @convention(c) (OpaquePointer) -> Void
        private typealias Move =
            @convention(c) (OpaquePointer, UnsafeRawPointer?, Int, UnsafeMutablePointer<Int>) -> Int32
        private typealias Describe = @convention(c) (Int32) -> UnsafePointer<CChar>

        /// The numbers of `curl.h`, which never change.
        private enum Number: Int32 {
            case url = 10002, proxyTunnel = 61, noSignal = 99, connectOnly = 141, connectTimeout = 156, usesALPN = 226
            case activeSocket = 0x50_002C
        }

        private static let wouldBlock: Int32 = 81
        private static let failures: [Int32: TransportError] = [28: .timeout, 35: .tls, 60: .tls]

        private(set) var descriptor: Int32 = -1
        private let easy: OpaquePointer
        private let free: Free
        private let receiveBytes: Move
        private let sendBytes: Move

        init(to origin: HTTPURL, speaksTLS: Bool, trusting authority: PrivateCA?, timeoutMilliseconds: Int)
            throws(RequestFailure)
        {
            let set: LoadedCurl.Access = try LoadedCurl.function("curl_easy_setopt")
            let get: LoadedCurl.Access = try LoadedCurl.function("curl_easy_getinfo")
            let perform: Run = try LoadedCurl.function("curl_easy_perform")
            let describe: Describe = try LoadedCurl.function("curl_easy_strerror")
            let create: Create = try LoadedCurl.function("curl_easy_init")
            free = try LoadedCurl.function("curl_easy_cleanup")
            receiveBytes = try LoadedCurl.function("curl_easy_recv")
            sendBytes = try LoadedCurl.function("curl_easy_send")
            guard let easy = create() else { throw .refused("libcurl cannot start") }
            self.easy = easy

            let url = "\(speaksTLS ? "https" : "http")://\(origin.host):\(origin.port)/"
            _ = url.withCString { set(easy, Number.url.rawValue, Int(bitPattern: $0)) }
            let options: [Number: Int] = [
                .connectOnly: 1, .proxyTunnel: 1, .noSignal: 1, .usesALPN: 0, .connectTimeout: timeoutMilliseconds,
            ]
            for (option, value) in options { _ = set(easy, option.rawValue, value) }
            if let authority { try LoadedCurl.trust(authority, on: easy) }
            let code = Permits.$isOwnConnection.withValue(true) { perform(easy) }
            guard code == 0 else {
                let reason = String(cString: describe(code))
                throw .live(Self.failures[code] ?? .offline, "cannot reach \(origin.authority.printable): \(reason)")
            }
            _ = withUnsafeMutablePointer(to: &descriptor) {
                get(easy, Number.activeSocket.rawValue, Int(bitPattern: $0))
            }
        }

        deinit {
            free(easy)
        }

        func receive(into buffer: UnsafeMutableRawBufferPointer) -> Int? {
            move(UnsafeRawBufferPointer(buffer), by: receiveBytes)
        }

        func send(_ bytes: UnsafeRawBufferPointer) -> Int? { move(bytes, by: sendBytes) }

        private func move(_ bytes: UnsafeRawBufferPointer, by function: Move) -> Int? {
            var count = 0
            let code = function(easy, bytes.baseAddress, bytes.count, &count)
            return code == Self.wouldBlock ? nil : code == 0 ? count : 0
        }

    }
#else
    private final class StreamTaskTunnel: TunnelStream {
        private let task: URLSessionStreamTask
        private let state: Locked<(arrived: Data, isReading: Bool, hasEnded: Bool)> = Locked((Data(), false, false))

        init(to origin: HTTPURL, speaksTLS: Bool, in session: URLSession) {
            task = session.streamTask(
                withHostName: origin.host.filter { $0 != "[" && $0 != "]" }, port: origin.port)
            if speaksTLS { task.startSecureConnection() }
            task.resume()
        }

        func read(into buffer: UnsafeMutableRawBufferPointer, deadline: Int?) -> ReadOutcome {
            let needsRead = state.withLock { state in
                guard state.arrived.isEmpty, !state.isReading, !state.hasEnded else { return false }
                state.isReading = true
                return true
            }
            if needsRead {
                task.readData(ofMinLength: 1, maxLength: buffer.count, timeout: 0) { [state] data, isAtEnd, error in
                    state.signal { $0 = (data ?? Data(), false, isAtEnd || error != nil) }
                }
            }
            state.wait(milliseconds: deadline.map { $0 - uptimeMilliseconds() }) { !$0.arrived.isEmpty || $0.hasEnded }
            return state.withLock { state in
                guard !state.arrived.isEmpty else { return state.hasEnded ? .ended : .timedOut }
                let count = min(state.arrived.count, buffer.count)
                buffer.copyBytes(from: state.arrived.prefix(count))
                state.arrived = state.arrived.dropFirst(count)
                return .bytes(count)
            }
        }

        func write(_ bytes: UnsafeRawBufferPointer) -> Bool {
            let didWrite: Locked<Bool?> = Locked(nil)
            task.write(Data(bytes), timeout: 0) { error in didWrite.signal { $0 = error == nil } }
            didWrite.wait { $0 != nil }
            return didWrite.withLock { $0 == true }
        }

        func endWriting() { task.closeWrite() }

        func hangUp() { task.cancel() }
    }
#endif
