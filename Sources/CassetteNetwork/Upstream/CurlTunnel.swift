import CCurl
import CassetteCore
import CassetteServer

extension CurlUpstream: TunnelDialer {
    package func connect(to origin: HTTPURL, speaksTLS: Bool) throws(RequestFailure) -> any TunnelStream {
        let handle = try CurlHandle(ownAddress: options.ownAddress)
        configure(handle, at: origin)
        handle.set(CURLOPT_URL, "\(speaksTLS ? "https" : "http")://\(origin.host):\(origin.port)/")
        handle.set(CURLOPT_CONNECT_ONLY, 1)
        handle.set(CURLOPT_HTTPPROXYTUNNEL, 1)
        handle.set(CURLOPT_SSL_ENABLE_ALPN, 0)
        let code = handle.perform { true } ?? CURLE_FAILED_INIT
        guard code == CURLE_OK else {
            throw handle.failure(code, reaching: origin, silenceMilliseconds: options.silenceMilliseconds)
        }
        return CurlTunnel(handle)
    }
}

/// A raw connection that libcurl made, through the user's proxy if there is one.
private final class CurlTunnel: TunnelStream {
    /// The calls under the lock never block, so a reader and a writer can take turns.
    private let handle: Locked<CurlHandle>
    private let descriptor: Int32

    init(_ handle: CurlHandle) {
        descriptor = cassette_curl_socket(handle.easy)
        self.handle = Locked(handle)
    }

    func read(into buffer: UnsafeMutableRawBufferPointer, deadline: Int?) -> ReadOutcome {
        while true {
            var count = 0
            let code = handle.withLock { curl_easy_recv($0.easy, buffer.baseAddress, buffer.count, &count) }
            guard code == CURLE_AGAIN else { return code == CURLE_OK && count > 0 ? .bytes(count) : .ended }
            guard Socket.wait(on: descriptor, for: Int16(POLLIN), until: deadline) else { return .timedOut }
        }
    }

    func write(_ bytes: UnsafeRawBufferPointer) -> Bool {
        var done = 0
        while done < bytes.count, let base = bytes.baseAddress {
            var count = 0
            let code = handle.withLock { curl_easy_send($0.easy, base + done, bytes.count - done, &count) }
            guard code == CURLE_OK || code == CURLE_AGAIN else { return false }
            if code == CURLE_OK {
                done += count
            } else {
                _ = Socket.wait(on: descriptor, for: Int16(POLLOUT), until: nil)
            }
        }
        return true
    }

    func endWriting() {
        shutdown(descriptor, Int32(SHUT_WR))
    }

    func hangUp() {
        shutdown(descriptor, Int32(SHUT_RDWR))
    }
}
