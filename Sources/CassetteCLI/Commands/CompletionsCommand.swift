import CassetteCore

extension Command {
    static let completions: Command = Command(
        name: "completions", summary: "Print the completion script for a shell", usage: ["bash|zsh|fish"],
        examples: [
            "Complete commands and options in this bash session": "source <(cassette completions bash)",
            "Install them for fish": "cassette completions fish > ~/.config/fish/completions/cassette.fish",
        ]
    ) { arguments in
        switch arguments.operands {
        case ["bash"]: Console.print(Completions.bash)
        case ["zsh"]: Console.print(Completions.zsh)
        case ["fish"]: Console.print(Completions.fish)
        default: throw arguments.usageError("name one shell: bash, zsh or fish")
        }
        return .success
    }
}

private enum Completions {
    private static var commands: [Command] { Program.commands }

    static var bash: String {
        let choices = commands.flatMap { command in
            command.options.filter { !$0.choices.isEmpty && !$0.isValueOptional }
                .map { "        \"\(command.name) \($0.name)\") words='\($0.choices.joined(separator: " "))' ;;" }
        }
        let options = commands.map { command in
            "            \(command.name)) words='\(command.options.map(\.name).joined(separator: " "))' ;;"
        }
        return """
            _cassette() {
                local word=${COMP_WORDS[COMP_CWORD]} words=
                case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}" in
                    *" ${COMP_WORDS[0]}") words='\(commands.map(\.name).joined(separator: " ")) --help --version' ;;
            \(choices.joined(separator: "\n"))
                esac
                if [ -z "$words" ] && [[ $word == -* ]]; then
                    case "${COMP_WORDS[1]}" in
            \(options.joined(separator: "\n"))
                    esac
                fi
                # shellcheck disable=SC2207
                COMPREPLY=($(compgen -W "$words" -- "$word"))
            }
            complete -o default -F _cassette cassette
            """
    }

    static var zsh: String {
        let cases = commands.map { command in
            let specs = command.options.map { option in
                let help = option.help.filter { !"[]:".contains($0) }
                let action = option.choices.isEmpty ? "_files" : "(\(option.choices.joined(separator: " ")))"
                let sign = option.isValueOptional ? "=-" : option.value == nil ? "" : "="
                let value = option.isValueOptional ? "::value:\(action)" : option.value == nil ? "" : ":value:\(action)"
                return "*\(option.name)\(sign)[\(help)]\(value)".shellQuoted
            }
            return "        \(command.name)) _arguments \(specs.joined(separator: " ")) '*:file:_files' ;;"
        }
        return """
            #compdef cassette
            _cassette() {
                if (( CURRENT == 2 )); then
                    local -a names=(\(commands.map { "\($0.name):\($0.summary)".shellQuoted }.joined(separator: " ")))
                    _describe command names
                    return
                fi
                shift words
                (( CURRENT-- ))
                case $words[1] in
            \(cases.joined(separator: "\n"))
                esac
            }
            if [ "$funcstack[1]" = _cassette ]; then _cassette "$@"; else compdef _cassette cassette; fi
            """
    }

    static var fish: String {
        commands.flatMap { command in
            ["complete -c cassette -f -n __fish_use_subcommand -a \(command.name) -d \(command.summary.shellQuoted)"]
                + command.options.map { option in
                    let choices = " -x -a '\(option.choices.joined(separator: " "))'"
                    let value =
                        option.value == nil || option.isValueOptional ? "" : option.choices.isEmpty ? " -r" : choices
                    return "complete -c cassette -n '__fish_seen_subcommand_from \(command.name)' "
                        + "-l \(option.name.dropFirst(2))\(value) -d \(option.help.shellQuoted)"
                }
        }.joined(separator: "\n")
    }
}
