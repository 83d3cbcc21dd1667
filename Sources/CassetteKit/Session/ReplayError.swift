import CassetteCore

/// What a session throws: a cassette that does not load, a bad argument, or the failures of a finished session.
///
///     do {
///         try replay.end()
///     } catch let error as ReplayError {
///         for failure in error.failures { print(failure) }
///     }
public struct ReplayError: LocalizedError, CustomStringConvertible, Equatable, Sendable {
    /// One message for each thing that went wrong, with secrets redacted.
    ///
    ///     #expect(error.failures.count == 1)
    public let failures: [String]

    /// All the messages, with an empty line between them.
    ///
    ///     print("The demo cannot start: \(error)")
    public var description: String { failures.joined(separator: "\n\n") }

    /// The same text as `description`.
    ///
    ///     label.text = error.localizedDescription
    public var errorDescription: String? { description }

    package init(_ message: String) {
        failures = [message]
    }

    /// Returns nil if there are no failures.
    init?(failures: [String]) {
        guard !failures.isEmpty else { return nil }
        self.failures = failures
    }

    /// Runs `work`, and turns an error of the modules below into this public type.
    static func wrapping<Value>(_ work: () throws -> Value) throws -> Value {
        do {
            return try work()
        } catch let error as CassetteError {
            throw ReplayError(error.description)
        }
    }
}
