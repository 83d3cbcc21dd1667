import CassetteCore
import CassetteDrift
import CassetteOpenAPI
import CassetteReview

extension Option {
    fileprivate static let openAPI: Option = Option(
        name: "--openapi", value: "FILE",
        help:
            "The spec: Swagger 2.0, OpenAPI 3.0 or 3.1, as JSON or YAML. Give it once for each API. Default: \"openapi\" in \(RuleFile.name)."
    )
    fileprivate static let since: Option = Option(
        name: "--since", value: "REF", help: "Report only what has changed in the spec since this git tag or commit.")
}

extension Command {
    static let check: Command = Command(
        name: "check", summary: "Find what an OpenAPI spec allows and the app's models cannot read",
        usage: ["[PATH…] --openapi FILE [OPTION…]"],
        details: [
            "PATH is a cassette or a folder of them, 'cassettes' by default. It uses no network, no secrets and no Swift build.",
            "What the spec allows and a saved model cannot read is breaking. A recording that does not fit the spec, a missing parameter or body field, and a deprecated or unknown operation are warnings. The exit status is 3 if no request is in the spec, or if a model reads a place whose schema cannot be read.",
        ],
        commonOptions: [
            .openAPI, .since, .at, .rule(.accept), .format,
            .failOn.saying(
                "Exit with 1 on a finding of this severity or worse. A warning counts as 'values'. Default: breaking."),
        ],
        examples: [
            "Can the app read all that the API may send?": "cassette check --openapi openapi.yaml",
            "Does this change to the spec break version 3.2?":
                "cassette check --openapi openapi.yaml --since origin/main --at v3.2",
        ],
        run: runCheck)
}

private func runCheck(_ arguments: Arguments) throws -> ExitStatus {
    let cassettes = try arguments.cassettes()
    var specPaths = arguments.values(.openAPI)
    if specPaths.isEmpty {
        let places =
            arguments.has(.at)
            ? arguments.paths.map { $0.hasSuffix(".json") ? $0 : Paths.join($0, RuleFile.name) } : cassettes.paths
        specPaths = try places.distinct(by: Paths.folder(of:)).flatMap(RuleFile.specPaths).distinct(by: \.self)
    }
    guard !specPaths.isEmpty else {
        throw arguments.usageError("name the spec with --openapi FILE, or under \"openapi\" in \(RuleFile.name)")
    }

    let older = try arguments.value(.since).map { name in
        let revision = try Revision(name, for: Option.since.name)
        return try Spec(paths: specPaths.filter(revision.has), source: revision.text)
    }
    var check = SpecCheck(try Spec(paths: specPaths) { try Disk.read($0) }, since: older)
    // A finding that has been accepted today is accepted for an old release too.
    let current =
        arguments.has(.at) ? try RuleFile.inherited(by: Paths.join(arguments.paths[0], RuleFile.name))[.accept] : []
    let rules = try arguments.rules() + Rules(current)
    let secrets = try arguments.secrets()
    var unread: [Report.File] = []
    for path in cassettes.paths {
        switch Result(catching: { try cassettes.load(path) }) {
        case .success(let file): try check.add(file, rules: rules, secrets: secrets)
        case .failure(let error): unread.append(Report.File(path: path, error: error))
        }
    }
    var report = check.report(specName: specPaths.joined(separator: ", "), unread: unread)
    report.failOn = arguments.failOn(default: .breaking)
    Console.print(arguments.format.render(report))
    if !check.hasCheckedAnything { Console.note("no recorded request is in the spec, so nothing was checked") }
    let isVerified = check.hasCheckedAnything && report.total(.unverified) == 0
    let isFailing = report.files.contains { $0.severity?.reaches(report.failOn) == true }
    let errors = unread.compactMap(\.error).map(ExitStatus.init)
    return .mostSevere(errors + [isFailing ? .findings : .success, isVerified ? .success : .couldNotRun])
}
