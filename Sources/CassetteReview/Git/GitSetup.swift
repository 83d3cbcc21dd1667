import CassetteCore

/// Sets our diff and merge drivers in the repository around the current folder, for the cassettes in these folders.
/// - Returns: A line for each change that was made.
package func setUpGit(for typedFolders: [String]) throws -> [String] {
    let program = programWord()
    let repository = try Repository(need: "Run git-setup in the repository that holds the cassettes.")
    let folders = try typedFolders.map { typed in
        let folder = try repository.path(fromTop: typed)
        guard folder.isEmpty || Paths.isFolder(folder) else {
            throw CassetteError(.badInput, "\(typed.printable) is not a folder")
        }
        return folder
    }
    // A git client may have another search path and not find us. Git would then keep only our side with no markers, so
    // the driver falls back on git's own merge.
    let name = Bytes(program).replacingAll("%", with: "%%").string
    let merge =
        "if command -v \(name) >/dev/null; then \(name) merge --path=%P %O %A %B; "
        + "else git merge-file -L ours -L base -L theirs %A %O %B; fi"
    let settings = [
        ("diff.cassette.command", "\(program) diff --driver --"), ("merge.cassette.name", "cassettes, by interaction"),
        ("merge.cassette.driver", merge),
    ]
    var changes: [String] = []
    for (key, value) in settings where try repository.answer("config", "--local", "--get", key) != value {
        try repository.run(["config", "--local", "--replace-all", key, value])
        changes.append("git config: set \(key) to \(value)")
    }
    return changes + (try addAttributes(for: folders).map { ".gitattributes: added \($0)" })
}

/// Returns the command by which git calls us. It is the bare name if that is on the search path, so that the setting
/// survives an update.
private func programWord() -> String {
    let folders = Console.environment["PATH", default: ""].split(separator: ":").filter { $0.hasPrefix("/") }
    guard !folders.contains(where: { access($0 + "/cassette", X_OK) == 0 }) else { return "cassette" }
    return (Paths.resolved(CommandLine.arguments[0]) ?? "cassette").shellQuoted
}

/// Returns the gitattributes(5) pattern for the cassettes below a folder. Wildcards are escaped, and the pattern is
/// quoted as in C if it needs to be.
private func pattern(for folder: String) -> String {
    let literal = folder.map { "\\*?[".contains($0) ? "\\\($0)" : "\($0)" }.joined()
    let pattern = (folder.isEmpty ? "" : "/" + literal) + "/**/[!.]*.json"
    guard pattern.utf8.contains(where: { $0.isSpace || $0 == .quote }) else { return pattern }
    return JSONOutput.string(pattern).rendered(.compact).string
}

/// - Returns: The lines that were not there yet.
private func addAttributes(for folders: [String]) throws -> [String] {
    let path = ".gitattributes"
    let text = try DiskSnapshot().text(of: path) ?? ""
    var present = Set(text.droppingByteOrderMark.lines.map(\.trimmed.string))
    let drivers = " diff=cassette merge=cassette"
    // In a fresh clone, the committed file already says where the cassettes are.
    let isSetUp = present.contains { !$0.hasPrefix("#") && $0.includes(drivers) }
    let patterns = folders.isEmpty && !isSetUp ? ["**/cassettes/**/[!.]*.json"] : folders.map(pattern(for:))
    let missing = patterns.map { $0 + drivers }.filter { present.insert($0).inserted }
    guard !missing.isEmpty else { return [] }
    let newline = text.find("\r\n") == nil ? "\n" : "\r\n"
    let lead = text.isEmpty || text.last == .lineFeed ? "" : newline
    try Disk.write(Bytes(joining: [text, Bytes(lead + missing.map { $0 + newline }.joined())]), to: path)
    return missing
}
