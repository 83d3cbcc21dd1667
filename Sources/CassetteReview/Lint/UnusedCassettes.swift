import CassetteCore

/// Deletes the cassettes that a whole run has not used, with their side files. It deletes only what git can bring back.
package struct UnusedCassettes {
    /// One line for each file that was deleted or kept.
    package private(set) var lines: [String] = []
    private var deletedCount: Int = 0
    private var keptCount: Int = 0

    package var summary: String { "deleted \(counted(deletedCount, "unused file")), kept \(grouped(keptCount))" }

    /// - Throws: If the logs show that their run was not whole. Nothing is deleted then.
    package init(deletingIn scope: LintScope, by usage: Usage) throws {
        if let objection = usage.objection {
            throw CassetteError(
                .badInput, "nothing was deleted, because \(objection). Remove the log, and run the whole suite again")
        }
        var sideFiles: [String] = []
        for path in scope.cassettes.sorted() where !usage.needs(path) {
            guard let file = try? CassetteFile.load(path) else {
                keep(path, because: "it does not load as a cassette")
                continue
            }
            guard !usage.isOlder(than: path) else {
                keep(path, because: "it is newer than the usage log")
                continue
            }
            guard try delete(path, because: "no run used it") else { continue }
            let names = file.cassette.interactions.flatMap(\.bodies).compactMap { $0?.sideFile }
            sideFiles += names.map { SideFiles.place(of: $0, beside: path) }
        }
        // The side files come last, because several of the deleted cassettes may share one.
        try delete(sideFiles: sideFiles.distinct(by: \.self))
    }

    private mutating func delete(sideFiles: [String]) throws {
        var usersByFolder: [String: SideFileUsers] = [:]
        for path in sideFiles {
            let sideFolder = Paths.folder(of: path)
            guard sideFolder.hasSuffix(SideFiles.folderSuffix) else {
                keep(path, because: "it is outside a side folder, so something else may use it")
                continue
            }
            let folder = Paths.folder(of: sideFolder)
            let users = usersByFolder[folder] ?? SideFileUsers(of: folder)
            usersByFolder[folder] = users
            if users.mayName(Paths.join(Paths.name(of: sideFolder), Paths.name(of: path))) {
                keep(path, because: "another cassette names it, or may do so")
            } else if try delete(path, because: "only deleted cassettes named it") {
                rmdir(sideFolder)
            }
        }
    }

    /// - Returns: Whether the file was deleted.
    private mutating func delete(_ path: String, because reason: String) throws -> Bool {
        if let objection = try Self.objectionOfGit(to: path) {
            keep(path, because: objection)
            return false
        }
        guard unlink(path) == 0 else {
            keep(path, because: "it cannot be deleted: \(systemMessage())")
            return false
        }
        lines.append("\(path): deleted: \(reason)".printable)
        deletedCount += 1
        return true
    }

    private mutating func keep(_ path: String, because reason: String) {
        lines.append("\(path): kept: \(reason)".printable)
        keptCount += 1
    }

    /// The content is compared with the last commit, because `git status` does not show every change. It misses one
    /// in a file that is marked as assumed unchanged.
    private static func objectionOfGit(to path: String) throws -> String? {
        let git = ["-C", Paths.folder(of: path)]
        let name = "./" + Paths.name(of: path)
        let committed = try GitProcess(git + ["rev-parse", "--quiet", "--verify", "HEAD:" + name]).finish()
        guard committed.succeeded else { return "it is not committed to git" }
        let present = try GitProcess(git + ["hash-object", "--", name]).finish()
        return present.succeeded && present.output == committed.output ? nil : "it differs from its last commit"
    }
}
