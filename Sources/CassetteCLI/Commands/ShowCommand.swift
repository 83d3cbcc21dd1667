import CassetteCore
import CassetteReview

extension Option {
    fileprivate static let interaction: Option = Option(
        name: "--interaction", short: "-n", value: "N",
        help: "Print the interaction that has this number in the table. A cassette with only one needs no number.")
    fileprivate static let body: Option = Option(
        name: "--body", value: "SIDE", choices: ["response", "request"], isValueOptional: true,
        help:
            "Print only its body, byte for byte. On a terminal, control characters are spelled out. Default: the response's."
    )
    fileprivate static let curl: Option = Option(
        name: "--curl",
        help: "Print the curl command that repeats its request. Placeholders are left for you to fill in.")
}

extension Command {
    static let show: Command = Command(
        name: "show", summary: "List cassettes, or print one interaction",
        usage: ["[PATH…]", "FILE -n N [--body[=SIDE] | --curl]"],
        details: [
            "PATH is a cassette or a folder of them, 'cassettes' by default. A secret that a file holds is shown redacted."
        ],
        commonOptions: [.interaction, .body, .curl],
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
        return Redaction(of: file.cassette.interactions, rules: file.rules, named: secrets).interactions.map(
            file.rules.typed)
    }
    if [.interaction, .body, .curl].contains(where: arguments.has) {
        guard !arguments.has(.body) || !arguments.has(.curl) else {
            throw arguments.usageError("give --body or --curl, not both")
        }
        guard paths.count == 1 else { throw arguments.usageError("name one cassette to print an interaction from") }
        let interaction = try chosen(from: interactions(in: paths[0]), in: paths[0], arguments)
        if arguments.has(.curl) {
            interaction.printCurlCommand()
        } else if let side = arguments.value(.body) {
            interaction.printBody(of: side == "request" ? .request : .response)
        } else {
            interaction.printWhole()
        }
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
