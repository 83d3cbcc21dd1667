import CassetteCore

/// The files that lint looks at, sorted by their role.
struct LintScope {
    let snapshot: any Snapshot
    private(set) var cassettes: [String] = []
    private(set) var ruleFiles: [String] = []
    private(set) var sideFiles: [String] = []
    private(set) var partialFiles: [String] = []
    /// Lists of paths, in each of which no two names may differ only by case.
    private(set) var listings: [[String]] = []

    /// A named file brings its side files and its partial file along, since a hook names only what has changed.
    init(onDisk paths: [String]) throws {
        snapshot = DiskSnapshot()
        var found: [String] = []
        var named: [String] = []
        for path in paths {
            guard FilePath.exists(path) else {
                throw CassetteError(.badInput, "cannot read \(path): \(systemMessage())")
            }
            if FilePath.isFolder(path) { found += try FilePath.files(under: path) } else { named.append(path) }
        }
        let owners = named.filter(SideFiles.isSideFile).map {
            FilePath.folder(of: $0).dropLast(SideFiles.folderSuffix.count) + ".json"
        }
        named += owners.map { String($0) }.filter(FilePath.exists)
        for path in named {
            let folder = FilePath.join(FilePath.folder(of: path), SideFiles.folderName(for: path))
            found += FilePath.isFolder(folder) ? try FilePath.files(under: folder) : []
            found += [path + CassetteFile.partialSuffix].filter(FilePath.exists)
        }
        sort(found: found, named: named)

        let siblings = Set(named.map(FilePath.folder(of:))).flatMap { folder in
            ((try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? []).map { FilePath.join(folder, $0) }
        }
        // Where the file system ignores case, only git can hold both names. Lint works without git too.
        let folders = Set(paths.map { FilePath.isFolder($0) ? $0 : FilePath.folder(of: $0) })
        let tracked = try? GitProcess(["--literal-pathspecs", "ls-files", "-z", "--"] + folders).finish().output.records
        listings = [found + siblings, (tracked ?? []).filter(FilePath.exists)]
    }

    init(staged paths: [String]) throws {
        let repository = try Repository(need: "--staged checks git's index.")
        let index = try GitSnapshot(indexOf: repository)
        let scopes = try paths.map(repository.path(fromTop:))
        (snapshot, listings) = (index, [index.paths])
        for (typed, scope) in zip(paths, scopes) where !scope.isEmpty && !FilePath.exists(scope) {
            guard !index.paths.contains(where: { FilePath.isWithin($0, scope) }) else { continue }
            throw CassetteError(.badInput, "there is no \(typed.printable), on disk or staged")
        }
        sort(
            found: index.paths.filter { path in scopes.contains { FilePath.isWithin(path, $0) } },
            named: scopes.filter(index.has))
    }

    /// - Parameter named: Files that count as cassettes whatever their extension, unless they have another role.
    private mutating func sort(found: [String], named: [String]) {
        var seen: Set<Bytes> = []
        for (place, path) in (named + found).enumerated() where seen.insert(Bytes(path)).inserted {
            let name = FilePath.name(of: path)
            if name == RuleFile.name {
                ruleFiles.append(path)
            } else if name.hasPrefix("."), place >= named.count {
                continue
            } else if SideFiles.isSideFile(path) {
                sideFiles.append(path)
            } else if name.hasSuffix(CassetteFile.partialSuffix) {
                partialFiles.append(path)
            } else if name.lowercased().hasSuffix(".json") || place < named.count {
                cassettes.append(path)
            }
        }
    }
}
