extension ReplayError {
    /// What went wrong, for a program to switch on. Later versions may add kinds, so a `switch` needs a `default`.
    ///
    ///     switch ReplayError.Kind(of: error) {
    ///     case .miss?, .missingCassette?: print("Record it again")
    ///     default: throw error
    ///     }
    public struct Kind: Hashable, Sendable, CustomStringConvertible {
        /// The key under which the `URLError` of a request holds the name of its kind.
        static let userInfoKey: String = "CassetteErrorKind"
        /// A client library may wrap an error several times, but a chain that is longer than this is a loop.
        private static let longestChain: Int = 8

        /// The name of the kind, such as `miss`.
        public let description: String

        /// No recording and no stub answers a request.
        public static let miss: Kind = Kind("miss")
        /// The cassette does not exist.
        public static let missingCassette: Kind = Kind("missingCassette")
        /// The cassette, or a file that belongs to it, does not load.
        public static let unreadableCassette: Kind = Kind("unreadableCassette")
        /// An argument, a variable, a predicate or a stub is not valid, or a call is not allowed here.
        public static let invalidUse: Kind = Kind("invalidUse")
        /// The caller has no session, or it cannot be told which of several is the caller's.
        public static let noSession: Kind = Kind("noSession")
        /// A request was kept off the network, because it came outside any cassette or no cassette can hold it.
        public static let refused: Kind = Kind("refused")
        /// No request or recording matches what the test has asked for or waited for.
        public static let notFound: Kind = Kind("notFound")
        /// An interaction was never played under `strict: true`.
        public static let unplayed: Kind = Kind("unplayed")
        /// A refresh has found breaking drift.
        public static let drift: Kind = Kind("drift")
        /// A model does not fit the recordings, or the cassette has not saved the model that a test needs.
        public static let modelMismatch: Kind = Kind("modelMismatch")
        /// Recording, verifying, saving or intercepting was not possible.
        public static let couldNotRun: Kind = Kind("couldNotRun")
        /// The test has `record: true`, with which it never passes.
        public static let recordsFromCode: Kind = Kind("recordsFromCode")
        /// A request has failed because its recording, a stub or a `block` rule says so.
        public static let simulatedFailure: Kind = Kind("simulatedFailure")
        /// A request has failed on its way to the live API.
        public static let liveFailure: Kind = Kind("liveFailure")

        private init(_ name: String) {
            description = name
        }

        /// The kind of a `ReplayError`, or of the `URLError` that cassette has given a request of the app.
        ///
        /// It looks through `NSUnderlyingErrorKey`. It fails for an error that is not cassette's, such as one that the
        /// test gave to a stub.
        public init?(of error: any Error) {
            let chain = sequence(first: error) { outer in Self.userInfo(of: outer)[NSUnderlyingErrorKey] as? any Error }
            for link in chain.prefix(Self.longestChain) {
                if let own = link as? ReplayError {
                    self = own.kind
                    return
                }
                if let name = Self.userInfo(of: link)[Self.userInfoKey] as? String {
                    self.init(name)
                    return
                }
            }
            return nil
        }

        private static func userInfo(of error: any Error) -> [String: Any] {
            if let urlError = error as? URLError { return urlError.userInfo }
            return (error as NSError).userInfo
        }
    }
}
