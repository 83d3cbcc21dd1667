import CassetteCore
import CassetteInterchange
import CassetteNetwork

extension Option {
    fileprivate static let only: Option = Option(
        name: "--only", value: "PATTERN", help: "Keep only these hosts or requests, such as 'api.example.com/v1/*'.")
    fileprivate static let except: Option = Option(
        name: "--except", value: "PATTERN", help: "Leave out these hosts or requests.")
    fileprivate static let url: Option = Option(
        name: "--url", value: "URL",
        help: "The request that a curl response or a bare fixture answers. For a folder, the base of each file's URL.")
    fileprivate static let status: Option = Option(
        name: "--status", value: "CODE", help: "The status of a bare fixture. Default: 200.")
}

extension Command {
    static let `import`: Command = Command(
        name: "import", summary: "Turn HAR, DVR, VCR and fixture files into cassettes",
        usage: ["INPUT FILE [OPTION…]", "INPUT FILE --url URL [OPTION…]", "FOLDER FOLDER [OPTION…]"],
        details: [
            "It tells HAR, DVR, the VCRs of Ruby, R, Python and Go, and OkReplay apart by their content, and unpacks zip and gzip. With --url, INPUT is the output of 'curl -is', or any file that is a response's body.",
            "Bodies are decoded and secrets redacted as in recording, and rule flags are saved into the cassette. Each entry that is skipped is named, with the reason. If a file is damaged, nothing is written.",
        ],
        commonOptions: [.only, .except, .url, .force, .secret],
        otherOptions: [
            "With --url": [.status] + Option.direct,
            "Rules": Option.rules,
            "Limits": [.maxBody],
        ],
        examples: [
            "The API calls of a browser capture": "cassette import page.har cassettes/page.json --only api.example.com",
            "A folder of VCR cassettes": "cassette import spec/cassettes cassettes",
            "A JSON fixture": "cassette import user.json cassettes/user.json --url https://api.example.com/users/1",
        ],
        run: runImport)
}

private func runImport(_ arguments: Arguments) throws -> ExitStatus {
    let (input, output) = try arguments.inputAndOutput()
    var options = Import.Options(try arguments.runOptions(), decode: BodyDecoder.decode(whole:codings:limit:))
    options.only = try arguments.patterns(.only)
    options.except = try arguments.patterns(.except)
    options.status = try arguments.integer(.status, in: 200...999)
    if let url = try arguments.url(.url) {
        let (method, headers, body) = try arguments.requestParts()
        options.request = HTTPRequest(method: method, url: url, headers: headers, body: body)
    } else if let stray = (Option.direct + [.status]).first(where: arguments.has) {
        throw arguments.usageError("\(stray.short ?? stray.name) goes with --url")
    }
    do {
        try ImportRun(arguments: arguments, options: options).run(from: input, to: output)
    } catch let other as Import.NotARecording {
        throw other.cause
    }
    return .success
}
