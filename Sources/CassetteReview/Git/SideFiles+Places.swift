import CassetteCore

extension SideFiles {
    /// Returns a side file's path in the normalised form that a listing of files has.
    static func place(of name: String, beside cassettePath: String) -> String {
        Paths.join(
            Paths.folder(of: cassettePath), name.split(separator: "/").filter { $0 != "." }.joined(separator: "/"))
    }

    /// Returns the cassette whose side folder holds the path, or nil if the path is in no side folder.
    ///
    /// A folder further up counts only if that cassette is there, since a whole project may lie in `my.files`.
    static func owner(of path: String) -> String? {
        for (height, folder) in Paths.folders(above: path).enumerated() where folder.hasSuffix(folderSuffix) {
            let cassette = String(folder.dropLast(folderSuffix.count)) + ".json"
            if height == 0 || Paths.exists(cassette) { return cassette }
        }
        return nil
    }

    static func isSideFile(_ path: String) -> Bool { owner(of: path) != nil }
}
