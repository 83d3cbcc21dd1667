import CassetteCore
import CassetteDrift

extension Report {
    /// Compares two files, or two states of the repository around the current folder.
    /// - Parameter paths: What followed `--`, if that was given.
    /// - Parameter isStaged: Whether the new state is git's index, and not the working tree.
    package init(diffOf operands: [String], paths: [String]?, isStaged: Bool, secrets: NamedSecrets) throws {
        if paths == nil, !isStaged, Self.namesTwoFiles(operands) {
            let file = CassetteDiff.file(old: try .load(operands[0]), new: try .load(operands[1]), secrets: secrets)
            self.init(diffOf: [file], sides: (operands[0], operands[1]))
            return
        }
        let repository = try Repository(need: "To compare two files, name them: cassette diff OLD NEW.")
        let range = try RevisionRange(operands, isStaged: isStaged, in: repository)
        let scopes = try (range.paths + (paths ?? [])).map(repository.path(fromTop:))
        self.init(
            diffOf: try RepositoryDiff(range, in: repository, scopes: scopes, secrets: secrets).files(),
            sides: range.names)
    }

    init(diffOf files: [File], sides: (old: String, new: String)) {
        self.init(command: "diff", sides: sides, verdicts: [.changed, .added, .removed], files: files)
    }

    /// Whether the operands are two files. The first may instead be a revision, as in `cassette diff main a.json`.
    private static func namesTwoFiles(_ operands: [String]) -> Bool {
        let isFile = operands.map { Paths.exists($0) && !Paths.isFolder($0) }
        guard isFile == [false, true] else { return isFile.count == 2 && isFile[0] }
        return (try? GitProcess(["rev-parse", "--end-of-options", operands[0], "--"]).finish().succeeded) != true
    }
}
