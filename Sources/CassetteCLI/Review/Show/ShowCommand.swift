import CassetteCore

extension Option {
    fileprivate static let interaction: Option = Option(
        name: "--interaction", short: "-n", value: "N",
        help: "Print the interaction that has this number in the table. A cassette with only one needs no number.")
    fileprivate static let body: Option = Option(
        name: "--body", value: "SIDE", choices: ["response", "request"], isValueOptional: true,
        help: "Print only its body, byte for byte. Default: the response's.")
    fileprivate static let curl: Option = Option(
        name: "--curl", help: "Print the curl command that repeats its request.")
}

extension Command {
    static let show: Command = Command(
        name: "show", summary: "List cassettes, or print one interaction",
        usage: ["[PATH…]", "FILE -n N [--body[=SIDE] | --curl]"],
        details: [
            "PATH is a cassette or a folder of them, 'cassettes' by default. A secret that a file holds is shown redacted."
        ],
        options: [.interaction, .body, .curl],
        examples: [
            "List every cassette": "cassette show",
            "Query the body of the second interaction": "cassette show cassettes/coins.json -n 2 --body | jq .Data.BTC",
            "Get the command that asks again": "cassette show cassettes/coins.json -n 2 --curl",
        ],
        run: runShow)
}

private func runShow(_ arguments: Arguments) throws -> ExitStatus {
    let paths = try CassetteFile.find(in: arguments.paths)
    let secrets = try arguments.secrets()
    func interactions(in path: String) throws -> [Interaction] {
        let file = try CassetteFile.load(path)
        return Redactor(rules: file.rules, named: secrets).learnAndRedact(file.cassette.interactions)
    }
    if [.interaction, .body, .curl].contains(where: arguments.has) {
        guard !arguments.has(.body) || !arguments.has(.curl) else {
            throw arguments.usageError("give --body or --curl, not both")
        }
        guard paths.count == 1 else { throw arguments.usageError("name one cassette to print an interaction from") }
        print(try chosen(from: interactions(in: paths[0]), in: paths[0], arguments), arguments)
        return .success
    }

    if paths.isEmpty { Console.note("there is no cassette in \(arguments.paths.joined(separator: ", ").printable)") }
    var status = ExitStatus.success
    for (place, path) in paths.enumerated() {
        do {
            Console.print((place == 0 ? "" : "\n") + InteractionTable.text(of: try interactions(in: path), in: path))
        } catch {
            Console.note("error: " + "\(error)".printable)
            status = .badInput
        }
    }
    return status
}

private func chosen(from all: [Interaction], in path: String, _ arguments: Arguments) throws -> Interaction {
    guard !all.isEmpty,
        let number = try arguments.integer(.interaction, in: 1...all.count) ?? (all.count == 1 ? 1 : nil)
    else {
        throw arguments.usageError(
            "\(path.printable) has \(counted(all.count, "interaction"))\(all.isEmpty ? "" : ": choose one with -n")")
    }
    return all[number - 1]
}

private func print(_ interaction: Interaction, _ arguments: Arguments) {
    func printLines(_ lines: [Bytes]) { Console.print(lines.map(\.string.printable).joined(separator: "\n")) }
    if arguments.has(.curl) {
        let command = interaction.request.curlCommand
        Console.print(command)
        let names = Set(Placeholder.all(in: Bytes(command)).map { "\(Placeholder.prefix)\($0.name)" })
        if !names.isEmpty { Console.note("put your own value in place of \(names.sorted().joined(separator: ", "))") }
    } else if let side = arguments.value(.body) {
        let bytes = (side == "request" ? interaction.request.body : interaction.response?.body)?.bytes ?? ""
        guard isatty(STDOUT_FILENO) == 1 else { return Console.write(bytes) }
        guard bytes.isText else {
            return Console.note("the body is \(counted(bytes.count, "byte")) and not text: redirect it to a file")
        }
        printLines(bytes.lines)
    } else {
        let remarks = (interaction.isPinned ? ["pinned"] : []) + (interaction.note.map { [$0] } ?? [])
        printLines(remarks.map { Bytes("# " + $0) } + interaction.lines)
    }
}
