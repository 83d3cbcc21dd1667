import CassetteCore
import CassetteInterchange

extension Command {
    static let export: Command = Command(
        name: "export", summary: "Write a cassette as HAR, for browsers and proxies",
        usage: ["FILE OUTPUT.har [--force]"],
        details: [
            "It writes HAR 1.2, with secrets as redacted as they are in the cassette. Importing the result gives the same interactions. An OUTPUT of - is standard output."
        ],
        commonOptions: [.force],
        examples: ["For a browser's network panel": "cassette export cassettes/coins.json coins.har"],
        run: runExport)
}

private func runExport(_ arguments: Arguments) throws -> ExitStatus {
    let (input, output) = try arguments.inputAndOutput()
    let cassette = try CassetteFile.load(input).cassette
    let text = HARExport.text(of: cassette, toolVersion: Program.version)
    if case let count = cassette.interactions.count(where: \.isConversation), count > 0 {
        Console.note("warning: the messages of \(counted(count, "conversation")) are not exported")
    }
    guard output != "-" else {
        Console.write(text)
        return .success
    }
    guard Paths.resolved(output) ?? output != Paths.resolved(input) else {
        throw arguments.usageError("the export would replace the cassette itself")
    }
    try Disk.withFolderLock(of: output) {
        try arguments.checkReplaceable(output)
        try Disk.write(text, to: output)
    }
    Console.note("exported \(counted(cassette.interactions.count, "interaction")) to \(output.printable)")
    return .success
}
