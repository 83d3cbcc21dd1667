import CassetteCore
import CassetteEngine

/// All that a session is made from: the test's arguments and the environment.
package struct Settings: Sendable {
    package enum Source: Sendable {
        case stubsOnly
        /// There is no cassette, and requests that no stub answers go to the network.
        case liveNetwork
        /// A cassette that tests may share.
        case named(String)
        /// The cassette of one test. `test` tells it from any other test that would get the same name.
        case own(String, test: String)

        package var isStubsOnly: Bool {
            if case .stubsOnly = self { true } else { false }
        }

        var isLiveNetwork: Bool {
            if case .liveNetwork = self { true } else { false }
        }
    }

    package var source: Source
    package var folder: URL?
    package var rules: [ReplayRule]
    package var secrets: [ReplaySecret]
    package var resend: [String]
    package var isStrict: Bool
    package var isTimed: Bool
    /// Whether the test has `record: true`.
    package var recordsFromCode: Bool
    /// The test's `cacert` argument.
    package var caFile: URL?
    /// The test's source file, from which `cassettes/` is found.
    package var sourceFile: String
    package var environment: [String: String]
    /// The folder that holds the own cassettes of the test's suite.
    package var suite: String?
    /// Whether the test has asked for `.stubs` too, whose rules and spying need to see every request.
    package var hasStubsTrait: Bool = false
    /// Whether the session adds up with the stubs or the cassette around it. Otherwise it starts afresh.
    var addsUp: Bool = true
    /// Whether the session lasts for the closure of `withStubs`, beside which other tasks of the test may run.
    var isForClosure: Bool = false
    /// Whether the session belongs to no test, and so also answers the tests that have none.
    var isProcessWide: Bool = false

    package init(
        _ source: Source, folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
        resend: [String] = [], isStrict: Bool = false, isTimed: Bool = false, recordsFromCode: Bool = false,
        caFile: URL? = nil, sourceFile: String,
        environment: [String: String] = Settings.variables
    ) {
        self.source = source
        self.folder = folder
        self.rules = rules
        self.secrets = secrets
        self.resend = resend
        self.isStrict = isStrict
        self.isTimed = isTimed
        self.recordsFromCode = recordsFromCode
        self.caFile = caFile
        self.sourceFile = sourceFile
        self.environment = environment
    }

    /// The environment is read again for each session, so that a test can set variables.
    package static var variables: [String: String] { ProcessInfo.processInfo.environment }

    static var replayOnly: [String: String] {
        variables.filter { !["CASSETTE_RECORD", "CASSETTE_REFRESH", "CASSETTE_LEARN"].contains($0.key) }
    }

    package func engineOptions() throws -> RunOptions {
        var options = RunOptions()
        options.mode = try mode()
        options.keepsValues = environment["CASSETTE_RECORD"]?.trimmed.lowercased() == "keep-values"
        options.advice = .test
        options.expectations = try expectations()
        options.upstream = try upstream(for: options.mode)
        options.isTimed = isTimed
        // The log lasts for one test, and one that forgot requests would make the test's counts wrong.
        options.requestLogLimit = .max
        options.usageLogPath = environment[UsageLog.variable]
        if case .own = source { options.dropsUnrequested = true }
        if source.isLiveNetwork {
            try options.rules.add(.passThrough, "*")
        } else if !source.isStubsOnly {
            options.findSuitePaths = { CassetteLocator(settings: self).suitePaths }
        }
        options.explains = try Explanation.areRequested(in: environment)
        options.observer = { [isProcessWide] message in
            // A preview or a demo may never end its session, which is when a test's misses are reported.
            let isUnreportedMiss = message.kind == .miss && isProcessWide
            if message.kind == .explanation || isUnreportedMiss { Console.note(message.line) }
        }
        for rule in rules { try options.rules.add(rule.kind, rule.text) }
        options.secrets = NamedSecrets(environment: environment)
        for secret in secrets {
            try options.secrets.add(name: secret.name, value: secret.value, hosts: secret.hosts)
        }
        let allowed = (environment["CASSETTE_RESEND"] ?? "").split(separator: ",").map { String($0).trimmed }
        options.resend = try (resend + allowed.filter { !$0.isEmpty }).map(RequestPattern.init(parsing:))
        return options
    }

    /// A replay needs no CA, so it runs on a machine that lacks the file.
    private func upstream(for mode: Mode) throws -> URLSessionUpstream {
        guard !source.isStubsOnly, !source.isLiveNetwork, let path = caFile?.path ?? environment[PrivateCA.variable],
            !path.isEmpty
        else { return URLSessionUpstream() }
        if mode != .replay, mode != .learn { _ = try PrivateCA(path: path) }
        return URLSessionUpstream(caPath: path)
    }

    func mode() throws -> Mode {
        let record = try mode(of: "CASSETTE_RECORD", ["1": .record, "missing": .recordMissing, "keep-values": .record])
        let refresh = try mode(of: "CASSETTE_REFRESH", ["1": .refresh, "check": .check])
        guard record == nil || refresh == nil else {
            throw CassetteError(.badInput, "CASSETTE_RECORD and CASSETTE_REFRESH are both set. Unset one of them")
        }
        let learn = try mode(of: "CASSETTE_LEARN", ["1": .learn])
        guard learn == nil || record ?? refresh == nil else {
            throw CassetteError(.badInput, "CASSETTE_LEARN works offline. Unset CASSETTE_RECORD and CASSETTE_REFRESH")
        }
        if source.isStubsOnly || source.isLiveNetwork { return .replay }
        if recordsFromCode, record == nil {
            try RecordingFromCode.checkIsMeant(
                in: sourceFile, environment: environment, hasOtherMode: refresh ?? learn != nil)
            return .record
        }
        return record ?? refresh ?? learn ?? .replay
    }

    private func mode(of variable: String, _ modes: [String: Mode]) throws -> Mode? {
        guard let value = environment[variable]?.trimmed.lowercased(), !["", "0"].contains(value) else { return nil }
        guard let mode = modes[value] else {
            let choices = modes.keys.sorted().joined(separator: " or ")
            throw CassetteError(.badInput, "\(variable) is \(choices), not '\(value.printable.shortened(to: 40))'")
        }
        return mode
    }
}
