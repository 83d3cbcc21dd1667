import CassetteCore

/// The two states of a repository that the operands of `diff` name.
struct RevisionRange {
    /// The id of the old commit. It is nil before the first commit.
    private(set) var old: String?
    /// The id of the new commit, or nil for the working tree or the index.
    private(set) var new: String?
    /// Whether the new state is git's index.
    let isStaged: Bool
    private(set) var names: (old: String, new: String) = ("HEAD", "working tree")
    /// Operands that are paths and not revisions, as git allows where that is clear.
    private(set) var paths: [String] = []

    init(_ operands: [String], isStaged: Bool, in repository: Repository) throws {
        self.isStaged = isStaged
        if isStaged { names.new = "index" }
        var revisions = operands
        while let last = revisions.last, let path = try? repository.path(fromTop: last),
            path.isEmpty || Paths.exists(path), try repository.commit(last) == nil
        {
            paths.append(revisions.removeLast())
        }
        guard paths.count < 2 else {
            throw CassetteError(
                .badInput, "OLD and NEW must be files or revisions. To look only at some folders, put them after --")
        }
        guard let first = revisions.first, revisions != ["HEAD"] else {
            old = try repository.commit("HEAD")
            return
        }

        let text = Bytes(first)
        let dots = revisions.count == 1 && !first.includes("../") ? text.find("..") : nil
        let isFromFork = dots.map { text.hasPrefix("...", at: $0) } ?? false
        if let dots {
            revisions = [text.slice(0..<dots), text.slice(from: dots + (isFromFork ? 3 : 2))].map {
                $0.isEmpty ? "HEAD" : $0.string
            }
        }
        guard !isStaged || revisions.count == 1 else {
            throw CassetteError(.badInput, "--staged compares the index with one revision, so it takes no range")
        }
        let commits = try revisions.map { try Self.commit($0, in: repository) }
        old = commits[0]
        new = commits.dropFirst().first
        names = (revisions[0], revisions.dropFirst().first ?? names.new)
        guard isFromFork else { return }
        old = try repository.answer("merge-base", commits[0], commits[1])
        guard old != nil else {
            throw try Self.failure("\(names.old) and \(names.new) have no common ancestor", in: repository)
        }
    }

    private static func commit(_ revision: String, in repository: Repository) throws -> String {
        if let id = try repository.commit(revision) { return id }
        let isEmpty = try repository.commit("HEAD") == nil
        throw try failure(
            "there is no revision or file '\(revision)'" + (isEmpty ? ": this branch has no commit yet" : ""),
            in: repository)
    }

    private static func failure(_ message: String, in repository: Repository) throws -> CassetteError {
        let isShallow = try repository.answer("rev-parse", "--is-shallow-repository") == "true"
        let advice = ". This clone is shallow: run 'git fetch --unshallow', or check out with fetch-depth: 0"
        return CassetteError(.badInput, message.printable + (isShallow ? advice : ""))
    }
}
