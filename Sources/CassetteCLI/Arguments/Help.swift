import CassetteCore

/// The text of `--help`.
enum Help {
    private static let width: Int = 100

    static var overview: String {
        """
        cassette records HTTP traffic into JSON files, replays them with no network, and checks them
        against the live API.

        Usage: cassette COMMAND [OPTION…]

        Commands:
        \(table(Program.commands.map { ($0.name, $0.summary) }))

        Examples:
          cassette record cassettes/coins.json https://api.example.com/coins
          cassette replay cassettes/coins.json -- ./my-client
          cassette refresh --check

        Exit status: 0 fine; 1 a miss, drift or a lint finding; 2 bad usage or an unreadable file;
        3 could not record or verify.

        'cassette COMMAND --help' tells more, and 'cassette --version' gives the version.
        """
    }

    static func text(for command: Command) -> String {
        let usage = command.usage.map { "cassette \(command.name) \($0)".trimmed }.joined(separator: "\n       ")
        let options = (command.options + [.help]).map { option in
            let value = option.value.map { option.isValueOptional ? "[=\($0)]" : " " + $0 } ?? ""
            let choices = option.choices.count < 2 ? "" : " One of \(option.choices.joined(separator: ", "))."
            return ((option.short.map { $0 + ", " } ?? "") + option.name + value, option.help + choices)
        }
        let examples = command.examples.map { "  # \($0.key)\n  \($0.value)" }.joined(separator: "\n\n")
        let parts = [command.summary + ".", "Usage: " + usage] + command.details.map { wrapped($0, indent: 0) }
        return (parts + ["Options:\n" + table(options), "Examples:\n" + examples]).joined(separator: "\n\n")
    }

    private static func table(_ rows: [(term: String, text: String)]) -> String {
        let column = (rows.map(\.term.count).filter { $0 <= 24 }.max() ?? 0) + 4
        return rows.map { term, text in
            let gap = column - 2 - term.count
            let lead = gap >= 2 ? String(repeating: " ", count: gap) : "\n" + String(repeating: " ", count: column)
            return "  " + term + lead + wrapped(text, indent: column)
        }.joined(separator: "\n")
    }

    private static func wrapped(_ text: String, indent: Int) -> String {
        var lines: [String] = []
        for word in text.split(separator: " ") {
            if let last = lines.last, indent + last.count + word.count < width {
                lines[lines.count - 1] += " " + word
            } else {
                lines.append(String(word))
            }
        }
        return lines.joined(separator: "\n" + String(repeating: " ", count: indent))
    }
}
