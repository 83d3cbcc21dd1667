import CCurl
import CassetteCore
import CassetteServer

/// An easy handle, and the multi handle that drives it and keeps its connections. One thread uses it at a time.
final class CurlHandle: @unchecked Sendable {
    let easy: UnsafeMutableRawPointer
    private let multi: UnsafeMutableRawPointer
    private let ownAddress: SocketAddress?
    private let socketForAddress: CurlUpstream.SocketSource?
    private let errorText: UnsafeMutablePointer<CChar>
    private var hasMetOwnAddress: Bool = false
    private var lacksDescriptors: Bool = false
    /// Whether a request that must not be sent twice has been given to a connection.
    private var hasSentOnce: Bool = false
    private var hasRefusedResend: Bool = false
    /// The variable that names the proxy of this transfer, if it has one.
    var proxyVariable: String?

    private static let isStarted: Bool = {
        // libcurl does not ignore SIGPIPE itself under CURLOPT_NOSIGNAL, which threads need.
        signal(SIGPIPE, SIG_IGN)
        guard cassette_curl_start() == CURLE_OK else { return false }
        // The trace must be set up before any thread has a transfer.
        _ = ResetDetector.isAvailable
        return true
    }()

    init(ownAddress: SocketAddress?, socketForAddress: CurlUpstream.SocketSource?) throws(RequestFailure) {
        guard Self.isStarted, let multi = curl_multi_init() else { throw .refused("libcurl cannot start") }
        guard let easy = curl_easy_init() else {
            curl_multi_cleanup(multi)
            throw .refused("libcurl cannot start")
        }
        self.easy = easy
        self.multi = multi
        self.ownAddress = ownAddress
        self.socketForAddress = socketForAddress
        errorText = .allocate(capacity: Int(CURL_ERROR_SIZE))
        reset()
    }

    deinit {
        curl_multi_remove_handle(multi, easy)
        curl_easy_cleanup(easy)
        curl_multi_cleanup(multi)
        errorText.deallocate()
    }

    /// Ends any transfer and forgets its options. Connections that can be used again stay open.
    func reset() {
        curl_multi_remove_handle(multi, easy)
        curl_easy_reset(easy)
        errorText.pointee = 0
        hasMetOwnAddress = false
        hasSentOnce = false
        hasRefusedResend = false
        lacksDescriptors = false
        proxyVariable = nil
        set(CURLOPT_NOSIGNAL, 1)
        set(CURLOPT_ERRORBUFFER, pointer: errorText)
        set(CURLOPT_OPENSOCKETDATA, pointer: Unmanaged.passUnretained(self).toOpaque())
        cassette_curl_set_opener(easy) { context, _, address in
            guard let context, let address else { return -1 }
            return Unmanaged<CurlHandle>.fromOpaque(context).takeUnretainedValue().openSocket(address)
        }
    }

    func set(_ option: CURLoption, _ number: Int) {
        cassette_curl_set_number(easy, option, number)
    }

    /// libcurl copies the text.
    func set(_ option: CURLoption, _ text: String) {
        cassette_curl_set_pointer(easy, option, text)
    }

    func set(_ option: CURLoption, pointer: UnsafeRawPointer?) {
        cassette_curl_set_pointer(easy, option, pointer)
    }

    /// Keeps libcurl from sending the request twice, which it does when a reused connection ends with no answer. It
    /// also avoids a connection that has been idle, because the origin may be about to close it.
    func sendAtMostOnce() {
        set(CURLOPT_MAXAGE_CONN, 1)
        // libcurl calls this before each attempt, on a new connection or on a reused one. Its own count of the bytes
        // sent is no substitute, because that is always 0 in 8.7.1, the version in macOS.
        set(CURLOPT_PREREQDATA, pointer: Unmanaged.passUnretained(self).toOpaque())
        cassette_curl_set_before_request(easy) { context, _, _, _, _ in
            guard let context else { return CURL_PREREQFUNC_ABORT }
            let handle = Unmanaged<CurlHandle>.fromOpaque(context).takeUnretainedValue()
            handle.hasRefusedResend = handle.hasSentOnce
            handle.hasSentOnce = true
            return handle.hasRefusedResend ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK
        }
    }

    /// Runs the transfer, and calls `shouldContinue` at least ten times a second. It returns nil if that call stopped
    /// it.
    func perform(while shouldContinue: () -> Bool) -> CURLcode? {
        var running: Int32 = 0
        var queued: Int32 = 0
        guard curl_multi_add_handle(multi, easy) == CURLM_OK else { return CURLE_FAILED_INIT }
        while curl_multi_perform(multi, &running) == CURLM_OK {
            guard running > 0 else {
                return curl_multi_info_read(multi, &queued)?.pointee.data.result ?? CURLE_FAILED_INIT
            }
            guard shouldContinue() else { return nil }
            curl_multi_poll(multi, nil, 0, 100, nil)
        }
        return CURLE_FAILED_INIT
    }

