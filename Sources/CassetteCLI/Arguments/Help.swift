import CassetteCore

/// The text of `--help`.
enum Help {
    private static let width: Int = 100

    static var overview: String {
        let terms = Program.commands.map(\.name)
        let groups = Program.groups.map { heading, commands in
            heading + ":\n" + table(commands.map { ($0.name, $0.summary) }, alignedWith: terms)
        }
        return """
            cassette records HTTP traffic into JSON files, replays them with no network, and checks them
            against the live API.

            Usage: cassette COMMAND [OPTION…]

            \(groups.joined(separator: "\n\n"))

            Examples:
              cassette record cassettes/coins.json https://api.example.com/coins
              cassette replay cassettes/coins.json -- ./my-client
              cassette refresh --check

            The exit status is 0 for success, 1 for a miss, drift or a lint finding, 2 for bad usage or an
            unreadable file, and 3 if something could not be recorded or verified.

            'cassette COMMAND --help' tells more, and 'cassette --version' gives the version.
            """
    }

    static func text(for command: Command) -> String {
        let usage = command.usage.map { "cassette \(command.name) \($0)".trimmed }.joined(separator: "\n       ")
        let examples = command.examples.map { "  # \($0.key)\n  \($0.value)" }.joined(separator: "\n\n")
        let terms = command.options.map { row(for: $0).term }
        func section(_ heading: String, _ options: [Option]) -> String {
            heading + ":\n" + table(options.map(row), alignedWith: terms)
        }

        var parts = [command.summary + ".", "Usage: " + usage]
        parts += command.details.map { wrapped($0, indent: 0) }
        parts.append(section("Options", command.commonOptions + [.help]))
        parts.append("Examples:\n" + examples)
        parts += command.otherOptions.map { section($0.key, $0.value) }
        parts += command.notes.map { wrapped($0, indent: 0) }
        return parts.joined(separator: "\n\n")
    }

    private static func row(for option: Option) -> (term: String, text: String) {
        let value = option.value.map { option.isValueOptional ? "[=\($0)]" : " " + $0 } ?? ""
        let choices = option.choices.count < 2 ? "" : " One of \(option.choices.joined(separator: ", "))."
        return ((option.short.map { $0 + ", " } ?? "") + option.name + value, option.help + choices)
    }

    /// - Parameter terms: The terms of all the tables on the page, so that their second columns line up.
    private static func table(_ rows: [(term: String, text: String)], alignedWith terms: [String]) -> String {
        let column = (terms.map(\.count).filter { $0 <= 24 }.max() ?? 0) + 4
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
