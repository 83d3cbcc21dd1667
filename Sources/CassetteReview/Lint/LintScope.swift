import CassetteCore

/// The files that lint looks at, sorted by their role.
package struct LintScope {
    let snapshot: any Snapshot
    package private(set) var cassettes: [String] = []
    private(set) var ruleFiles: [String] = []
    private(set) var sideFiles: [String] = []
    private(set) var partialFiles: [String] = []
    /// The temporary files of writes that were killed.
    private(set) var leftovers: [String] = []
    /// Cassettes that are not checked themselves, but may refer to a checked side file, as a renamed or copied one
    /// does.
    private(set) var neighbours: [String] = []
    /// Lists of paths, in each of which no two names may differ only by case.
    private(set) var listings: [[String]] = []

    /// The side files and the partial file of a named cassette are checked too, because a hook names only what changed.
    package init(onDisk paths: [String]) throws {
        snapshot = DiskSnapshot()
        var found: [String] = []
        var named: [String] = []
        for path in paths {
            try Paths.checkExists(path)
            if Paths.isFolder(path) { found += try Paths.files(under: path) } else { named.append(path) }
        }
        named += named.compactMap(SideFiles.owner).filter(Paths.exists)
        for path in named {
            let folder = Paths.join(Paths.folder(of: path), SideFiles.folderName(for: path))
            found += Paths.isFolder(folder) ? try Paths.files(under: folder) : []
            found += [path + CassetteFile.partialSuffix].filter(Paths.exists)
        }
        sort(found: found, named: named)

        leftovers = Self.leftovers(under: paths.filter(Paths.isFolder), of: cassettes)
        let siblings = Self.entries(beside: named)
        findNeighbours(among: Self.entries(beside: sideFiles.compactMap(SideFiles.owner)))
        // Where the file system ignores case, only git can hold both names. Lint works without git too.
        let folders = Set(paths.map { Paths.isFolder($0) ? $0 : Paths.folder(of: $0) })
        let tracked = try? GitProcess(["--literal-pathspecs", "ls-files", "-z", "--"] + folders).finish().output.records
        listings = [found + siblings, (tracked ?? []).filter(Paths.exists)]
    }

    /// - Parameter paths: The paths to check. If there are none, it checks `cassettes` and each cassette that the
    ///   commit changes in another folder.
    package init(staged paths: [String]) throws {
        let repository = try Repository(need: "--staged checks git's index.")
        let index = try GitSnapshot(indexOf: repository)
        // The default folder may be a link out of the repository, which is not an error.
        let usual = [try? repository.path(fromTop: "cassettes")].compactMap { $0 }
        let scopes = paths.isEmpty ? usual : try paths.map(repository.path(fromTop:))
        snapshot = index
        listings = [index.paths]
        for (typed, scope) in zip(paths, scopes) where !scope.isEmpty && !Paths.exists(scope) {
            guard !index.paths.contains(where: { Paths.isWithin($0, scope) }) else { continue }
            throw CassetteError(.badInput, "there is no \(typed.printable), on disk or staged")
        }
        let changed = paths.isEmpty ? try Self.changedFiles(in: index, of: repository) : []
        sort(
            found: index.paths.filter { path in scopes.contains { Paths.isWithin(path, $0) } } + changed,
            named: scopes.filter(index.has))
        findNeighbours(among: index.paths)
    }

    /// Returns the staged cassettes and the files that belong to them. A changed side file adds its cassette to the
    /// list.
    private static func changedFiles(in index: GitSnapshot, of repository: Repository) throws -> [String] {
        let changed = try repository.run(["diff", "--cached", "--name-only", "--no-renames", "-z"]).records
        return try (changed + changed.compactMap(SideFiles.owner)).filter(index.has).filter { path in
            let main = SideFiles.owner(of: path) ?? path
            guard [".json", CassetteFile.partialSuffix].contains(where: { main.lowercased().hasSuffix($0) }) else {
                return false
            }
            return try Paths.name(of: path) == RuleFile.name
                || CassetteReader.isMeant(index.text(of: main), at: main)
        }
    }

    private static func leftovers(under given: [String], of cassettes: [String]) -> [String] {
        let folders = Set(given + cassettes.map(Paths.folder(of:)))
        let sideFolders = folders.flatMap { folder in
            Paths.names(in: folder).filter { $0.hasSuffix(SideFiles.folderSuffix) }.map { Paths.join(folder, $0) }
        }
        let ofCassettes = folders.flatMap(Disk.leftovers).filter { $0.lowercased().hasSuffix(".json.tmp") }
        return (ofCassettes + sideFolders.flatMap(Disk.leftovers)).sorted().distinct { Paths.resolved($0) }
    }

    private static func entries(beside paths: [String]) -> [String] {
        Set(paths.map(Paths.folder(of:))).flatMap { folder in Paths.names(in: folder).map { Paths.join(folder, $0) } }
    }

    private mutating func findNeighbours(among paths: [String]) {
        let folders = Set(sideFiles.compactMap(SideFiles.owner).map(Paths.folder(of:)))
        let beside = paths.filter { $0.lowercased().hasSuffix(".json") && folders.contains(Paths.folder(of: $0)) }
        neighbours = Set(beside).subtracting(cassettes).sorted()
    }

    /// - Parameter named: Files that count as cassettes whatever their extension, unless they have another role.
    private mutating func sort(found: [String], named: [String]) {
        var seen: Set<Bytes> = []
        for (place, path) in (named + found).enumerated() where seen.insert(Bytes(path)).inserted {
            let name = Paths.name(of: path)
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
