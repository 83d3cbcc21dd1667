import CassetteCore

/// Finds the command that was asked for, runs it, and turns errors into a message and an exit status.
enum Program {
    static let version: String = "0.2.0"
    /// The commands, under the headings that `--help` gives them.
    static let groups: KeyValuePairs<String, [Command]> = [
        "Record, replay and refresh": [.record, .replay, .refresh, .check],
        "Review changes": [.diff, .show, .lint, .merge],
        "Convert files": [.import, .export],
        "Set up": [.gitSetup, .ca, .completions],
    ]
    static let commands: [Command] = groups.flatMap(\.value)

    static func run(_ words: [String]) -> ExitStatus {
        do {
            let status = try dispatch(words)
            if let error = Console.outputError { throw error }
            return status
        } catch {
            Console.note("error: \(error)")
            return ExitStatus(error)
        }
    }

    private static func dispatch(_ words: [String]) throws -> ExitStatus {
        switch words.first {
        case nil:
            Console.write(Bytes(Help.overview + "\n"), to: STDERR_FILENO)
            return .badInput
        case "--version"?, "-V"?:
            Console.print("cassette \(version)")
        case "--help"?, "-h"?, "help"?:
            Console.print(words.count > 1 ? Help.text(for: try command(named: words[1])) : Help.overview)
        case let name?:
            let arguments = try Arguments(Array(words.dropFirst()), for: command(named: name))
            guard arguments.has(.help) else { return try arguments.command.run(arguments) }
            Console.print(Help.text(for: arguments.command))
        }
        return .success
    }

    private static func command(named name: String) throws -> Command {
        if let command = commands.first(where: { $0.name == name }) { return command }
        let hint = name.closest(among: commands.map(\.name) + ["--help", "--version"]).map { "Did you mean '\($0)'? " }
        throw CassetteError(.badInput, "there is no command '\(name.printable)'. \(hint ?? "")See 'cassette --help'.")
    }
}
