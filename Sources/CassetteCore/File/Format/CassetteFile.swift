/// A cassette on disk, with the rules that it inherits there.
package struct CassetteFile: Sendable {
    package static let partialSuffix: String = ".partial"

    package let path: String
    package let cassette: Cassette
    /// The file's bytes when it was read, or nil if there was no file.
    package let text: Bytes?
    package let inheritedRules: Rules

    package init(path: String, cassette: Cassette, text: Bytes?, inheritedRules: Rules) {
        self.path = path
        self.cassette = cassette
        self.text = text
        self.inheritedRules = inheritedRules
    }

    /// The rules of the nearest `.cassette.json`, and then the file's own.
    package var rules: Rules { inheritedRules + cassette.rules }

    package static func load(_ path: String) throws -> CassetteFile {
        func read(_ text: Bytes) throws -> Cassette {
            try CassetteReader.read(text, path: path) { try SideFiles.read($0, beside: path) }
        }
        let text = try Disk.read(path)
        var cassette: Cassette
        do {
            cassette = try read(text)
        } catch {
            guard path.hasSuffix(partialSuffix), let whole = PartialFile.closing(text) else { throw error }
            cassette = try read(whole)
        }
        cassette.rules = try cassette.rules.loadingDescriptors(from: Paths.folder(of: Paths.followingLink(path)))
        return CassetteFile(
            path: path, cassette: cassette, text: text, inheritedRules: try RuleFile.inherited(by: path))
    }

    /// Loads the file, or returns an empty cassette if there is no file yet.
    package static func loadIfPresent(_ path: String) throws -> CassetteFile {
        guard !Paths.exists(path) else { return try load(path) }
        return CassetteFile(
            path: path, cassette: Cassette(), text: nil, inheritedRules: try RuleFile.inherited(by: path))
    }

    /// The files that `paths` name: each file itself, and every `.json` below each folder that is not a side file.
    package static func find(in paths: [String]) throws -> [String] {
        try paths.flatMap { path -> [String] in
            try Paths.checkExists(path)
            guard Paths.isFolder(path) else { return [path] }
            return try Paths.files(under: path).filter {
                $0.lowercased().hasSuffix(".json") && !$0.dropFirst(path.count).contains(SideFiles.folderSuffix + "/")
            }
        }.distinct { Paths.resolved($0) ?? $0 }
    }

    /// Changes a cassette under a lock. It reads the file as it is now, passes it to `change`, and writes the result.
    ///
    /// A file that does not load is never overwritten. Nothing is written if `change` returns nil or the same text,
    /// whichever version the file states.
    /// - Parameters:
    ///   - lastRead: It is not loaded again if its text is still the same. A change to its side files or its inherited
    ///     rules is then not seen.
    ///   - later: It takes the side files that the cassette no longer names. Without it, they are removed at once.
    /// - Returns: Whether the file was written.
    @discardableResult
    package static func update(
        _ path: String, lastRead: CassetteFile? = nil, later: DroppedSideFiles? = nil,
        _ change: (CassetteFile) throws -> Cassette?
    ) throws -> Bool {
        try Disk.withFolderLock(of: path) {
            let isCurrent = lastRead?.text.map { Disk.holds($0, at: path) } == true
            let old = try (isCurrent ? lastRead : nil) ?? loadIfPresent(path)
            return try change(old).map { try write($0, to: path, replacing: old, later: later) } ?? false
        }
    }

    /// Writes over whatever is at `path`, even a file that does not load. Use it only if the user asked for that.
    package static func overwrite(_ path: String, with cassette: Cassette) throws {
        _ = try Disk.withFolderLock(of: path) {
            try write(cassette, to: path, replacing: Paths.isIrregular(path) ? nil : try? load(path))
        }
    }

    /// New side files are written first and old ones are removed last, so that the cassette on disk is always complete.
    private static func write(
        _ cassette: Cassette, to link: String, replacing old: CassetteFile?, later: DroppedSideFiles? = nil
    ) throws -> Bool {
        let path = Paths.followingLink(link)
        let sideFolder = SideFiles.folderName(for: path)
        var writer = CassetteWriter(sideFolder: sideFolder)
        let pieces = writer.pieces(of: cassette.placed(at: path))
        if let text = old?.text, CassetteWriter.isSameButForVersion(text, as: pieces) { return false }
        guard pieces.reduce(0, { $0 + $1.count }) <= Limits.file else {
            throw CassetteError(
                .couldNotRun, "cannot write \(path): it would pass the limit of \(byteCount(Limits.file))")
        }
        for (name, content) in writer.sideFiles where (try? SideFiles.read(name, beside: path)) != content {
            try Disk.write(content, to: SideFiles.path(of: name, beside: path))
        }
        try Disk.write(pieces: pieces, to: path)
        for leftover in Disk.leftovers(in: Paths.join(Paths.folder(of: path), sideFolder)) { unlink(leftover) }

        let before = (old?.cassette.interactions ?? []).flatMap {
            [$0.request.body.sideFile, $0.response?.body.sideFile]
        }
        let dropped = before.compactMap(\.self).filter { name in
            let isOwn = Paths.folder(of: name) == sideFolder && SideFiles.isGenerated(Paths.name(of: name))
            return isOwn && writer.sideFiles[name] == nil
        }
        guard !dropped.isEmpty else { return true }
        if let later {
            later.add(dropped, in: Paths.folder(of: path))
        } else {
            DroppedSideFiles.remove(dropped, in: Paths.folder(of: path))
        }
        return true
    }
}
