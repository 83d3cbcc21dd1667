import CassetteCore

/// Says whether a request outside any cassette may reach the network.
///
/// A test process is sealed unless `CASSETTE_NETWORK` is `allow`. Any process is sealed if it is `deny`, and a refused
/// request then also fails the run.
enum NetworkPolicy {
    private struct State {
        var isTestProcess: Bool = false
        var deniedRequests: [String] = []
        var printedRefusals: Set<String> = []
    }

    static let isDenied: Bool = value == "deny"

    private static let value: String = variable("CASSETTE_NETWORK")?.trimmed.lowercased() ?? ""
    /// Xcode sets at least one of these for a test process.
    private static let xcodeVariables: [String] = [
        "XCTestConfigurationFilePath", "XCTestSessionIdentifier", "XCTestBundlePath",
    ]
    private static let state: Locked<State> = Locked(State())

    /// Whether CassetteTesting or CassetteXCTest is linked.
    static var isTestProcess: Bool { state.withLock { $0.isTestProcess } }

    static var isSealed: Bool { isDenied || (value != "allow" && isTestProcess) }

    /// Checks the variable, and arranges for a denied request to fail the run.
    static func start() throws {
        guard ["", "allow", "deny"].contains(value) else {
            throw CassetteError(
                .badInput, "CASSETTE_NETWORK is allow or deny, not '\(value.printable.shortened(to: 40))'")
        }
        if isDenied { atexit { NetworkPolicy.endRunIfFailed() } }
    }

    static func markAsTestProcess() {
        state.withLock { $0.isTestProcess = true }
    }

    /// Reports a request that was refused because it came outside any cassette. A retry prints nothing more.
    static func noteRefusal(of title: String, message: String) {
        let isNew = state.withLock { state in
            if isDenied { state.deniedRequests.append(title) }
            return state.printedRefusals.insert(message).inserted
        }
        if isNew { Console.note(message) }
        // Xcode takes its verdict from the tests' results, and not from the status of a process that has finished them.
        guard isDenied, xcodeVariables.contains(where: { variable($0) != nil }) else { return }
        if SessionRegistry.hasHadSession || TestFrameworks.running != nil { return endRunIfFailed() }
        // What a host app sends at its launch is refused, but is no test's fault.
        state.withLock { $0.deniedRequests = [] }
    }

    private static func endRunIfFailed() {
        let titles = state.withLock { $0.deniedRequests }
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
