import CassetteCore

/// Finds the cassettes and rule files that differ between two states of a repository, and compares them.
struct RepositoryDiff {
    private let old: GitSnapshot
    private let new: any Snapshot
    /// Every path that differs, cassette or not.
    private let changed: Set<String>
    private let scopes: [String]
    private let isAgainstDisk: Bool
    private let secrets: NamedSecrets

    /// - Parameter scopes: The paths to look at. None stands for all.
    init(_ range: RevisionRange, in repository: Repository, scopes: [String], secrets: NamedSecrets) throws {
        let old = try GitSnapshot(commit: range.old, named: range.names.old, in: repository)
        let new = try range.new.map { try GitSnapshot(commit: $0, named: range.names.new, in: repository) }
        func names(_ sides: String...) throws -> Bytes {
            try repository.run(["diff", "--name-only", "--no-renames", "--ignore-submodules", "-z"] + sides + ["--"])
        }
        if let before = range.old, let after = range.new {
            changed = Set(try names(before, after).records)
        } else {
            let tracked = try range.old.map { try names($0) } ?? repository.run(["ls-files", "-z"])
            changed = Set(
                tracked.records + (try repository.run(["ls-files", "--others", "--exclude-standard", "-z"]).records))
        }
        for scope in scopes where !scope.isEmpty && !FilePath.exists(scope) {
            guard !(old.paths + (new?.paths ?? [])).contains(where: { FilePath.isWithin($0, scope) }) else { continue }
            throw CassetteError(
                .badInput, "there is no \(scope.printable) in \(range.names.old) or in \(range.names.new)")
        }
        (self.old, self.new, isAgainstDisk) = (old, new ?? DiskSnapshot(followsLinks: false), new == nil)
        (self.scopes, self.secrets) = (scopes.isEmpty ? [""] : scopes, secrets)
    }

    func files() throws -> [Report.File] {
        var files = changed.filter(isRuleFileInScope).map(ruleFile)
        var (deleted, added): ([CassetteFile], [CassetteFile]) = ([], [])
        for path in candidates {
            do {
                switch try load(path) {
                case (let before?, let after?):
                    files.append(CassetteDiff.file(old: before, new: after, secrets: secrets))
                case (let before?, nil): deleted.append(before)
                case (nil, let after?): added.append(after)
                case (nil, nil): break
                }
            } catch {
                files.append(Report.File(path: path, error: "\(error)"))
            }
        }
        for (before, after) in Renames.pairs(deleted: deleted, added: added) {
            files.append(CassetteDiff.file(old: before, new: after, secrets: secrets))
            if before != nil, after != nil { files[files.count - 1].status = .renamed }
        }
        return files.sorted { $0.path < $1.path }
    }

    /// The JSON files that changed, and those in a folder above another change, which may be to their side file.
    private var candidates: [String] {
        let others = changed.filter { old.has($0) && (SideFiles.isSideFile($0) || !isCandidate($0)) }
        let folders = Set(others.flatMap(FilePath.folders(above:)))
        let owners = old.paths.filter { isCandidate($0) && folders.contains(FilePath.folder(of: $0)) }
        return Set(changed.filter(isCandidate) + owners).sorted()
    }

    private func isCandidate(_ path: String) -> Bool {
        guard FilePath.name(of: path) != RuleFile.name else { return false }
        return scopes.contains(path)
            || path.lowercased().hasSuffix(".json") && !SideFiles.isSideFile(path)
                && !FilePath.name(of: path).hasPrefix(".")
                && scopes.contains { FilePath.isWithin(path, $0) }
    }

    /// Nil for a side that has no such file, and for both if it is some other JSON.
    private func load(_ path: String) throws -> (CassetteFile?, CassetteFile?) {
        let oldText = try old.text(of: path)
        guard changed.contains(path) || oldText?.find("\"file\"") != nil else { return (nil, nil) }
        let newText = try new.text(of: path)
        let before = Result { try oldText.map { try oldCassette($0, at: path) } }
        let after = Result { try newText.map { try new.cassette($0, at: path) } }
        let isCassette =
            scopes.contains(path) || ("/" + path.lowercased()).includes("/cassettes/")
            || [before, after].contains { (try? $0.get()) != nil }
            || [oldText, newText].contains { $0.map(Self.startsAsCassette) == true }
        return isCassette ? (try before.get(), try after.get()) : (nil, nil)
    }

    /// A side file that has not changed is read from the disk, since git may hold only a Git LFS pointer to it.
    private func oldCassette(_ text: Bytes, at path: String) throws -> CassetteFile {
        try old.cassette(text, at: path) { name in
            let place = SideFiles.place(of: name, beside: path)
            let isOnDisk = isAgainstDisk && !changed.contains(place) && FilePath.exists(place)
            return try (isOnDisk ? new : old).sideFile(name, beside: path)
        }
    }

    private static func startsAsCassette(_ text: Bytes) -> Bool {
        Bytes(text.droppingByteOrderMark.prefix(64).filter { !$0.isSpace }).hasPrefix("{\"cassette\":")
    }

    private func isRuleFileInScope(_ path: String) -> Bool {
        guard FilePath.name(of: path) == RuleFile.name else { return false }
        let folder = path == RuleFile.name ? "" : FilePath.folder(of: path)
        return scopes.contains { FilePath.isWithin(path, $0) || FilePath.isWithin($0, folder) }
    }

    /// Compares the rules that hold in its folder, since a new rule file also hides the one above it.
    private func ruleFile(_ path: String) -> Report.File {
        do {
            let (before, after) = (try old.rules(inheritedBy: path), try new.rules(inheritedBy: path))
            let changes = CassetteDiff.changes(
                from: before, to: after, redactor: Redactor(rules: before, named: secrets))
            return Report.File(path: path, ruleChanges: changes)
        } catch {
            return Report.File(path: path, error: "\(error)")
        }
    }
}
