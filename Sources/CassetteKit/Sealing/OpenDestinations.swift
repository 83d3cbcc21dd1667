import CassetteCore
import CassetteServer

/// What a sealed process may reach outside any cassette.
enum OpenDestinations {
    /// The rules of the project's `.cassette.json`. No cassette shows where that is, so it is looked for as it would be
    /// for a test in the working folder.
    private static let projectRules: Rules = {
        let sourceFile = Paths.join(FileManager.default.currentDirectoryPath, "Test.swift")
        let locator = CassetteLocator(settings: Settings(.stubsOnly, sourceFile: sourceFile))
        var rules = Rules()
        for folder in locator.writableFolders + CassetteLocator.bundleFolders {
            do {
                rules = try rules + RuleFile.inherited(by: Paths.join(folder, "test.json"))
            } catch {
                Console.note("warning: \(error)")
            }
        }
        return rules
    }()

    /// The `cassette` command that has started this process, if there is one.
    static let wrappingCommand: HTTPURL? = Settings.variables["CASSETTE_URL"].flatMap { HTTPURL($0) }

    static func contains(_ request: HTTPRequest) -> Bool {
        isRemoteControl(request.url) || request.url.origin == wrappingCommand?.origin || isPassedThrough(request)
            || isOwnPort(host: request.url.host, port: request.url.port)
    }

    /// A `block` rule wins over a `passThrough` rule, as it does inside a cassette.
    private static func isPassedThrough(_ request: HTTPRequest) -> Bool {
        projectRules.has(.passThrough, for: request) && !projectRules.has(.block, for: request)
    }

    static func isPassedThrough(host: String, port: Int) -> Bool {
        projectRules.covers(.passThrough, host: host, port: port)
    }

    /// Whether this process itself listens there, as it does when a test boots its own server.
    static func isOwnPort(host: String, port: Int) -> Bool {
        let listeners = Listener.addressesOfProcess(onPort: port)
        guard !listeners.isEmpty else { return false }
        if host == "localhost" || host.hasSuffix(".localhost") {
            return listeners.contains { HTTPURL.isLoopback(host: $0.localHost) }
        }
        guard let address = SocketAddress(numericHost: host, port: port) else { return false }
        return listeners.contains(where: address.reaches)
    }

    /// Remote control speaks plain HTTP, and its paths are `/_cassette/CALL` and `/_cassette/CALL/ID`.
    private static func isRemoteControl(_ url: HTTPURL) -> Bool {
        let segments = url.path.string.split(separator: "/")
        guard !url.isSecure, segments.first == "_cassette", (2...3).contains(segments.count) else { return false }
        return segments[1].allSatisfy(\.isLetter) && segments.dropFirst(2).allSatisfy { Int($0) != nil }
    }
}
