import CassetteCore

/// The files on disk as git sees them. A file that a sparse checkout leaves out is read from the index.
struct WorkingTree: Snapshot {
    private let disk: DiskSnapshot = DiskSnapshot(followsLinks: false)
    private let index: GitSnapshot?
    private let leftOut: Set<String>

    init(of repository: Repository) throws {
        let skipped = try repository.run(["ls-files", "-t", "-z"]).records.filter { $0.hasPrefix("S ") }
        let leftOut = Set(skipped.map { String($0.dropFirst(2)) }.filter { !Paths.exists($0) })
        index = leftOut.isEmpty ? nil : try GitSnapshot(indexOf: repository)
        self.leftOut = leftOut
    }

    func text(of path: String) throws -> Bytes? { try holder(of: path).text(of: path) }
    func rules(inheritedBy path: String) throws -> Rules { try holder(of: path).rules(inheritedBy: path) }
    func label(of path: String) -> String { path }

    func sideFile(_ name: String, beside path: String) throws -> Bytes {
        try holder(of: SideFiles.place(of: name, beside: path)).sideFile(name, beside: path)
    }

    private func holder(of path: String) -> any Snapshot {
        guard let index, leftOut.contains(path) else { return disk }
        return index
    }
}
