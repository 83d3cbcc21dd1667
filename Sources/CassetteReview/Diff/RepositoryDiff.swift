import CassetteCore
import CassetteDrift

/// Finds the cassettes and rule files that differ between two states of a repository, and compares them.
struct RepositoryDiff {
    private let old: GitSnapshot
    private let new: any Snapshot
    /// Every path that differs, whether it is a cassette or not.
    private let changed: Set<String>
    private let scopes: [String]
    private let isAgainstDisk: Bool
    private let secrets: NamedSecrets

    /// - Parameter scopes: The paths to look at. If there are none, the whole repository is compared.
    init(_ range: RevisionRange, in repository: Repository, scopes: [String], secrets: NamedSecrets) throws {
        let old = try GitSnapshot(commit: range.old, named: range.names.old, in: repository)
        let new =
            try range.isStaged
            ? GitSnapshot(indexOf: repository)
            : range.new.map { try GitSnapshot(commit: $0, named: range.names.new, in: repository) }
        func names(_ sides: [String]) throws -> Bytes {
            try repository.run(["diff", "--name-only", "--no-renames", "--ignore-submodules", "-z"] + sides + ["--"])
        }
        if range.isStaged {
            changed = Set(try names(["--cached"] + [range.old].compactMap { $0 }).records)
        } else if let before = range.old, let after = range.new {
            changed = Set(try names([before, after]).records)
        } else {
            let tracked = try range.old.map { try names([$0]) } ?? repository.run(["ls-files", "-z"])
            changed = Set(
                tracked.records + (try repository.run(["ls-files", "--others", "--exclude-standard", "-z"]).records))
        }
        for scope in scopes where !scope.isEmpty && !Paths.exists(scope) {
            guard !(old.paths + (new?.paths ?? [])).contains(where: { Paths.isWithin($0, scope) }) else { continue }
            throw CassetteError(
                .badInput, "there is no \(scope.printable) in \(range.names.old) or in \(range.names.new)")
        }
        if let new { self.new = new } else { self.new = try WorkingTree(of: repository) }
        self.old = old
        isAgainstDisk = new == nil
        self.scopes = scopes.isEmpty ? [""] : scopes
        self.secrets = secrets
    }

    func files() throws -> [Report.File] {
        var files = changed.filter(isRuleFileInScope).map(ruleFile)
        var deleted: [CassetteFile] = []
        var added: [CassetteFile] = []
        for path in candidates {
            do {
                guard let sides = try load(path) else { continue }
                switch (sides.old, sides.new) {
                case (.failure(let error), let after): files.append(repaired(path, from: error, to: after))
                case (.success(let before?), let after?):
                    files.append(CassetteDiff.file(old: before, new: after, secrets: secrets))
                case (.success(let before?), nil): deleted.append(before)
                case (.success(nil), let after): added += after.map { [$0] } ?? []
                }
            } catch {
                files.append(Report.File(path: path, error: error))
            }
        }
        for (before, after) in Renames.pairs(deleted: deleted, added: added) {
            files.append(CassetteDiff.file(old: before, new: after, secrets: secrets))
            if before != nil, after != nil { files[files.count - 1].status = .renamed }
        }
        OtherRecordings(oldInteractions).weigh(&files)
        return files.sorted { $0.path < $1.path }
    }

    /// The old recordings of every cassette in scope, whether it has changed or not.
    private func oldInteractions() -> [Interaction] {
        old.paths.filter(isCandidate).flatMap { path -> [Interaction] in
            guard let text = try? old.text(of: path), CassetteReader.isMeant(text, at: path) else { return [] }
            return (try? oldCassette(text, at: path))?.cassette.interactions ?? []
        }
    }

    /// The JSON files that changed, and those in a folder above any other change, because that may be their side file.
    private var candidates: [String] {
        let others = changed.filter { old.has($0) && (SideFiles.isSideFile($0) || !isCandidate($0)) }
        let folders = Set(others.flatMap(Paths.folders(above:)))
        let owners = old.paths.filter { isCandidate($0) && folders.contains(Paths.folder(of: $0)) }
        return Set(changed.filter(isCandidate) + owners).sorted()
    }

    private func isCandidate(_ path: String) -> Bool {
        guard Paths.name(of: path) != RuleFile.name else { return false }
        return scopes.contains(path)
            || path.lowercased().hasSuffix(".json") && !SideFiles.isSideFile(path)
                && !Paths.name(of: path).hasPrefix(".")
                && scopes.contains { Paths.isWithin(path, $0) }
    }

    /// Loads both versions, or returns nil if the file is not a cassette. A version is nil if that side has no such
    /// file.
    private func load(_ path: String) throws -> (old: Result<CassetteFile?, any Error>, new: CassetteFile?)? {
        let oldText = try old.text(of: path)
        guard changed.contains(path) || oldText?.find("\"file\"") != nil else { return nil }
        let newText = try new.text(of: path)
        let before = Result { try oldText.map { try oldCassette($0, at: path) } }
        let after = Result { try newText.map { try new.cassette($0, at: path) } }
        let isCassette =
            scopes.contains(path) || [before, after].contains { (try? $0.get()) != nil }
            || [oldText, newText].contains { CassetteReader.isMeant($0, at: path) }
        return isCassette ? (before, try after.get()) : nil
    }

    /// Reports a file whose old version does not load. That is only a warning, or the change that mends it could never
    /// pass.
    private func repaired(_ path: String, from error: any Error, to after: CassetteFile?) -> Report.File {
        var file = Report.File(path: path, status: .deleted)
        if let after {
            file = CassetteDiff.file(old: nil, new: after, secrets: secrets)
            file.status = .compared
        }
        file.warning = (file.warning.map { $0 + "; and " } ?? "") + Self.warning(ofOld: error)
        return file
    }

    private static func warning(ofOld error: any Error) -> String {
        "the old version does not load, and counts as empty: \(error)"
    }

    /// A side file that has not changed is read from the disk, since git may hold only a Git LFS pointer to it.
    private func oldCassette(_ text: Bytes, at path: String) throws -> CassetteFile {
        try old.cassette(text, at: path) { name in
            let place = SideFiles.place(of: name, beside: path)
            let isOnDisk = isAgainstDisk && !changed.contains(place) && Paths.exists(place)
            return try (isOnDisk ? new : old).sideFile(name, beside: path)
        }
    }

    private func isRuleFileInScope(_ path: String) -> Bool {
        guard Paths.name(of: path) == RuleFile.name else { return false }
        let folder = path == RuleFile.name ? "" : Paths.folder(of: path)
        return scopes.contains { Paths.isWithin(path, $0) || Paths.isWithin($0, folder) }
    }

    /// Compares the rules that hold in its folder, since a new rule file also hides the one above it.
    private func ruleFile(_ path: String) -> Report.File {
        var file = Report.File(path: path)
        var before = Rules()
        do { before = try old.rules(inheritedBy: path) } catch { file.warning = Self.warning(ofOld: error) }
        do {
            file.ruleChanges = CassetteDiff.changes(
                from: before, to: try new.rules(inheritedBy: path), hiding: SecretSet(named: secrets))
        } catch {
            file.error = CassetteError(.badInput, "\(error)")
        }
        return file
    }
}
