import CassetteCore

/// Tells whether the client still waits for its answer.
///
/// A client that closes only its writing half looks the same as one that has given up. The first kind does so right
/// after its last request, and is gone only once the connection breaks. Any other close is taken for giving up.
struct DisconnectDetector {
    private let socket: Socket
    /// A close before this time counts as a half-close. It is nil once that question is settled.
    private var graceEnd: Int?
    private var hasHalfClosed: Bool = false

    private static let graceMilliseconds: Int = 250

    init(_ socket: Socket, after request: RequestHead?) {
        self.socket = socket
        graceEnd = request?.keepsAlive == false ? uptimeMilliseconds() + Self.graceMilliseconds : nil
    }

    /// Whether the client goes, or the server stops, within that time. It returns as soon as one does.
    mutating func hangsUp(withinMilliseconds milliseconds: Int) -> Bool {
        let deadline = uptimeMilliseconds() + milliseconds
        if let end = graceEnd {
            hasHalfClosed = socket.endsInput(by: min(deadline, end))
            guard hasHalfClosed || deadline >= end else { return false }
            graceEnd = nil
        }
        return hasHalfClosed ? socket.breaks(by: deadline) : socket.endsInput(by: deadline)
    }
}
