/// Why a request got no whole response. It may come before the head, or after a part of the body.
package enum RequestFailure: Error, Sendable {
    /// The live API failed. The message names the host but not the URL, which may be secret.
    case live(TransportError, String)
    /// A recording, a stub or a rule says that the request fails. A stub in a test may name the app's exact error.
    case simulated(TransportError, exactly: (any Error)? = nil)
    /// The tool itself declined to go on, as it does for a body past the limit. This is reported but never recorded.
    case refused(String, isPastLimit: Bool = false)
    case miss(Miss)

    package static func silence(of host: String, milliseconds: Int) -> RequestFailure {
        let limit = milliseconds % 1000 == 0 ? "\(milliseconds / 1000) s" : "\(milliseconds) ms"
        return .live(.timeout, "\(host) was silent for the limit of \(limit); to wait longer, raise --timeout")
    }

    package var transportError: TransportError? {
        switch self {
        case .live(let error, _), .simulated(let error, _): error
        case .refused, .miss: nil
        }
    }

    /// The cause and any next step, such as `--cacert`.
    package var message: String {
        switch self {
        case .live(_, let message), .refused(let message, _): message
        case .simulated(let error, _): error.rawValue
        case .miss(let miss): miss.description
        }
    }
}

/// A request that no recording answers. Its text is redacted and safe to print.
package struct Miss: Sendable, CustomStringConvertible {
    /// The method and URL.
    package let title: String
    /// The explanation. It names the cassette, the nearest recording, the fields that differ and the next step.
    package let description: String

    /// It is equal for a request and its retries, even if each has a new time or id.
    package var retryKey: String { GeneratedPart.masking(Bytes(description)).string }

    package init(title: String, description: String) {
        self.title = title
        self.description = description
    }
}
