import CassetteCore

extension Option {
    fileprivate static let driver: Option = Option(
        name: "--driver", help: "Take the arguments that git gives a diff driver. git-setup sets this up.")
}

extension Command {
    static let diff: Command = Command(
        name: "diff", summary: "Show what changed in cassettes, breaking changes first",
        usage: ["[REVISION | RANGE] [OPTION…] [-- PATH…]", "OLD NEW [OPTION…]"],
        details: [
            "With no argument it compares the working tree, new files too, with HEAD. RANGE is A..B, or A...B for what B has changed since it left A. OLD and NEW are two files or two revisions. With no PATH it looks at every cassette in the repository.",
            "Interactions are paired by meaning, so order and formatting do not count. They are compared under the old side's rules, and changes to rules are listed.",
        ],
        options: [
            .format, .failOn.saying("Exit with 1 on a change of this severity or worse. Default: never."), .driver,
        ],
        examples: [
            "What did recording again change?": "cassette diff",
            "Write a pull request comment, and fail on a breaking change":
                "cassette diff origin/main...HEAD --format markdown --fail-on breaking",
            "Compare two files on one page": "cassette diff old.json new.json --format html > diff.html",
        ],
        run: runDiff)
}

private func runDiff(_ arguments: Arguments) throws -> ExitStatus {
    let secrets = try arguments.secrets()
    guard !arguments.has(.driver) else { return try runDriver(arguments, secrets: secrets) }
    let operands = arguments.operands
    guard operands.count <= 2 else {
        throw arguments.usageError("give two files, or a revision or range with paths after --")
    }

    let report: Report
    if arguments.rest == nil, namesTwoFiles(operands) {
        let file = CassetteDiff.file(old: try .load(operands[0]), new: try .load(operands[1]), secrets: secrets)
        report = Report(diffOf: [file], sides: (operands[0], operands[1]))
    } else {
        let repository = try Repository(need: "To compare two files, name them: cassette diff OLD NEW.")
        let range = try RevisionRange(operands, in: repository)
        let scopes = try (range.paths + (arguments.rest ?? [])).map(repository.path(fromTop:))
        let files = try RepositoryDiff(range, in: repository, scopes: scopes, secrets: secrets).files()
        report = Report(diffOf: files, sides: range.names)
    }

    if report.files.isEmpty, arguments.value(.format) ?? "text" == "text" {
        Console.note("no changes")
    } else {
        report.print(as: arguments.value(.format))
    }
    let isFailing = arguments.failOn(default: nil).flatMap { least in report.severity.map { $0 >= least } } ?? false
    return report.files.contains { $0.error != nil } ? .badInput : isFailing ? .findings : .success
}

/// A file may also stand second after a revision, as in `cassette diff main a.json`.
private func namesTwoFiles(_ operands: [String]) -> Bool {
    let isFile = operands.map { Paths.exists($0) && !Paths.isFolder($0) }
    guard isFile == [false, true] else { return isFile.count == 2 && isFile[0] }
    return (try? GitProcess(["rev-parse", "--end-of-options", operands[0], "--"]).finish().succeeded) != true
}

/// Git stops at a driver that fails, so a file that does not load is only reported.
private func runDriver(_ arguments: Arguments, secrets: NamedSecrets) throws -> ExitStatus {
    // The path; then the copy, id and mode of each side; then, after a rename, the new path and perhaps a message.
    let words = arguments.operands + (arguments.rest ?? [])
    guard [1, 7, 8, 9].contains(words.count) else {
        throw arguments.usageError("--driver takes the 1, or 7 to 9, arguments of git")
    }
    func side(_ copy: String, path: String) throws -> CassetteFile? {
        guard copy != "/dev/null" else { return nil }
        let cassette = try CassetteReader.read(copy: try Disk.read(copy), path: path)
        return CassetteFile(path: path, cassette: cassette, text: nil, inheritedRules: try RuleFile.inherited(by: path))
    }
    var file = Report.File(path: words[words.count > 7 ? 7 : 0], warning: "not merged yet")
    do {
        if words.count > 1 {
            let old = try side(words[1], path: words[0])
            let new = try side(words[4], path: file.path)
            file = CassetteDiff.file(old: old, new: new, secrets: secrets)
            if file.oldPath != nil { file.status = .renamed }
        }
    } catch {
        let copies = [words[1], words[4]]
        guard try copies.contains(where: { CassetteReader.startsAsCassette(try Disk.read($0)) }) else {
            try printLines(of: copies, named: (words[0], file.path))
            return .success
        }
        file.error = "\(error). 'git diff --no-ext-diff' shows the lines"
        file.warning = nil
    }
    let report = Report(diffOf: [file], sides: ("old", "new"))
    let isPaged = Console.environment["GIT_PAGER_IN_USE"] != nil && Console.environment["NO_COLOR", default: ""].isEmpty
    let text = report.files.first.map(TextReport(report, usesColor: Console.usesColor || isPaged).text(of:))
    Console.print(text ?? "\(file.path.printable): only order, formatting or what does not count has changed")
    return .success
}

/// Git's own diff, for other JSON that lies among the cassettes, such as a body in a side file.
private func printLines(of copies: [String], named names: (old: String, new: String)) throws {
    let patch = try GitProcess(["diff", "--no-index", "--no-ext-diff", "--no-color", "--"] + copies).finish().output
    Console.print("--- a/\(names.old.printable)\n+++ b/\(names.new.printable)")
    if let start = patch.find("\n@@ ") { Console.write(patch.slice(from: start + 1)) }
}

extension Report {
    fileprivate init(diffOf files: [File], sides: (old: String, new: String)) {
        self.init(command: "diff", sides: sides, verdicts: [.changed, .added, .removed], files: files)
    }
}
