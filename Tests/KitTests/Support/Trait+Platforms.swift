import CassetteTesting

extension Trait where Self == ConditionTrait {
    /// For a test whose requests are told apart by the task that started them.
    static var needsTaskOfRequest: Self {
        #if canImport(FoundationNetworking)
            .enabled(if: getenv("CASSETTE_TEST_LOADER_THREAD") == nil)
        #else
            .disabled("Apple's URLSession does not show which task started a request")
        #endif
    }

    static var startsTheCommand: Self {
        #if os(Linux) || os(macOS)
            .enabled(if: true)
        #else
            .disabled("a test cannot start a program on this platform")
        #endif
    }

    static var watchesDecoder: Self {
        #if canImport(FoundationNetworking)
            .enabled(if: true)
        #else
            .disabled("JSONDecoder is not watched on Apple platforms")
        #endif
    }
}
