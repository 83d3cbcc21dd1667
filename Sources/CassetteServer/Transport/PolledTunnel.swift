import CassetteCore

/// A connection that can be read and written without blocking.
package protocol PolledConnection {
    var descriptor: Int32 { get }
    /// Each returns how many bytes it has moved. That is 0 if the connection has ended, and nil if it would block.
    func receive(into buffer: UnsafeMutableRawBufferPointer) -> Int?
    func send(_ bytes: UnsafeRawBufferPointer) -> Int?
}

/// Makes the calls of such a connection block.
package final class PolledTunnel: TunnelStream {
    /// The calls under the lock never block, so a reader and a writer can take turns.
    private let connection: Locked<any PolledConnection>
    private let descriptor: Int32

    package init(_ connection: any PolledConnection) {
        descriptor = connection.descriptor
        self.connection = Locked(connection)
    }

    package func read(into buffer: UnsafeMutableRawBufferPointer, deadline: Int?) -> ReadOutcome {
        while true {
            if let count = connection.withLock({ $0.receive(into: buffer) }) {
                return count > 0 ? .bytes(count) : .ended
            }
            guard Socket.wait(on: descriptor, for: Int16(POLLIN), until: deadline) else { return .timedOut }
        }
    }

    package func write(_ bytes: UnsafeRawBufferPointer) -> Bool {
        var done = 0
        while done < bytes.count {
            guard let count = connection.withLock({ $0.send(UnsafeRawBufferPointer(rebasing: bytes[done...])) }) else {
                _ = Socket.wait(on: descriptor, for: Int16(POLLOUT), until: nil)
                continue
            }
            guard count > 0 else { return false }
            done += count
        }
        return true
    }

    package func endWriting() {
        shutdown(descriptor, Int32(SHUT_WR))
    }

    package func hangUp() {
        Socket.hangUp(descriptor)
    }
}
