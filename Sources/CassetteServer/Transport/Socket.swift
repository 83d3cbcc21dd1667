import CassetteCore

/// A TCP socket. It closes only with its last reference, so that no thread can use a descriptor that was reassigned.
package final class Socket: ByteStream, Sendable {
    package let descriptor: Int32

    #if canImport(Darwin)
        private static let sendFlags: Int32 = 0
        private static let hangUpEvent: Int16 = Int16(POLLHUP)
    #else
        private static let sendFlags: Int32 = Int32(MSG_NOSIGNAL)
        /// `POLLRDHUP`, which Swift does not import. It shows the other end's close even behind unread bytes.
        private static let hangUpEvent: Int16 = 0x2000
    #endif

    #if canImport(Glibc)
        private static let streamType: Int32 = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
    #else
        private static let streamType: Int32 = SOCK_STREAM
    #endif

    /// Fails if `descriptor` is the -1 of a failed system call.
    package init?(owning descriptor: Int32) {
        guard descriptor >= 0 else { return nil }
        self.descriptor = descriptor
        _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
        #if canImport(Darwin)
            set(SO_NOSIGPIPE, to: Int32(1))
        #endif
    }

    package convenience init?(family: Int32) {
        self.init(owning: socket(family, Self.streamType, 0))
    }

    /// Two sockets that are connected to each other.
    static func pair() -> (Socket, Socket)? {
        var descriptors: [Int32] = [-1, -1]
        socketpair(AF_UNIX, streamType, 0, &descriptors)
        guard let first = Socket(owning: descriptors[0]), let second = Socket(owning: descriptors[1]) else {
            return nil
        }
        return (first, second)
    }

    deinit {
        close(descriptor)
    }

    package func read(into buffer: UnsafeMutableRawBufferPointer, deadline: Int?) -> ReadOutcome {
        if let deadline, !Self.wait(on: descriptor, for: Int16(POLLIN), until: deadline) { return .timedOut }
        while true {
            let count = recv(descriptor, buffer.baseAddress, buffer.count, 0)
            if count > 0 { return .bytes(count) }
            guard count < 0, errno == EINTR else { return .ended }
        }
    }

    package func write(_ bytes: UnsafeRawBufferPointer) -> Bool {
        var done = 0
        while done < bytes.count, let base = bytes.baseAddress {
            let sent = systemSend(descriptor, base + done, bytes.count - done, Self.sendFlags)
            if sent >= 0 { done += sent } else if errno != EINTR { return false }
        }
        return true
    }

    package func endWriting() {
        shutdown(descriptor, Int32(SHUT_WR))
    }

    /// Ends both directions, and wakes any thread that is blocked in them.
    func hangUp() {
        Self.hangUp(descriptor)
    }

    /// Darwin ends neither direction if it is asked for both after the other end has closed, so each has its own call.
    static func hangUp(_ descriptor: Int32) {
        shutdown(descriptor, Int32(SHUT_WR))
        shutdown(descriptor, Int32(SHUT_RD))
    }

    /// Makes the close a reset, which no client can take for the end of a body.
    func resetOnClose() {
        set(SO_LINGER, to: linger(l_onoff: 1, l_linger: 0))
    }

    /// Whether the other end stops writing, or the connection breaks, by the deadline. It returns as soon as it knows.
    func endsInput(by deadline: Int) -> Bool {
        Self.wait(on: descriptor, for: Self.hangUpEvent, until: deadline)
    }

    /// Whether the connection is reset, or this end hangs up, by the deadline.
    func breaks(by deadline: Int) -> Bool {
        #if canImport(Darwin)
            // Darwin's `poll` reports nothing unless it is asked for an event, so the socket is asked for its peer.
            let pauseMicroseconds: UInt32 = 20_000
            var peer = sockaddr()
            var size = socklen_t(MemoryLayout<sockaddr>.size)
            while getpeername(descriptor, &peer, &size) == 0 {
                guard uptimeMilliseconds() < deadline else { return false }
                size = socklen_t(MemoryLayout<sockaddr>.size)
                usleep(pauseMicroseconds)
            }
            return true
        #else
            return Self.wait(on: descriptor, for: 0, until: deadline)
        #endif
    }

    func set<Value: BitwiseCopyable>(_ option: Int32, level: Int32 = SOL_SOCKET, to value: Value) {
        _ = withUnsafeBytes(of: value) { setsockopt(descriptor, level, option, $0.baseAddress, socklen_t($0.count)) }
    }

    func setBlocking(_ blocks: Bool) {
        _ = fcntl(descriptor, F_SETFL, blocks ? 0 : O_NONBLOCK)
    }

    /// Waits for `poll` events or an error. It returns false if the deadline, in `uptimeMilliseconds`, comes first.
    package static func wait(on descriptor: Int32, for events: Int16, until deadline: Int?) -> Bool {
        var entry = pollfd(fd: descriptor, events: events, revents: 0)
        while true {
            let remaining = deadline.map { Int32(clamping: max(0, $0 - uptimeMilliseconds())) } ?? -1
            if poll(&entry, 1, remaining) > 0 { return true }
            if remaining == 0 { return false }
        }
    }
}

extension Socket: PolledConnection {
    package func receive(into buffer: UnsafeMutableRawBufferPointer) -> Int? {
        Self.movedCount(recv(descriptor, buffer.baseAddress, buffer.count, Int32(MSG_DONTWAIT)))
    }

    package func send(_ bytes: UnsafeRawBufferPointer) -> Int? {
        Self.movedCount(systemSend(descriptor, bytes.baseAddress, bytes.count, Self.sendFlags | Int32(MSG_DONTWAIT)))
    }

    private static func movedCount(_ result: Int) -> Int? {
        result < 0 && (errno == EAGAIN || errno == EINTR) ? nil : max(0, result)
    }
}

/// Inside `Socket`, the name `send` means its own method.
private func systemSend(_ descriptor: Int32, _ bytes: UnsafeRawPointer?, _ count: Int, _ flags: Int32) -> Int {
    send(descriptor, bytes, count, flags)
}
