import CassetteCore
import CassetteDrift

/// A test's statement that a model is what the app reads from some responses.
package struct Expectation: Sendable {
    package var model: Model
    /// The predicate as it was written, for messages.
    package let predicate: String
    package let matches: @Sendable (HTTPRequest) -> Bool

    package init(_ model: Model, predicate: String, matches: @escaping @Sendable (HTTPRequest) -> Bool) {
        self.model = model
        self.predicate = predicate
        self.matches = matches
    }
}

/// What one run knows of the app's models: those that the test has named, and those that the app was seen to decode.
/// They are checked when the run ends.
package final class Expectations: Sendable {
    /// It is nil unless the decoder is watched.
    package let log: DecodingLog?
    /// The name of the test, if its cassette is not named after it.
    package let test: String?
    private let added: Locked<[Expectation]> = Locked([])

    package init(watchesDecoder: Bool = false, test: String? = nil) {
        log = watchesDecoder ? DecodingLog() : nil
        self.test = test
    }

    package var all: [Expectation] { added.withLock { $0 } }

    package var isEmpty: Bool { all.isEmpty && log?.hasDecodings != true }

    package func add(_ expectation: Expectation) {
        added.withLock { $0.append(expectation) }
    }

    package func removeAll() {
        added.withLock { $0 = [] }
        log?.removeAll()
    }
}
