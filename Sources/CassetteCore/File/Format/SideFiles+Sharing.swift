extension SideFiles {
    /// The side files that each cassette named when it was last read, with the stamp that it had then. A run that
    /// rewrites many cassettes would otherwise read them all for each one.
    private static let searched: Locked<[String: (stamp: [Int], names: Set<String>)]> = Locked([:])

    /// Whether another cassette names the side file, or may do so. A copy of a cassette shares the original's side files.
    ///
    /// A name cannot lead upwards, so only the cassettes beside it and above it count, as far as the repository's root.
    static func mayBeShared(_ name: String, beside cassettePath: String) -> Bool {
        guard let own = Paths.resolved(cassettePath) else { return true }
        var relativeName = name
        var folder = Paths.folder(of: own)
        while true {
            guard let entries = try? FileManager.default.contentsOfDirectory(atPath: folder) else { return true }
            for entry in entries {
                let path = Paths.join(folder, entry)
                if path != own, names(in: path)?.contains(relativeName) ?? true { return true }
            }
            if folder == "/" || entries.contains(".git") { return false }
            relativeName = Paths.join(Paths.name(of: folder), relativeName)
            folder = Paths.folder(of: folder)
        }
    }

    /// The side files that a cassette names, with no `.` in their paths. It is nil if the file cannot be read.
    private static func names(in path: String) -> Set<String>? {
        var status = stat()
        guard lstat(path, &status) == 0, status.st_mode & S_IFMT == S_IFREG else { return [] }
        #if canImport(Darwin)
            let changed = status.st_ctimespec
        #else
            let changed = status.st_ctim
        #endif
        let stamp = [Int(status.st_size), Int(truncatingIfNeeded: status.st_ino), changed.tv_sec, changed.tv_nsec]
        if let known = searched.withLock({ $0[path] }), known.stamp == stamp { return known.names }
        guard path.lowercased().hasSuffix(".json") || startsLikeCassette(path) else { return [] }
        guard let text = try? Disk.read(path) else { return nil }
        var names: Set<String> = []
        var from = 0
        while let at = text.find(Bytes(folderSuffix), from: from) {
            from = text.find(.quote, from: at) ?? text.count
            let start = text.slice(0..<at).lastIndex(of: .quote).map { $0 + 1 } ?? 0
            let parts = JSONString.unescape(text.slice(start..<from)).string.split(separator: "/")
            names.insert(parts.filter { $0 != "." }.joined(separator: "/"))
        }
        searched.withLock { $0[path] = (stamp, names) }
        return names
    }

    private static func startsLikeCassette(_ path: String) -> Bool {
        let file = open(path, O_RDONLY | O_CLOEXEC)
        guard file >= 0 else { return false }
        defer { close(file) }
        var start = [UInt8](repeating: 0, count: 64)
        return pread(file, &start, 64, 0) > 0 && Bytes(start).find("\"cassette\"") != nil
    }
}
