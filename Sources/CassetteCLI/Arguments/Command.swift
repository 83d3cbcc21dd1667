import CassetteCore

/// One command. Parsing, `--help` and the shell completions are all made from this description.
struct Command: Sendable {
    let name: String
    /// A one-line description for the list of commands.
    let summary: String
    /// The forms of the command, without `cassette` and its name.
    let usage: [String]
    /// The paragraphs that open the help text. They say what most people need, and are wrapped when they are printed.
    var details: [String] = []
    /// The options that most people need, which help lists first.
    var commonOptions: [Option] = []
    /// The other options, under their headings.
    var otherOptions: KeyValuePairs<String, [Option]> = [:]
    /// The paragraphs that end the help text, for the corner cases.
    var notes: [String] = []
    /// What each example does, and the command line.
    let examples: KeyValuePairs<String, String>
    let run: @Sendable (Arguments) throws -> ExitStatus

    /// Every option that the command accepts.
    var options: [Option] { commonOptions + otherOptions.flatMap(\.value) + [.help] }
}

/// One flag. A command may reword the help of a shared one with `saying`.
struct Option: Sendable {
    /// The long name, including its dashes.
    let name: String
    var short: String?
    /// The word that stands for its value in the help text. It is nil for a flag that takes no value.
    var value: String?
    /// The only values allowed, if there is such a list.
    var choices: [String] = []
    /// Whether the value may be left out. If given, it must follow `=`.
    var isValueOptional: Bool = false
    var help: String

    func saying(_ help: String) -> Option {
        var copy = self
        copy.help = help
        return copy
    }
}
