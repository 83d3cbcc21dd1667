/// Tells which side files of a folder the cassettes name. A copy of a cassette shares the original's side files.
///
/// A name cannot lead upwards, so only the cassettes in the folder and above it count, as far as the repository's root.
package struct SideFileUsers {
    /// The side files that each cassette named when it was last read, with the stamp that it had then. A run that
    /// rewrites many cassettes would otherwise read them all for each one.
    private static let searched: Locked<[String: (stamp: [Int], names: Set<String>)]> = Locked([:])

    /// The absolute path of the folder, or nil if a folder or a file could not be read.
    private var folder: String?
    /// The absolute paths of the side files that are named.
    private var named: Set<String> = []

    /// Lists each folder once, however many side files are then asked about.
    package init(of given: String) {
        guard let start = Paths.resolved(given) else { return }
        for ancestor in [start] + Paths.folders(above: start) {
            guard let entries = try? FileManager.default.contentsOfDirectory(atPath: ancestor) else { return }
            for path in entries.map({ Paths.join(ancestor, $0) }) {
                guard let names = Self.names(in: path) else { return }
                named.formUnion(names.map { Paths.join(ancestor, $0) })
            }
            if entries.contains(".git") { break }
        }
        folder = start
    }

    /// Whether a cassette names the side file, or may do so.
    /// - Parameter name: Its path from the folder.
    package func mayName(_ name: String) -> Bool {
        guard let folder else { return true }
        return named.contains(Paths.join(folder, name))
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
        while let at = text.find(Bytes(SideFiles.folderSuffix), from: from) {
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
