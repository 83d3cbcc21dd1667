import CassetteCore

/// The ways that `cassette show` prints one interaction.
extension Interaction {
    package func printCurlCommand() {
        let command = request.curlCommand
        Console.print(command)
        let names = Set(Placeholder.all(in: Bytes(command)).map { "\(Placeholder.prefix)\($0.name)" })
        if !names.isEmpty { Console.note("put your own value in place of \(names.sorted().joined(separator: ", "))") }
    }

    /// A pipe or a file gets the exact bytes. A terminal gets only text, with control characters spelled out.
    package func printBody(of side: FieldPath.Side) {
        let bytes = (side == .request ? request.body : response?.body)?.bytes ?? ""
        guard isatty(STDOUT_FILENO) == 1 else { return Console.write(bytes) }
        guard bytes.isText else {
            return Console.note("the body is \(counted(bytes.count, "byte")) and not text: redirect it to a file")
        }
        Self.print(bytes.lines)
    }

    package func printWhole() {
        let remarks = (isPinned ? ["pinned"] : []) + (note.map { [$0] } ?? [])
        Self.print(remarks.map { Bytes("# " + $0) } + lines)
    }

    private static func print(_ lines: [Bytes]) { Console.print(lines.map(\.string.printable).joined(separator: "\n")) }
}
