import CassetteCore

/// Keeps a `record: true` that was left in by mistake from reaching the live API, and from going unnoticed.
enum RecordingFromCode {
    /// The failure of every test that has recorded in this way.
    static let reminder: ReplayError = ReplayError(
        .recordsFromCode,
        "this test has record: true, so it has used the live API and cannot pass. Remove the argument, and run it again"
    )

    /// Most services set `CI`. The others are those of Azure Pipelines, Jenkins, TeamCity, AWS CodeBuild and Bamboo.
    private static let ciVariables: [String] = [
        "CI", "GITHUB_ACTIONS", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID", "bamboo_buildKey",
    ]

    /// Throws unless a person is likely to have just written the argument.
    /// - Parameter hasOtherMode: Whether a variable asks for a refresh, or for learning.
    static func checkIsMeant(in sourceFile: String, environment: [String: String], hasOtherMode: Bool) throws {
        guard let reason = objection(to: sourceFile, environment: environment, hasOtherMode: hasOtherMode) else {
            return
        }
        throw ReplayError(
            .recordsFromCode,
            "this test has record: true, but nothing was sent, because \(reason). "
                + "Remove the argument. To record all the same, run the test with CASSETTE_RECORD=1")
    }

    private static func objection(to sourceFile: String, environment: [String: String], hasOtherMode: Bool) -> String? {
        if hasOtherMode { return "CASSETTE_REFRESH or CASSETTE_LEARN is set" }
        for name in ciVariables {
            let value = environment[name]?.trimmed.lowercased() ?? ""
            if !["", "0", "false"].contains(value) { return "\(name) is set, as it is in CI" }
        }
        // A simulator or a container does not inherit the variables of its CI job, so the source must tell.
        guard let source = try? Disk.read(sourceFile) else { return "\(sourceFile.printable) is not on this machine" }
        let name = Paths.name(of: sourceFile).printable
        return gitHolds(source, near: sourceFile) ? "\(name) has been committed or staged with it" : nil
    }

    /// Whether git's index has a file with this content. A test on a simulator cannot start git, but every version of
    /// the index holds the id of each file as plain bytes.
    private static func gitHolds(_ content: Bytes, near path: String) -> Bool {
        guard let index = gitIndex(above: path) else { return false }
        let object = Bytes(joining: [Bytes("blob \(content.count)\0"), content])
        return [Digest.sha1, .sha256].contains { digest in index.find(digest.of(object)) != nil }
    }

    private static func gitIndex(above path: String) -> Bytes? {
        let folders = Paths.folders(above: Paths.resolved(path) ?? path)
        guard let top = folders.first(where: { Paths.exists(Paths.join($0, ".git")) }) else { return nil }
        var gitFolder = Paths.join(top, ".git")
        // In a linked worktree or a submodule, `.git` is a file that reads "gitdir: PATH".
        if let link = try? Disk.read(gitFolder), let named = link.string.cut(at: .colon)?.after.trimmed {
            gitFolder = named.hasPrefix("/") ? named : Paths.join(top, named)
        }
        return try? Disk.read(Paths.join(gitFolder, "index"))
    }
}
