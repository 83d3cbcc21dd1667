import CassetteCore
import CassetteEngine
import CassetteLive

extension Option {
    fileprivate static let missing: Option = Option(
        name: "--missing", help: "Replay what the cassette has, and record only the rest.")
}

extension Command {
    static let record: Command = Command(
        name: "record", summary: "Record real traffic into a cassette",
        usage: ["FILE [OPTION…] [-- COMMAND…]", "FILE URL… [-X METHOD] [-H HEADER] [-d DATA] [OPTION…]"],
        details: [
            "With a COMMAND, it records what that program sends. With URLs, it sends the requests itself. With neither, it prints the URL of its port, which is both a proxy and a base URL for --target, and runs until it is interrupted.",
            "Secrets are redacted, and rule flags are saved in the cassette. If the run fails, the cassette stays as it was, and what was captured is in FILE.partial. A COMMAND that sends no request here fails the run.",
        ],
        commonOptions: [.target, .port, .missing, .keepValues, .secret, .explain],
        otherOptions: [
            "With URLs": Option.direct,
            "Rules": Option.rules,
            "Listening": Option.listening,
            "Reaching the API": [.acceptErrors] + Option.upstream,
        ],
        notes: [
            "Recording drops the interactions that were not asked for again, unless they are pinned. With URLs, it never drops. It then follows redirects, and sends your headers only to the origin that you named. For a stream that never ends, press Ctrl-C when you have enough.",
            CommandEnvironment.help,
        ],
        examples: [
            "One request": "cassette record cassettes/coins.json https://api.example.com/coins",
            "Everything that a program sends, HTTPS too": "cassette record cassettes/sync.json -- python3 sync.py",
            "An app that is pointed at http://127.0.0.1:8080":
                "cassette record cassettes/app.json --target https://api.example.com --port 8080",
        ],
        run: runRecord)
}

private func runRecord(_ arguments: Arguments) throws -> ExitStatus {
    guard let path = arguments.operands.first, !path.isEmpty else {
        throw arguments.usageError("'record' needs the FILE to record into")
    }
    guard HTTPURL(path) == nil else { throw arguments.usageError("the cassette comes first: cassette record FILE URL") }
    let requests = try DirectRecording.requests(from: arguments)
    let reporter = RunReporter()
    var options = try arguments.runOptions()
    options.mode = arguments.has(.missing) ? .recordMissing : .record
    options.observer = { reporter.tell($0) }
    options.savesRules = true
    options.keepsPartialFile = true
    options.dropsUnrequested = requests.isEmpty

    guard requests.isEmpty else {
        options.upstream = try arguments.upstream()
        let signals = Signals(forCommand: false)
        let engine = try Engine(paths: [path], options: options)
        let outcome = try DirectRecording(engine: engine).send(requests, signals: signals)
        var report = engine.finish(succeeded: outcome != .stoppedBeforeAnswer)
        if outcome != .complete { report.add(problem: .stoppedBySignal) }
        return reporter.close([report])
    }
    return try ServingRun(arguments: arguments, reporter: reporter).serve([path], options: options, switchingWithin: [])
}
