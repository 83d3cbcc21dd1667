import CassetteCore
import CassetteReview

extension Command {
    static let gitSetup: Command = Command(
        name: "git-setup", summary: "Make git diff and git merge understand cassettes", usage: ["[FOLDER…]"],
        details: [
            "It sets the diff and merge drivers in this repository's configuration, and gives them, in .gitattributes, the cassettes of each FOLDER. The default is those that it already names, or else every folder named 'cassettes'.",
            "Commit .gitattributes. Git does not share configuration, so run this once in each clone.",
        ],
        notes: [
            "For lines, or for a patch to apply, use 'git diff --no-ext-diff'. 'git show' and 'git log -p' print lines unless they are given --ext-diff. The driver reads .cassette.json from the working tree, so review a branch with 'cassette diff'."
        ],
        examples: [
            "Set up this clone": "cassette git-setup",
            "With cassettes in another folder": "cassette git-setup Tests/Recordings",
        ]
    ) { arguments in
        let changes = try setUpGit(for: arguments.words)
        Console.print(
            changes.isEmpty ? "already set up: nothing changed" : changes.map(\.printable).joined(separator: "\n"))
        return .success
    }
}
