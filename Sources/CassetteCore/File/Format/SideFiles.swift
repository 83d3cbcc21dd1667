/// Large binary bodies, which live in a folder beside their cassette and are named by their content.
package enum SideFiles {
    static let threshold: Int = 256 << 10
    package static let folderSuffix: String = ".files"

    /// Returns the name of a cassette's side folder, such as `coins.files` for `cassettes/coins.json`.
    package static func folderName(for cassettePath: String) -> String {
        let name = Paths.name(of: cassettePath)
        return (name.hasSuffix(".json") ? String(name.dropLast(5)) : name) + folderSuffix
    }

    static func name(for content: Bytes, mediaType: String?) -> String {
        let subtype = mediaType?.cut(at: .slash)?.after ?? ""
        let isExtension =
            (2...4).contains(subtype.count) && subtype.utf8.allSatisfy(\.isAlphanumeric) && subtype != "json"
        return content.fingerprint + "." + (isExtension ? subtype : "bin")
    }

    /// Whether the name is of the kind this tool gives, as opposed to a file that a person put there.
    static func isGenerated(_ name: String) -> Bool {
        name.cut(at: .dot).map { $0.before.count == 16 && $0.before.utf8.allSatisfy { $0.hexValue != nil } } ?? false
    }

    package static func staysInside(_ name: String) -> Bool {
        !name.isEmpty && !name.hasPrefix("/") && !name.utf8.contains(0) && !name.split(separator: "/").contains("..")
    }

    /// The path of a side file. A link that leads out of the cassette's folder is refused.
    static func path(of name: String, beside cassettePath: String) throws -> String {
        let folder = Paths.folder(of: cassettePath)
        let path = Paths.join(folder, name)
        let existing = ([path] + Paths.folders(above: path)).first(where: Paths.exists) ?? path
        if let root = Paths.resolved(folder), let real = Paths.resolved(existing),
            !Paths.join(real, "").hasPrefix(Paths.join(root, ""))
        {
            throw CassetteError(.badInput, "the side file \(name.printable) is a link out of the cassette's folder")
        }
        return path
    }

    package static func read(_ name: String, beside cassettePath: String) throws -> Bytes {
        // Side files are beside the real cassette. An older release put them beside a link that it recorded through.
        let real = try path(of: name, beside: Paths.followingLink(cassettePath))
        return try Disk.read(Paths.exists(real) ? real : path(of: name, beside: cassettePath))
    }
}
