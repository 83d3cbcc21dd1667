import CassetteCore

/// A two-way stream of bytes whose calls block. It is a socket, or TLS on top of one. One thread may read
/// while another writes.
package protocol ByteStream: AnyObject {
    /// - Parameter deadline: A time on the clock of `uptimeMilliseconds`. With nil, it waits as long as it takes.
    func read(into buffer: UnsafeMutableRawBufferPointer, deadline: Int?) -> ReadOutcome
    /// Writes all of the bytes. It returns false once the other end is gone.
    func write(_ bytes: UnsafeRawBufferPointer) -> Bool
    /// Tells the other end that nothing more will be written.
    func endWriting()
}

package enum ReadOutcome: Equatable, Sendable {
    /// That many bytes were read, which is at least one.
    case bytes(Int)
    case ended
    case timedOut
}

extension ByteStream {
    package func write(_ bytes: Bytes) -> Bool {
        bytes.withPointer { write(UnsafeRawBufferPointer(start: $0, count: $1)) }
    }
}

/// A buffer to read into. Its memory is freed with its last reference.
package final class ReadBuffer {
    package let memory: UnsafeMutableRawBufferPointer

    package init(size: Int = 16 << 10) {
        memory = .allocate(byteCount: size, alignment: 1)
    }

    deinit {
        memory.deallocate()
    }

    package func first(_ count: Int) -> UnsafeRawBufferPointer {
        UnsafeRawBufferPointer(start: memory.baseAddress, count: count)
    }

    /// A copy of that many bytes from the start, which the next read does not change.
    package func copy(_ count: Int) -> Bytes {
        memory.baseAddress.map { Bytes(copying: $0, count: count) } ?? Bytes()
    }
}

/// Terminates TLS on a client's stream, posing as the host that the client wanted.
package protocol TLSTerminator: Sendable {
    /// Completes the handshake, or throws the reason and the next step.
    /// - Parameter received: The start of the handshake, already read from `stream`.
    func accept(_ stream: any ByteStream, received: Bytes, host: String, deadline: Int) throws -> any ByteStream
}

/// A connection to a live host.
package protocol TunnelStream: ByteStream, Sendable {
    /// Ends both directions, and any call that is blocked in them.
    func hangUp()
}

/// Opens the connections of hosts that are passed through.
package protocol TunnelDialer: Sendable {
    /// - Parameter speaksTLS: Whether the dialer does the handshake. If not, the bytes travel untouched.
    func connect(to origin: HTTPURL, speaksTLS: Bool) throws(RequestFailure) -> any TunnelStream
}
