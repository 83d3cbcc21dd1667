import CassetteCore

/// The words after a command's name, sorted into options and operands.
struct Arguments {
    let command: Command
    private(set) var operands: [String] = []
    /// The words after `--`, or nil if there is no `--`.
    private(set) var rest: [String]?
    private var given: [String: [String]] = [:]

    init(_ words: [String], for command: Command) throws {
        self.command = command
        var waiting = words[...]
        while let word = waiting.popFirst() {
            if word == "--" {
                rest = Array(waiting)
                return
            } else if word.hasPrefix("-"), word != "-" {
                try take(word, from: &waiting)
            } else {
                operands.append(word)
            }
        }
    }

    func has(_ option: Option) -> Bool {
        given[option.name] != nil
    }

    /// Returns the option's value, or the last one if it was given several times. An optional value that was left out
    /// is empty.
    func value(_ option: Option) -> String? {
        given[option.name]?.last
    }

    func values(_ option: Option) -> [String] {
        given[option.name] ?? []
    }

    /// An error about how the command was called.
    func usageError(_ message: String) -> CassetteError {
        CassetteError(
            .badInput, "\(message)\(message.hasSuffix("?") ? "" : ".") See 'cassette \(command.name) --help'.")
    }

    private mutating func take(_ word: String, from waiting: inout ArraySlice<String>) throws {
        let isLong = word.hasPrefix("--")
        let name = isLong ? word.cut(at: .equals)?.before ?? word : String(word.prefix(2))
        let attached = isLong ? word.cut(at: .equals)?.after : word.count > 2 ? String(word.dropFirst(2)) : nil
        let options = command.options
        // `-check` is a mistyped `--check`, not `-c` with a value.
        guard
            let option = options.first(where: {
                $0.name == name || $0.short == name && ($0.value != nil || attached == nil)
            })
        else {
            let typed = isLong ? name : word
            let hint = ("--" + typed.drop { $0 == "-" }).closest(among: options.map(\.name)).map {
                ". Did you mean \($0)?"
            }
            throw usageError("'\(command.name)' has no option \(typed.shortened(to: 40).printable)\(hint ?? "")")
        }
        guard let placeholder = option.value else {
            guard attached == nil else { throw usageError("\(option.name) takes no value") }
            return given[option.name, default: []].append("")
        }
        if option.isValueOptional, attached == nil { return given[option.name, default: []].append("") }
        guard let value = attached ?? (waiting.first?.hasPrefix("--") == true ? nil : waiting.popFirst()) else {
            throw usageError("\(option.name) needs a value: \(placeholder)")
        }
        guard !option.choices.isEmpty else { return given[option.name, default: []].append(value) }
        guard let choice = option.choices.first(where: value.equalsIgnoringCase) else {
            throw usageError("\(option.name) takes \(option.choices.joined(separator: ", ")), not '\(value.printable)'")
        }
        given[option.name, default: []].append(choice)
    }
}
