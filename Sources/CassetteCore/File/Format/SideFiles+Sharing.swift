extension SideFiles {
    /// For one folder, the cassettes that refer to each side file.
    private typealias Users = [String: Set<String>]

    /// A search is trusted for twenty times as long as it took, so that a run which rewrites many cassettes does not
    /// read them all for each one.
    private static let searches: Locked<[String: (users: Users, validUntil: Int)]> = Locked([:])

    /// Whether another cassette in the same folder refers to the side file. A copy of a cassette shares the original's
    /// side files, so they must not be deleted.
    static func isShared(_ name: String, beside cassettePath: String) -> Bool {
        let folder = Paths.folder(of: cassettePath)
        let users = searches.withLock { known in
            let start = uptimeMilliseconds()
            if let found = known[folder], start < found.validUntil { return found.users }
            var users: Users = [:]
            for cassette in Paths.names(in: folder) {
                for used in names(in: Paths.join(folder, cassette)) { users[used, default: []].insert(cassette) }
            }
            let end = uptimeMilliseconds()
            known[folder] = (users, end + 20 * (end - start))
            return users
        }
        return users[name]?.contains { $0 != Paths.name(of: cassettePath) } == true
    }

    /// The side files that a cassette refers to, with no `.` in their paths.
    private static func names(in path: String) -> [String] {
        guard path.lowercased().hasSuffix(".json"), Paths.followingLink(path) == path, let text = try? Disk.read(path)
        else { return [] }
        var names: [String] = []
        var from = 0
        while let at = text.find(Bytes(folderSuffix), from: from) {
            from = text.find(.quote, from: at) ?? text.count
            let start = text.slice(0..<at).lastIndex(of: .quote).map { $0 + 1 } ?? 0
            let parts = JSONString.unescape(text.slice(start..<from)).string.split(separator: "/")
            names.append(parts.filter { $0 != "." }.joined(separator: "/"))
        }
        return names
    }
}