    /// What a libcurl error means for the user.
    func failure(_ code: CURLcode, reaching url: HTTPURL, silenceMilliseconds: Int) -> RequestFailure {
        let host = url.authority.printable
        let detail = String(cString: errorText.pointee == 0 ? curl_easy_strerror(code) : UnsafePointer(errorText))
            .printable
        if hasRefusedResend {
            return .live(.connectionLost, "the connection to \(host) was lost before any answer came")
        }
        if case let status = cassette_curl_get_number(easy, CURLINFO_HTTP_CONNECTCODE), status >= 300,
            let refusal = proxyRefusal(status, reaching: url)
        {
            return refusal
        }
        if detail.includes("certificate required") || detail.includes("alert bad certificate")
            || detail.includes("alert unknown ca")
        {
            return .live(
                .tls, "\(host) wants a client certificate that it trusts (\(detail)); give one with --cert and --key")
        }
        switch code {
        case CURLE_COULDNT_CONNECT where hasMetOwnAddress:
            return .refused("the way to \(host) leads back to this proxy; check --target and the proxy variables")
        case CURLE_COULDNT_CONNECT, CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY:
            // Looking up a name needs descriptors too, and libcurl does not say that it had none.
            guard !lacksDescriptors, Socket(family: AF_INET) != nil else {
                return .refused(
                    "no file descriptor is left for a connection to \(host); raise the limit with ulimit -n")
            }
            return .live(.offline, "cannot reach \(host): \(detail)")
        case CURLE_OPERATION_TIMEDOUT:
            return .silence(of: host, milliseconds: silenceMilliseconds)
        case CURLE_PEER_FAILED_VERIFICATION:
            return .untrusted(host, detail: detail)
        case CURLE_SSL_CACERT_BADFILE:
            return .refused("cannot load the certificates to trust (\(detail)); --cacert takes a PEM file")
        case CURLE_SSL_CONNECT_ERROR, CURLE_SSL_CIPHER, CURLE_SSL_CERTPROBLEM:
            return .live(.tls, "the TLS handshake with \(host) failed: \(detail)")
        case CURLE_GOT_NOTHING, CURLE_PARTIAL_FILE, CURLE_RECV_ERROR, CURLE_SEND_ERROR, CURLE_HTTP2, CURLE_HTTP2_STREAM,
            CURLE_SEND_FAIL_REWIND:
            return .live(.connectionLost, "the connection to \(host) was lost: \(detail)")
        // 100 is CURLE_TOO_LARGE, which libcurl has from 8.6 on.
        case CURLE_OUT_OF_MEMORY, CURLcode(100):
            return .refused("a header from \(host) is larger than libcurl's limit of 100 KiB, or memory ran out")
        default:
            // The detail of other errors may quote the URL or a proxy's password.
            return .refused("the request to \(host) failed: \(String(cString: curl_easy_strerror(code)))")
        }
    }

    /// Describes a refusal by the user's proxy. That is not the API's answer, so it is never recorded. It returns nil
    /// if there is no proxy.
    func proxyRefusal(_ status: Int, reaching url: HTTPURL) -> RequestFailure? {
        proxyVariable.map {
            let advice = status == 407 ? "; check the user and password in that variable" : ""
            return .refused("the proxy in \($0) refused the way to \(url.authority.printable) with \(status)\(advice)")
        }
    }

    private func openSocket(_ wanted: UnsafeMutablePointer<curl_sockaddr>) -> curl_socket_t {
        guard !hasSentOnce else {
            hasRefusedResend = true
            return -1
        }
        // The name has been resolved by now, so this check catches every spelling of our own address.
        if let ownAddress, let offset = MemoryLayout<curl_sockaddr>.offset(of: \.addr) {
            let address = (UnsafeRawPointer(wanted) + offset).assumingMemoryBound(to: sockaddr.self)
            let destination = SocketAddress(address, length: wanted.pointee.addrlen)
            guard !destination.reaches(ownAddress) else {
                hasMetOwnAddress = true
                return -1
            }
            if let descriptor = socketForAddress?(destination) { return descriptor }
        }
        let descriptor = socket(wanted.pointee.family, wanted.pointee.socktype, wanted.pointee.protocol)
        lacksDescriptors = descriptor < 0 && (errno == EMFILE || errno == ENFILE)
        if descriptor >= 0 { _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC) }
        return descriptor
    }
}

extension RequestFailure {
    static func untrusted(_ host: String, detail: String) -> RequestFailure {
        let advice = "name its CA with --cacert FILE, or skip the check with --insecure"
        return .live(.tls, "the TLS certificate of \(host) is not trusted (\(detail)); \(advice)")
    }
}
