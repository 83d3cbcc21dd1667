import CassetteCore
import CassetteDrift

/// What `git diff` runs for a cassette. Git stops at a driver that fails, so a file that does not load is only reported.
package enum DiffDriver {
    /// Prints the changes of one file.
    /// - Parameter words: Git's arguments. They are the path, and then the copy, id and mode of each side. After a
    ///   rename, the new path and perhaps a message follow. For a file that is not merged yet there is only the path.
    package static func print(_ words: [String], secrets: NamedSecrets) throws {
        let paths = (old: words[0], new: words.count > 7 ? words[7] : words[0])
        var file = Report.File(path: paths.new)
        if words.count == 1 {
            file.warning = "not merged yet"
        } else {
            let copies = (old: words[1], new: words[4])
            do {
                file = CassetteDiff.file(
                    old: try load(copies.old, as: paths.old), new: try load(copies.new, as: paths.new), secrets: secrets
                )
                if file.oldPath != nil { file.status = .renamed }
            } catch {
                guard
                    try [copies.old, copies.new].contains(where: { CassetteReader.startsAsCassette(try Disk.read($0)) })
                else {
                    return try printLines(of: [copies.old, copies.new], named: paths)
                }
                file.error = CassetteError(.badInput, "\(error). 'git diff --no-ext-diff' shows the lines")
            }
        }
        let isPaged =
            Console.environment["GIT_PAGER_IN_USE"] != nil && Console.environment["NO_COLOR", default: ""].isEmpty
        let text = TextReport(Report(diffOf: [file], sides: ("old", "new")), usesColor: Console.usesColor || isPaged)
            .fileTexts.first
        Console.print(text ?? "\(file.path.printable): only order, formatting or what does not count has changed")
    }

    private static func load(_ copy: String, as path: String) throws -> CassetteFile? {
        guard copy != "/dev/null" else { return nil }
        let cassette = try CassetteReader.read(copy: try Disk.read(copy), path: path)
        return CassetteFile(path: path, cassette: cassette, text: nil, inheritedRules: try RuleFile.inherited(by: path))
    }

    /// Prints git's own diff, for JSON that lies among the cassettes but is not one, such as a body in a side file.
    private static func printLines(of copies: [String], named names: (old: String, new: String)) throws {
        let patch = try GitProcess(["diff", "--no-index", "--no-ext-diff", "--no-color", "--"] + copies).finish().output
        Console.print("--- a/\(names.old.printable)\n+++ b/\(names.new.printable)")
        if let start = patch.find("\n@@ ") { Console.write(patch.slice(from: start + 1)) }
    }
}
