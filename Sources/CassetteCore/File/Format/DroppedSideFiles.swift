/// The side files that rewritten cassettes no longer name.
///
/// Whether another cassette names one is known only from a look at every file of its folder. So a run that rewrites
/// many cassettes collects them here, and removes them at its end. If it is killed before, they stay for lint to report.
package final class DroppedSideFiles: Sendable {
    /// Their paths from the folder of their cassettes, by that folder.
    private let names: Locked<[String: [String]]> = Locked([:])

    package init() {}

    func add(_ dropped: [String], in folder: String) {
        names.withLock { $0[folder, default: []] += dropped }
    }

    /// Removes those that no cassette names. If a folder cannot be locked, its files stay.
    package func remove() {
        for (folder, dropped) in names.withLock({ $0 }) {
            // The lock of a folder is taken by the path of any file in it.
            try? Disk.withFolderLock(of: Paths.join(folder, "cassette.json")) { Self.remove(dropped, in: folder) }
        }
    }

    /// The caller holds the lock of the folder.
    static func remove(_ dropped: [String], in folder: String) {
        let users = SideFileUsers(of: folder)
        for name in dropped where !users.mayName(name) {
            unlink(Paths.join(folder, name))
            rmdir(Paths.join(folder, Paths.folder(of: name)))
        }
    }
}
