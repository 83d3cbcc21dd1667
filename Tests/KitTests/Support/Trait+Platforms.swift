import CassetteTesting

/// Whether URLSession shows which task has started a request. Apple's does not, and CI has Linux do the same.
#if canImport(FoundationNetworking)
    let showsTaskOfRequest = getenv("CASSETTE_TEST_LOADER_THREAD") == nil
#else
    let showsTaskOfRequest = false
#endif

extension Trait where Self == ConditionTrait {
    /// For a test whose requests are told apart by the task that started them.
    static var needsTaskOfRequest: Self {
        .enabled(if: showsTaskOfRequest, "URLSession does not show which task started a request")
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
