import CNghttp2
import CassetteCore

/// What nghttp2 calls while it reads and writes.
extension HTTP2Session {
    /// They are never changed once they are made, so all sessions share them.
    nonisolated(unsafe) static let callbacks: OpaquePointer? = {
        var callbacks: OpaquePointer?
        nghttp2_session_callbacks_new(&callbacks)
        nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks) { _, _, context in
            HTTP2Session.of(context)?.block = Headers()
            HTTP2Session.of(context)?.blockSize = 0
            return 0
        }
        nghttp2_session_callbacks_set_on_header_callback(callbacks) {
            _, _, name, nameCount, value, valueCount, _, context in
            HTTP2Session.of(context)?.add(
                name: UnsafeBufferPointer(start: name, count: nameCount),
                value: UnsafeBufferPointer(start: value, count: valueCount))
            return 0
        }
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks) { _, _, stream, bytes, count, context in
            if let bytes {
                HTTP2Session.of(context)?.events.append(.data(stream: stream, Bytes(copying: bytes, count: count)))
            }
            return 0
        }
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks) { _, frame, context in
            if let frame { HTTP2Session.of(context)?.didReceive(frame.pointee.hd) }
            return 0
        }
        nghttp2_session_callbacks_set_on_frame_send_callback(callbacks) { _, frame, context in
            if let frame { HTTP2Session.of(context)?.didSend(frame.pointee.hd) }
            return 0
        }
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks) { _, stream, errorCode, context in
            HTTP2Session.of(context)?.outgoing[stream] = nil
            HTTP2Session.of(context)?.events.append(.closed(stream: stream, errorCode: errorCode))
            return 0
        }
        return callbacks
    }()

    static var provider: nghttp2_data_provider {
        nghttp2_data_provider(source: nghttp2_data_source()) { _, stream, target, room, flags, _, context in
            guard let target, let flags, let session = HTTP2Session.of(context) else { return 0 }
            return session.fill(target, room: room, of: stream, flags: &flags.pointee)
        }
    }

    private static func of(_ context: UnsafeMutableRawPointer?) -> HTTP2Session? {
        context.map { Unmanaged<HTTP2Session>.fromOpaque($0).takeUnretainedValue() }
    }

    private func add(name: UnsafeBufferPointer<UInt8>, value: UnsafeBufferPointer<UInt8>) {
        blockSize += name.count + value.count
        var header = Header(String(decoding: name, as: UTF8.self), String(decoding: value, as: UTF8.self))
        if value.contains(where: { $0 >= 0x80 }), let exact = Header(line: Bytes(Array(name) + [.colon] + value)) {
            header = exact
        }
        guard let count = block?.all.count, count < Limits.headerCount + 4, blockSize <= Limits.requestHead else {
            return block = nil
        }
        // Clients send each cookie as a field of its own (RFC 9113, section 8.2.3).
        if header.name == "cookie", let first = block?.all.firstIndex(where: { $0.name == "cookie" }) {
            block?.all[first].value += "; " + header.value
        } else {
            block?.all.append(header)
        }
    }

    private func didReceive(_ frame: nghttp2_frame_hd) {
        let type = nghttp2_frame_type(UInt32(frame.type))
        if type == NGHTTP2_SETTINGS { events.append(.settings) }
        if type == NGHTTP2_HEADERS { events.append(.headers(stream: frame.stream_id, block)) }
        if Self.endsStream(frame) { events.append(.end(stream: frame.stream_id)) }
    }

    /// A server that has answered tells a client that is still sending to stop (RFC 9113, section 8.1).
    private func didSend(_ frame: nghttp2_frame_hd) {
        guard Self.endsStream(frame), nghttp2_session_check_server_session(pointer) != 0,
            nghttp2_session_get_stream_remote_close(pointer, frame.stream_id) == 0
        else { return }
        reset(frame.stream_id, code: NGHTTP2_NO_ERROR)
    }

    private static func endsStream(_ frame: nghttp2_frame_hd) -> Bool {
        UInt32(frame.type) <= NGHTTP2_HEADERS.rawValue && UInt32(frame.flags) & NGHTTP2_FLAG_END_STREAM.rawValue != 0
    }

    /// Copies a stream's next data into a frame, and returns how much.
    private func fill(_ target: UnsafeMutablePointer<UInt8>, room: Int, of stream: Int32, flags: inout UInt32) -> Int {
        guard var waiting = outgoing.removeValue(forKey: stream) else { return Int(NGHTTP2_ERR_DEFERRED.rawValue) }
        defer { outgoing[stream] = waiting }
        var filled = 0
        while filled < room, let piece = waiting.pieces.first {
            let count = min(piece.count, room - filled)
            piece.withPointer { base, _ in (target + filled).update(from: base, count: count) }
            filled += count
            waiting.pieces[waiting.pieces.startIndex] = piece.slice(from: count)
            if count == piece.count { waiting.pieces.removeFirst() }
        }
        waiting.size -= filled
        if waiting.size == 0, case .trailers(let trailers)? = waiting.ending {
            flags |= NGHTTP2_DATA_FLAG_EOF.rawValue
            guard !trailers.all.isEmpty else { return filled }
            flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM.rawValue
            _ = Self.withNameValues(trailers.all) { nghttp2_submit_trailer(pointer, stream, $0, $1) }
            return filled
        }
        if filled == 0, case .reset? = waiting.ending { dueResets.append(stream) }
        return filled > 0 ? filled : Int(NGHTTP2_ERR_DEFERRED.rawValue)
    }
}
