import CNghttp2
import CassetteCore

/// One end of an HTTP/2 connection, on nghttp2. It takes bytes and gives events, and does no I/O. One thread uses it at
/// a time.
package final class HTTP2Session {
    package enum Event {
        /// A head or trailers, with the pseudo-headers first. It is nil if it is past the limits.
        case headers(stream: Int32, Headers?)
        case data(stream: Int32, Bytes)
        /// The other end has no more to send.
        case end(stream: Int32)
        case closed(stream: Int32, errorCode: UInt32)
        case settings
    }

    /// What waits to be sent on one stream, until flow control lets it go.
    struct Outgoing {
        var pieces: ArraySlice<Bytes> = []
        var size: Int = 0
        var ending: Ending?
    }

    package enum Ending {
        case trailers(Headers)
        /// The stream is reset, but only after the data before it.
        case reset
    }

    private(set) var pointer: OpaquePointer?
    var events: [Event] = []
    var outgoing: [Int32: Outgoing] = [:]
    /// The header block that is arriving. Only one can at a time.
    var block: Headers?
    var blockSize: Int = 0
    var dueResets: [Int32] = []

    private static let streamWindow: UInt32 = 1 << 20
    private static let connectionWindow: Int32 = 16 << 20
    /// Output is taken in batches of about this size.
    private static let batchSize: Int = 64 << 10

    package init(isServer: Bool) {
        var option: OpaquePointer?
        nghttp2_option_new(&option)
        defer { nghttp2_option_del(option) }
        nghttp2_option_set_no_closed_streams(option, 1)
        nghttp2_option_set_max_send_header_block_length(option, 1 << 20)
        nghttp2_option_set_stream_reset_rate_limit(option, UInt64(Limits.streamResets), UInt64(Limits.streamResets))
        let context = Unmanaged.passUnretained(self).toOpaque()
        let create = isServer ? nghttp2_session_server_new2 : nghttp2_session_client_new2
        _ = create(&pointer, Self.callbacks, context, option)

        let settings: [(nghttp2_settings_id, UInt32)] = [
            isServer
                ? (NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, UInt32(Limits.streams)) : (NGHTTP2_SETTINGS_ENABLE_PUSH, 0),
            (NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, Self.streamWindow),
        ]
        let entries = settings.map { nghttp2_settings_entry(settings_id: Int32($0.rawValue), value: $1) }
        nghttp2_submit_settings(pointer, 0, entries, entries.count)
        nghttp2_session_set_local_window_size(pointer, 0, 0, Self.connectionWindow)
    }

    deinit {
        nghttp2_session_del(pointer)
    }

    /// False once the connection is of no more use, because either end has ended it.
    package var isAlive: Bool { nghttp2_session_want_read(pointer) != 0 || nghttp2_session_want_write(pointer) != 0 }

    /// - Returns: What has happened, or nil if the bytes are not HTTP/2.
    package func receive(_ bytes: UnsafeRawBufferPointer) -> [Event]? {
        let base = bytes.baseAddress?.assumingMemoryBound(to: UInt8.self)
        guard nghttp2_session_mem_recv(pointer, base, bytes.count) >= 0 else {
            nghttp2_session_terminate_session(pointer, NGHTTP2_PROTOCOL_ERROR.rawValue)
            return nil
        }
        return takeEvents()
    }

    /// Sending can close a stream too, so events also come between reads.
    package func takeEvents() -> [Event] {
        defer { events = [] }
        return events
    }

    /// The next bytes to write. It is empty if there are none.
    package func takeOutput() -> [UInt8] {
        var output: [UInt8] = []
        var start: UnsafePointer<UInt8>?
        while output.count < Self.batchSize {
            let count = nghttp2_session_mem_send(pointer, &start)
            if count > 0 {
                output.append(contentsOf: UnsafeBufferPointer(start: start, count: count))
            } else if let stream = dueResets.popLast() {
                reset(stream, code: NGHTTP2_INTERNAL_ERROR)
            } else {
                break
            }
        }
        return output
    }

    /// Starts a request, whose body follows. It returns the stream's id.
    package func request(_ fields: [Header]) -> Int32 {
        var provider = Self.provider
        let stream = Self.withNameValues(fields) { nghttp2_submit_request(pointer, nil, $0, $1, &provider, nil) }
        outgoing[stream] = Outgoing()
        return stream
    }

    package func respond(on stream: Int32, _ fields: [Header], hasMore: Bool) {
        var provider = Self.provider
        let result = Self.withNameValues(fields) {
            hasMore
                ? nghttp2_submit_response(pointer, stream, $0, $1, &provider)
                : nghttp2_submit_response(pointer, stream, $0, $1, nil)
        }
        if hasMore, result == 0 { outgoing[stream] = Outgoing() }
    }

    func sendContinue(on stream: Int32) {
        _ = Self.withNameValues([Header(":status", "100")]) {
            nghttp2_submit_headers(pointer, 0, stream, nil, $0, $1, nil)
        }
    }

    package func send(_ bytes: Bytes, on stream: Int32, then ending: Ending? = nil) {
        if !bytes.isEmpty { outgoing[stream]?.pieces.append(bytes) }
        outgoing[stream]?.size += bytes.count
        outgoing[stream]?.ending = ending
        nghttp2_session_resume_data(pointer, stream)
    }

    package func cancel(_ stream: Int32) { reset(stream, code: NGHTTP2_CANCEL) }

    func reset(_ stream: Int32, code: nghttp2_error_code) {
        nghttp2_submit_rst_stream(pointer, 0, stream, code.rawValue)
    }

    /// Calls `body` with headers as nghttp2 takes them. It copies them, and puts the names in lower case.
    static func withNameValues<Result>(_ fields: [Header], _ body: (UnsafePointer<nghttp2_nv>, Int) -> Result) -> Result
    {
        var text: [UInt8] = []
        text.reserveCapacity(512)
        var pairs: [nghttp2_nv] = []
        pairs.reserveCapacity(fields.count)
        for field in fields where field.name.utf8.first == .colon || field.name.isToken {
            let start = text.count
            text.append(text: field.name)
            let middle = text.count
            if field.isLatin1 { text.append(field.valueBytes) } else { text.append(text: field.value) }
            pairs.append(
                nghttp2_nv(name: nil, value: nil, namelen: middle - start, valuelen: text.count - middle, flags: 0))
        }
        return text.withUnsafeMutableBufferPointer { text in
            // No stub or stored value may put a control character into a header.
            for at in text.indices where text[at] < 0x20 && text[at] != .tab { text[at] = .space }
            var next = text.baseAddress
            for index in pairs.indices {
                pairs[index].name = next
                pairs[index].value = next?.advanced(by: pairs[index].namelen)
                next = pairs[index].value?.advanced(by: pairs[index].valuelen)
            }
            return body(pairs, pairs.count)
        }
    }
}
