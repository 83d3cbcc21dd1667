import CassetteCore
import CassetteReview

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
        commonOptions: [.path],
        notes: ["If a file does not load, it exits with 2 and changes nothing. When git calls it, it merges by lines."],
        examples: [
            "Merge by hand": "cassette merge base.json ours.json theirs.json",
            "Let git call it": "cassette git-setup && git merge feature",
        ],
        run: runMerge)
}

private func runMerge(_ arguments: Arguments) throws -> ExitStatus {
    let files = arguments.words
    guard files.count == 3 else { throw arguments.usageError("name three files: BASE, OURS and THEIRS") }
    let isClean = try mergeFiles(
        base: files[0], ours: files[1], theirs: files[2], copiesOf: arguments.value(.path), secrets: arguments.secrets()
    )
    return isClean ? .success : .findings
}
