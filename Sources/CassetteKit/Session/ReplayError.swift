import CassetteCore

/// What a session throws: a cassette that does not load, a bad argument, or the failures of a finished session.
///
///     do {
///         try replay.end()
///     } catch let error as ReplayError {
///         for failure in error.failures { print(failure) }
///     }
public struct ReplayError: LocalizedError, CustomStringConvertible, Equatable, Sendable {
    /// What went wrong. If several things did, it is the kind of the first failure, which often causes the others.
    ///
    ///     #expect(error.kind == .miss)
    public let kind: Kind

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

    package init(_ kind: Kind, _ message: String) {
        self.kind = kind
        failures = [message]
    }

    /// Joins errors into one, without repeated messages. It returns nil if there are none.
    init?(joining errors: [ReplayError]) {
        guard let first = errors.first else { return nil }
        kind = first.kind
        failures = errors.flatMap(\.failures).distinct(by: \.self)
    }

    /// Runs `work`, and turns an error of the modules below into this public type.
    /// - Parameter kind: What bad input means for this work.
    package static func wrapping<Value>(badInputAs kind: Kind = .invalidUse, _ work: () throws -> Value) throws -> Value
    {
        do {
            return try work()
        } catch let error as ReplayError {
            throw error
        } catch let error as CassetteError where error.kind == .couldNotRun {
            throw ReplayError(.couldNotRun, error.description)
        } catch {
            throw ReplayError(kind, "\(error)")
        }
    }
}
