import CassetteCore

/// `CASSETTE_NETWORK`, which says whether a request outside any cassette may reach the network.
enum NetworkPolicy {
    static let isDenied: Bool = value == "deny"
    static let denial: String =
        "no cassette is in use here, and CASSETTE_NETWORK is deny. "
        + "Call useCassette() first, or give the test the .cassette trait"

    private static let value: String = variable("CASSETTE_NETWORK")?.trimmed.lowercased() ?? ""
    private static let deniedRequests: Locked<[String]> = Locked([])

    /// Checks the variable, and arranges for a denied request to fail the run.
    static func start() throws {
        guard ["", "allow", "deny"].contains(value) else {
            throw CassetteError(
                .badInput, "CASSETTE_NETWORK is allow or deny, not '\(value.printable.shortened(to: 40))'")
        }
        if isDenied { atexit { NetworkPolicy.endRunIfFailed() } }
    }

    /// Notes a request that was refused because it came outside any cassette.
    static func noteRefusal(of title: String) {
        guard isDenied else { return }
        deniedRequests.withLock { $0.append(title) }
        // Xcode takes its verdict from the tests' results, and not from the status of a process that has finished them.
        if variable("XCTestConfigurationFilePath") != nil { endRunIfFailed() }
    }

    private static func endRunIfFailed() {
        let titles = deniedRequests.withLock { $0 }
        guard titles.isEmpty else {
            endRun(
                because: "CASSETTE_NETWORK is deny and \(counted(titles.count, "request")) came outside any cassette:"
                    + listed(titles.distinct(by: \.self)))
        }
        // If no test had a cassette, nothing has yet proved that a request would have been seen.
        do {
            try Interception.require()
        } catch {
            endRun(because: "CASSETTE_NETWORK=deny was not enforced: \(error)")
        }
    }

    private static func endRun(because reason: String) -> Never {
        fflush(nil)
        Console.note("error: the run fails, because \(reason)")
        _exit(EXIT_FAILURE)
    }

    private static func variable(_ name: String) -> String? {
        getenv(name).map { String(cString: $0) }
    }
}
