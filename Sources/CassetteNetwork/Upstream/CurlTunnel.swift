import CCurl
import CassetteCore
import CassetteServer

extension CurlUpstream: TunnelDialer {
    package func connect(to origin: HTTPURL, speaksTLS: Bool) throws(RequestFailure) -> any TunnelStream {
        let handle = try CurlHandle(ownAddress: options.ownAddress, socketForAddress: options.socketForAddress)
        configure(handle, at: origin)
        handle.set(CURLOPT_URL, "\(speaksTLS ? "https" : "http")://\(origin.host):\(origin.port)/")
        handle.set(CURLOPT_CONNECT_ONLY, 1)
        handle.set(CURLOPT_HTTPPROXYTUNNEL, 1)
        handle.set(CURLOPT_SSL_ENABLE_ALPN, 0)
        let code = handle.perform { true } ?? CURLE_FAILED_INIT
        guard code == CURLE_OK else {
            throw handle.failure(code, reaching: origin, silenceMilliseconds: options.silenceMilliseconds)
        }
        return PolledTunnel(handle)
    }
}

/// A handle that has only connected is a raw connection, through the user's proxy if there is one.
extension CurlHandle: PolledConnection {
    var descriptor: Int32 { cassette_curl_socket(easy) }

    func receive(into buffer: UnsafeMutableRawBufferPointer) -> Int? {
        var count = 0
        let code = curl_easy_recv(easy, buffer.baseAddress, buffer.count, &count)
        return code == CURLE_AGAIN ? nil : code == CURLE_OK ? count : 0
    }

    func send(_ bytes: UnsafeRawBufferPointer) -> Int? {
        var count = 0
        let code = curl_easy_send(easy, bytes.baseAddress, bytes.count, &count)
        return code == CURLE_AGAIN ? nil : code == CURLE_OK ? count : 0
    }
}
