import CassetteCore
import CassetteDrift
import CassetteEngine

extension Option {
    fileprivate static let timing: Option = Option(
        name: "--timing", help: "Answer at the recorded pace, streams too, and not at once.")
    fileprivate static let learn: Option = Option(
        name: "--learn",
        help: "Answer requests that differ only in generated values, such as a new UUID, and save the rules for them.")
    fileprivate static let strict: Option = Option(
        name: "--strict", help: "Also exit with 1 if an interaction was never played.")
    fileprivate static let isolate: Option = Option(
        name: "--isolate", help: "Do not run COMMAND unless it can be cut off from the network.")
    fileprivate static let noIsolate: Option = Option(
        name: "--no-isolate", help: "Let COMMAND reach the network past this server.")
    fileprivate static let refresh: Option = Option(
        name: "--refresh", value: "check", choices: ["check"], isValueOptional: true,
        help:
            "Give live answers, and update the cassette if all goes well. With =check, give the recordings and only verify them."
    )
}

extension Command {
    static let replay: Command = Command(
        name: "replay", summary: "Answer requests from cassettes, with no network",
        usage: ["[PATH…] [OPTION…] [-- COMMAND…]"],
        details: [
            "PATH is a cassette or a folder of them, 'cassettes' by default. With a COMMAND, it answers what that program sends. Otherwise it prints the URL of its port, which is both a proxy and a base URL, and runs until it is interrupted.",
            "A request that no recording answers is a miss. It gets 501 with 'Cassette-Miss: 1' and the explanation, and the exit status is 1. It is also 1 if there are recordings and COMMAND sends no request here.",
        ],
        commonOptions: [
            .port, .strict, .learn, .timing, .isolate, .noIsolate, .explain,
            .target.saying("The API that the base URL stands for. Default: the recorded origins."),
        ],
        otherOptions: [
            "Rules": Option.rules,
            "Listening": Option.listening,
            "Refreshing": [.refresh, .resend, .failOn, .secret, .acceptErrors],
            "Reaching the API": Option.upstream,
        ],
        notes: [
            "Remote control, under /_cassette/, switches cassettes, adds stubs and faults, and lists requests and misses.",
            "With --refresh, the client gets each live response as it arrives, and all of it is verified even if the client leaves early.",
            "Where Linux allows it, COMMAND is isolated: it reaches this server, the servers that it starts, and each HOST:PORT of --pass-through, such as a database. That takes root or unprivileged user namespaces. It guards against mistakes, not against hostile code, because Unix socket files stay reachable.",
            CommandEnvironment.help,
        ],
        examples: [
            "Run a program with no network": "cassette replay cassettes/sync.json -- python3 sync.py",
            "Serve a folder to a UI test": "cassette replay cassettes --port 8080",
            "Check what the program asks for against the live API":
                "cassette replay cassettes/sync.json --refresh=check -- python3 sync.py",
        ],
        run: runReplay)
}

private func runReplay(_ arguments: Arguments) throws -> ExitStatus {
    guard !arguments.has(.learn) || !arguments.has(.refresh) else {
        throw arguments.usageError("--learn works offline, so it does not go with --refresh")
    }
    let isolation: Isolation.Policy =
        switch try arguments.choice(on: .isolate, off: .noIsolate) {
        case true?: .required
        case false?: .off
        case nil: .wherePossible
        }
    let reporter = RunReporter(failOn: arguments.failOn(default: .breaking))
    var options = try arguments.runOptions()
    options.mode =
        arguments.value(.refresh).map { $0.isEmpty ? .refresh : .check } ?? (arguments.has(.learn) ? .learn : .replay)
    options.observer = { reporter.tell($0) }
    options.isTimed = arguments.has(.timing)
    options.reportsUnplayed = arguments.has(.strict)
    let places = arguments.operands.isEmpty ? ["cassettes"] : arguments.operands
    let paths = try CassetteFile.find(in: places)
    options.pathsFromFolders = Set(paths).subtracting(places)
    if paths.isEmpty { Console.note("warning: there is no cassette in \(places.joined(separator: ", "))") }
    return try ServingRun(arguments: arguments, reporter: reporter, isolation: isolation).serve(
        paths, options: options, switchingWithin: places.filter(Paths.isFolder))
}
