import CassetteCore

/// The git repository around the current folder. Opening it moves the process to its top, where git's paths start.
struct Repository {
    let top: String
    /// The folder that the command was run in.
    private let start: String

    /// - Parameter need: Why the command needs one, for the error.
    init(need: String) throws {
        let unset: String? = try Self.isGitFolderImplied() ? "GIT_DIR" : nil
        let answer = try GitProcess(["rev-parse", "--show-toplevel"], without: unset).finish()
        guard answer.succeeded, let here = Paths.resolved("."),
            let root = Paths.resolved(String(answer.output.string.dropLast())), chdir(root) == 0
        else {
            throw CassetteError(.badInput, "this is not inside a git working tree (\(answer.errorMessage)). \(need)")
        }
        top = root
        start = here
    }

    /// Whether GIT_DIR names the folder that git would find by itself, so that the variable can be dropped. Git sets it
    /// for the hooks of a linked worktree. While it is set, git takes the current folder for the top, even after the
    /// hook has moved to a subfolder.
    private static func isGitFolderImplied() throws -> Bool {
        guard let named = Console.environment["GIT_DIR"], named.hasPrefix("/") else { return false }
        let found = try GitProcess(["rev-parse", "--absolute-git-dir"], without: "GIT_DIR").finish()
        return found.succeeded && String(found.output.string.dropLast()) == Paths.resolved(named)
    }

    /// The output of a git command that must succeed.
    @discardableResult
    func run(_ words: [String]) throws -> Bytes {
        let answer = try GitProcess(words).finish()
        guard answer.succeeded else { throw CassetteError(.badInput, "git \(words[0]) failed: \(answer.errorMessage)") }
        return answer.output
    }

    /// The one line that a git command prints, or nil if it fails.
    func answer(_ words: String...) throws -> String? {
        let answer = try GitProcess(words).finish()
        return answer.succeeded ? answer.output.trimmed.string : nil
    }

    /// The id of the commit that a revision names.
    func commit(_ revision: String) throws -> String? {
        try answer("rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}")
    }

    /// Converts a path that the user typed into the path from the top of the repository. The top itself is empty.
    func path(fromTop typed: String) throws -> String {
        let whole = typed.hasPrefix("/") ? typed : Paths.join(start, typed)
        let absolute = Paths.join(Paths.resolved(whole) ?? URL(fileURLWithPath: whole).standardized.path, "")
        guard absolute.hasPrefix(Paths.join(top, "")) else {
            throw CassetteError(.badInput, "\(typed.printable) is outside the repository at \(top.printable)")
        }
        return String(absolute.dropFirst(Paths.join(top, "").count).dropLast())
    }
}

extension Bytes {
    /// The records that git prints with `-z`.
    var records: [String] { ranges(separatedBy: 0).filter { !$0.isEmpty }.map { slice($0).string } }
}

extension Paths {
    /// Whether a path from the top of a repository is `scope`, or lies below it.
    static func isWithin(_ path: String, _ scope: String) -> Bool {
        scope.isEmpty || path == scope || path.hasPrefix(scope + "/")
    }
}
