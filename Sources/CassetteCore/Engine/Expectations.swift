/// A test's statement that a model is what the app reads from some responses.
package struct Expectation: Sendable {
    let model: Model
    /// The predicate as it was written, for messages.
    let predicate: String
    let matches: @Sendable (HTTPRequest) -> Bool

    package init(_ model: Model, predicate: String, matches: @escaping @Sendable (HTTPRequest) -> Bool) {
        self.model = model
        self.predicate = predicate
        self.matches = matches
    }
}

/// The expectations of one run. A test may add them at any time, and they are checked when it ends.
package final class Expectations: Sendable {
    private let added: Locked<[Expectation]> = Locked([])

    var all: [Expectation] { added.withLock { $0 } }

    var isEmpty: Bool { all.isEmpty }

    package func add(_ expectation: Expectation) {
        added.withLock { $0.append(expectation) }
    }

    func removeAll() {
        added.withLock { $0 = [] }
    }
}
