import CassetteCore

/// The files of a commit or of the index, read through one `git cat-file` however many they are.
final class GitSnapshot: Snapshot {
    /// The paths from the top of the repository. Links and submodules are left out.
    let paths: [String]
    private let blobs: [String: String]
    private let prefix: String
    private let reader: GitProcess

    /// For a file in Git LFS, git holds a pointer, which the checkout filter turns into the content.
    private static let pointerStart: Bytes = "version https://git-lfs"

    /// - Parameter commit: The commit's id, or nil for the empty state before the first commit.
    convenience init(commit: String?, named name: String, in repository: Repository) throws {
        try self.init(
            try commit.map { try repository.run(["ls-tree", "-r", "-z", $0]) } ?? "", idColumn: 2, prefix: name + ":")
    }

    convenience init(indexOf repository: Repository) throws {
        try self.init(try repository.run(["ls-files", "--stage", "-z"]), idColumn: 1, prefix: "")
    }

    private init(_ listing: Bytes, idColumn: Int, prefix: String) throws {
        let files = listing.records.filter { $0.hasPrefix("100") }.compactMap { $0.cut(at: .tab) }
            .map { (path: $0.after, id: String($0.before.split(separator: " ")[idColumn])) }
        paths = files.map(\.path)
        blobs = Dictionary(zip(paths, files.map(\.id))) { first, _ in first }
        self.prefix = prefix
        reader = try GitProcess(["cat-file", "--batch"])
    }

    func has(_ path: String) -> Bool { blobs[path] != nil }
    func label(of path: String) -> String { prefix + path }

    func text(of path: String) throws -> Bytes? {
        guard let id = blobs[path] else { return nil }
        func failure(_ cause: String) -> CassetteError {
            CassetteError(.badInput, "cannot read \(label(of: path)): \(cause)")
        }
        reader.send(line: id)
        guard let size = reader.readLine().split(separator: " ").last.flatMap({ Int($0) }) else {
            throw failure("git does not have its content")
        }
        // The content is followed by a line feed. All of it must be taken before git answers again.
        guard size <= Limits.file else {
            for done in stride(from: 0, through: size, by: 1 << 20) { _ = reader.read(min(1 << 20, size + 1 - done)) }
            throw failure("it is larger than the limit of \(byteCount(Limits.file))")
        }
        let text = reader.read(size + 1)
        guard text.count > size else { throw failure("git stopped in the middle of it") }
        let blob = text.slice(0..<size)
        guard blob.hasPrefix(Self.pointerStart) else { return blob }
        let checkedOut = try GitProcess(["cat-file", "--filters", "--path=" + path, id]).finish()
        return checkedOut.succeeded ? checkedOut.output : blob
    }

    func sideFile(_ name: String, beside path: String) throws -> Bytes {
        let place = SideFiles.place(of: name, beside: path)
        guard let content = try text(of: place) else {
            throw CassetteError(.badInput, "cannot read \(label(of: place)): git has no such file")
        }
        return content
    }

    func rules(inheritedBy path: String) throws -> Rules {
        for place in Paths.folders(above: path).map({ Paths.join($0, RuleFile.name) }) {
            if let text = try text(of: place) { return try RuleFile.parse(text, path: label(of: place)) }
        }
        return try RuleFile.inherited(by: "../" + RuleFile.name)
    }
}
