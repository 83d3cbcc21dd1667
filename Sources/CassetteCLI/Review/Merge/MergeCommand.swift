import CassetteCore

extension Option {
    fileprivate static let path: Option = Option(
        name: "--path", value: "FILE",
        help: "The cassette that the three files are git's copies of. Its place decides the rules.")
}

extension Command {
    static let merge: Command = Command(
        name: "merge", summary: "Merge two versions of a cassette, interaction by interaction",
        usage: ["BASE OURS THEIRS [--path FILE]"],
        details: [
            "It writes the result to OURS, as a git merge driver does; git-setup installs it as one. Where both sides changed one interaction in different ways, both versions stand whole between conflict markers, and the exit status is 1."
        ],
        options: [.path],
        examples: [
            "Merge by hand": "cassette merge base.json ours.json theirs.json",
            "Let git call it": "cassette git-setup && git merge feature",
        ],
        run: runMerge)
}

private func runMerge(_ arguments: Arguments) throws -> ExitStatus {
    let files = arguments.operands + (arguments.rest ?? [])
    guard files.count == 3 else { throw arguments.usageError("name three files: BASE, OURS and THEIRS") }
    let path = arguments.value(.path) ?? files[1]
    let labels = arguments.has(.path) ? ["base", "ours", "theirs"].map { "\(path) (\($0))" } : files
    let texts = try files.map { try Disk.read($0) }
    let sides: [Cassette]
    let rules: Rules
    do {
        // Git gives an empty base for a file that both sides added.
        sides = try texts.indices.map {
            $0 == 0 && texts[0].isEmpty ? Cassette() : try CassetteReader.read(copy: texts[$0], path: labels[$0])
        }
        rules = try RuleFile.inherited(by: path) + sides[0].rules
    } catch  where arguments.has(.path) {
        // After a driver fails, git leaves only our side in the file, where theirs is easily lost.
        Console.note("\(error); merging by lines".printable)
        let words = ["merge-file", "-L", "ours", "-L", "base", "-L", "theirs", "--", files[1], files[0], files[2]]
        return try GitProcess(words).finish().succeeded ? .success : .findings
    }

    let merge = CassetteMerge(base: sides[0], ours: sides[1], theirs: sides[2], rules: rules)
    try Disk.write(try MergedText.text(of: merge, like: sides[1]), to: files[1])
    guard merge.hasConflict else { return .success }
    let redactor = Redactor(rules: rules + merge.rules, named: try arguments.secrets())
    for interaction in sides.flatMap(\.interactions) { redactor.learn(interaction) }
    redactor.number()
    for case .conflict(let ours, let theirs, let reason) in merge.parts {
        let title = (ours ?? theirs).map { redactor.redact($0.request).title } ?? ""
        Console.note("\(path.printable): conflict in \(title): \(reason)")
    }
    if merge.theirRepeat != nil {
        Console.note("\(path.printable): conflict in the rule repeat: both sides changed it")
    }
    return .findings
}
