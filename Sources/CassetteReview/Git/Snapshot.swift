import CassetteCore

/// One state of the files: the disk, a commit, or git's index.
protocol Snapshot {
    /// Returns nil if there is no such file.
    func text(of path: String) throws -> Bytes?
    func sideFile(_ name: String, beside path: String) throws -> Bytes
    /// The rules of the nearest `.cassette.json`.
    func rules(inheritedBy path: String) throws -> Rules
    /// Returns the name that error messages use for the file.
    func label(of path: String) -> String
}

extension Snapshot {
    /// - Parameter source: Gives the side files, if not this snapshot.
    func cassette(_ text: Bytes, at path: String, source: CassetteReader.SideFileSource? = nil) throws -> CassetteFile {
        var cassette = try CassetteReader.read(
            text, path: label(of: path), sideFile: source ?? { try sideFile($0, beside: path) })
        // A descriptor set comes from the disk. An old commit may name one that is gone, and its fields then go by number.
        cassette.rules = (try? cassette.rules.loadingDescriptors(from: Paths.folder(of: path))) ?? cassette.rules
        return CassetteFile(path: path, cassette: cassette, text: text, inheritedRules: try rules(inheritedBy: path))
    }
}

struct DiskSnapshot: Snapshot {
    /// Git stores a link as its text, so a comparison with a commit must not read through one.
    var followsLinks: Bool = true

    func text(of path: String) throws -> Bytes? {
        var status = stat()
        let isThere = (followsLinks ? stat(path, &status) : lstat(path, &status)) == 0
        return isThere && ![S_IFDIR, S_IFLNK].contains(status.st_mode & S_IFMT) ? try Disk.read(path) : nil
    }

    func sideFile(_ name: String, beside path: String) throws -> Bytes { try SideFiles.read(name, beside: path) }
    func rules(inheritedBy path: String) throws -> Rules { try RuleFile.inherited(by: path) }
    func label(of path: String) -> String { path }
}

extension CassetteReader {
    /// Whether a JSON file is meant as a cassette, by its folder or its first key, even if it does not load.
    static func isMeant(_ text: Bytes?, at path: String) -> Bool {
        ("/" + path.lowercased()).includes("/cassettes/") || text.map(startsAsCassette) == true
    }

    static func startsAsCassette(_ text: Bytes) -> Bool {
        Bytes(text.droppingByteOrderMark.prefix(64).filter { !$0.isSpace }).hasPrefix("{\"cassette\":")
    }

    /// Reads one of the temporary copies that git passes to a driver. The copy has no side files beside it. Side files
    /// are named by their content, so comparing their names is enough.
    static func read(copy text: Bytes, path: String) throws -> Cassette {
        try read(text, path: path) { Bytes("the side file " + Paths.name(of: $0)) }
    }
}
