import CassetteCore

/// One end of a loopback TCP connection. It shares no code with the server under test.
package final class RawConnection: @unchecked Sendable {
    package let descriptor: Int32
    private var buffer: [UInt8] = []

    package init(owning descriptor: Int32) {
        self.descriptor = descriptor
        _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
        var limit = timeval(tv_sec: 120, tv_usec: 0)
        var on = Int32(1)
        setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &limit, socklen_t(MemoryLayout<timeval>.size))
        setsockopt(descriptor, Int32(IPPROTO_TCP), TCP_NODELAY, &on, 4)
    }

    package convenience init(port: Int) throws {
        self.init(owning: Self.makeSocket())
        guard Self.withAddress(port: port, { connect(descriptor, $0, $1) }) == 0 else {
            throw CassetteError(.couldNotRun, "cannot connect to port \(port): \(systemMessage())")
        }
    }

    deinit {
        close(descriptor)
    }

    /// Writes the bytes, and returns false once the other end is gone.
    @discardableResult
    package func write(_ bytes: Bytes) -> Bool {
        bytes.withPointer { base, count in
            var done = 0
            while done < count {
                let sent = send(descriptor, base + done, count - done, Int32(MSG_NOSIGNAL))
                guard sent >= 0 || errno == EINTR else { return false }
                done += max(0, sent)
            }
            return true
        }
    }

    /// Reads everything up to and including `marker`. It returns nil if the connection ends first.
    package func read(through marker: Bytes) -> Bytes? {
        while true {
            if let at = Bytes(buffer).find(marker) { return read(count: at + marker.count) }
            guard fill() else { return nil }
        }
    }

    package func read(count: Int) -> Bytes? {
        while buffer.count < count { guard fill() else { return nil } }
        defer { buffer.removeFirst(count) }
        return Bytes(Array(buffer[..<count]))
    }

    @discardableResult
    package func readToEnd() -> Bytes {
        while fill() {}
        return read(count: buffer.count) ?? ""
    }

    /// Reads a request or a response. Its body may be framed by a length or by chunks.
    package func readMessage(hasBody: Bool = true) -> (line: String, headers: Headers, body: Bytes)? {
        guard let head = read(through: "\r\n\r\n") else { return nil }
        let lines = head.ranges(separatedBy: .lineFeed).map { head.slice($0).trimmed }
        let headers = Headers(lines.dropFirst().compactMap(Header.init(line:)))
        guard hasBody, headers["Transfer-Encoding"] == "chunked" else {
            let length = hasBody ? headers["Content-Length"].flatMap(Int.init) ?? 0 : 0
            return read(count: length).map { (lines[0].string, headers, $0) }
        }
        var pieces: [Bytes] = []
        while let size = read(through: "\r\n").flatMap({ Int($0.trimmed.string, radix: 16) }),
            let piece = read(count: size + 2)
        {
            guard size > 0 else { return (lines[0].string, headers, Bytes(joining: pieces)) }
            pieces.append(piece.slice(0..<size))
        }
        return nil
    }

    package func hangUp() {
        shutdown(descriptor, Int32(SHUT_RDWR))
    }

    private func fill() -> Bool {
        var block = [UInt8](repeating: 0, count: 1 << 14)
        var count = 0
        repeat { count = recv(descriptor, &block, block.count, 0) } while count < 0 && errno == EINTR
        buffer += block[..<max(0, count)]
        return count > 0
    }

    /// A socket bound to a free loopback port, not yet listening. Until it listens, the port refuses connections.
    package static func bound(host: String = "127.0.0.1") throws -> (socket: RawConnection, port: Int) {
        let socket = RawConnection(owning: makeSocket())
        var on: Int32 = 1
        setsockopt(socket.descriptor, SOL_SOCKET, SO_REUSEADDR, &on, 4)
        return try withAddress(host: host, port: 0) { address, size in
            var size = size
            guard bind(socket.descriptor, address, size) == 0, getsockname(socket.descriptor, address, &size) == 0
            else {
                throw CassetteError(.couldNotRun, "cannot bind: \(systemMessage())")
            }
            return (
                socket,
                Int(address.withMemoryRebound(to: sockaddr_in.self, capacity: 1) { $0.pointee.sin_port.bigEndian })
            )
        }
    }

    private static func makeSocket() -> Int32 {
        #if canImport(Glibc)
            socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        #else
            socket(AF_INET, SOCK_STREAM, 0)
        #endif
    }

    private static func withAddress<Result>(
        host: String = "127.0.0.1", port: Int, _ body: (UnsafeMutablePointer<sockaddr>, socklen_t) throws -> Result
    ) rethrows -> Result {
        var address = sockaddr_in()
        address.sin_family = sa_family_t(AF_INET)
        address.sin_port = UInt16(port).bigEndian
        address.sin_addr.s_addr = inet_addr(host)
        return try withUnsafeMutablePointer(to: &address) {
            try $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                try body($0, socklen_t(MemoryLayout<sockaddr_in>.size))
            }
        }
    }
}
