import CassetteCore
import CassetteDrift
import CassetteEngine

extension Option {
    fileprivate static let check: Option = Option(name: "--check", help: "Only report. Write nothing.")
    fileprivate static let learn: Option = Option(
        name: "--learn",
        help: "Send safe requests twice, a second apart, and save the fields that differ as ignore rules.")
    fileprivate static let otherOrigin: Option = target.saying(
        "Send to this URL in place of the most used recorded origin. The cassette keeps its URLs.")
    fileprivate static let jobs: Option = Option(
        name: "--jobs", short: "-j", value: "N",
        help:
            "How many cassettes to refresh at once. Default: 4. No host gets more than \(PerHostLimitedUpstream.limit) requests at a time, besides open watches."
    )
}

extension Command {
    static let refresh: Command = Command(
        name: "refresh", summary: "Check cassettes against the live API, and update what has changed",
        usage: ["[PATH…] [OPTION…]"],
        details: [
            "PATH is a cassette or a folder of them, 'cassettes' by default. Only GET, HEAD, OPTIONS, QUERY and GraphQL queries are sent, unless --resend allows more.",
            "A change is 'values' (same shape), 'additive' (something new) or 'breaking' (something gone or of another type). If the cassette knows the app's models, they decide what is breaking. An outage or a refused credential never replaces a recording, and makes the exit status 3. So does a cassette of which nothing was checked, unless --skip names its requests.",
        ],
        commonOptions: [.check, .keepValues, .secret, .resend, .format, .failOn, .learn, .at],
        otherOptions: [
            "Rules": [.ignore, .watch, .redact, .keep, .maps, .optional, .proto, .skip].map(Option.rule),
            "Reaching the API": [.otherOrigin, .jobs, .acceptErrors] + Option.upstream,
        ],
        notes: [
            "REDACTED_<NAME> is filled from CASSETTE_SECRET_<NAME>. It goes only to loopback, the --target, a host bound with --secret, or the host that issued it.",
            "With --keep-values, a list or map whose shape changed takes the live elements, and those that it already had keep their recorded values.",
        ],
        examples: [
            "Has the API drifted from any cassette?": "cassette refresh --check",
            "Update one cassette that logs in first":
                "CASSETTE_SECRET_PASSWORD=… cassette refresh cassettes/me.json --resend 'POST /login' --secret PASSWORD@api.example.com",
            "Nightly: take new fields, leave the values, and report for a pull request":
                "cassette refresh --keep-values --format markdown",
        ],
        run: runRefresh)
}

private func runRefresh(_ arguments: Arguments) throws -> ExitStatus {
    var options = try arguments.runOptions()
    let upstream = try arguments.upstream()
    options.upstream = PerHostLimitedUpstream(upstream)
    options.watchUpstream = upstream
    let droppedSideFiles = DroppedSideFiles()
    options.droppedSideFiles = droppedSideFiles
    defer { droppedSideFiles.remove() }
    let jobs = try arguments.integer(.jobs, in: 1...64) ?? 4
    guard arguments.has(.check) || !arguments.has(.at) else {
        throw arguments.usageError("--at needs --check, since the cassettes of a commit cannot be rewritten")
    }
    let cassettes = try arguments.cassettes()
    let paths = cassettes.paths
    guard !paths.isEmpty else {
        throw CassetteError(
            .couldNotRun, "there is no cassette in \(arguments.paths.joined(separator: ", ")), so nothing was verified")
    }

    let run = RefreshRun(
        options: options, learns: arguments.has(.learn), writes: !arguments.has(.check), load: cassettes.load)
    var report = Report(refreshing: try run.results(for: paths, jobs: jobs))
    report.failOn = arguments.failOn(default: .breaking)
    if report.interactionCount == 0 { Console.note("nothing was verified") }
    for file in report.uncheckedFiles { Console.note("\(file.path.printable): nothing was verified") }
    Console.print(arguments.format.render(report))
    return ExitStatus(refresh: report, failOn: report.failOn)
}
