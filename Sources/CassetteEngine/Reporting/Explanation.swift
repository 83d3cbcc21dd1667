import CassetteCore

/// Why a value was hidden, excused, bound or moved. It names the value's field, and never holds the value.
package struct Explanation: Sendable {
    package enum Reason: Hashable, Sendable {
        /// The value is a secret. It was first found in another field, if one is given.
        case hidden(SecretReason, firstFoundIn: FieldPath?)
        /// The recording has a placeholder there.
        case hiddenInRecording
        /// The value might have been taken for a secret, and was left.
        case notHidden(SecretExcuse)
        /// The request has matched, although it lacks this header or has another value in this field.
        case excused(HeaderExcuse)
        /// The client may send any value here, and is then held to it.
        case bound(isSecret: Bool)
        /// The client may send the time at this distance from the present.
        case clock(ClockDistance)
        /// The time has been moved forward by the age of the recording.
        case moved
    }

    /// Explanations that agree in this are given only once.
    package struct Key: Hashable, Sendable {
        let field: FieldPath
        let reason: Reason
    }

    package static let variable: String = "CASSETTE_EXPLAIN"

    /// Only its route is printed, once it is redacted. So it may be a live request.
    let request: HTTPRequest
    let field: FieldPath
    let reason: Reason
    /// The name of the placeholder that stands for the value, if it is hidden.
    let placeholder: String?

    init(_ field: FieldPath, of request: HTTPRequest, reason: Reason, placeholder: String? = nil) {
        self.request = request
        self.field = field.anyElement
        self.reason = reason
        self.placeholder = placeholder
    }

    package var key: Key { Key(field: field.folded, reason: reason) }

    /// Whether the variable asks for explanations.
    package static func areRequested(in environment: [String: String]) throws -> Bool {
        let value = environment[variable, default: ""].trimmed
        if value == "1" { return true }
        if value.isEmpty || value == "0" { return false }
        throw CassetteError(.badInput, "\(variable) is 1 or 0, not '\(value.printable.shortened(to: 40))'")
    }
}
