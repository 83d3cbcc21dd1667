import CassetteCore

/// Finds cassettes, and folders above them, that would be one on a file system that ignores case.
enum NameClashes {
    static func findings(for cassettes: [String], in listings: [[String]]) -> [Finding] {
        let wanted = Set(cassettes.flatMap { [$0] + Paths.folders(above: $0) }.map(key))
        var reported: Set<String> = []
        return listings.flatMap { listing -> [Finding] in
            // Paths are compared as bytes, because Swift, like macOS, treats two encodings of one accent as equal.
            let paths = Set(listing.flatMap { [$0] + Paths.folders(above: $0) }.map { Bytes(plain($0)) }).sorted()
            return Dictionary(grouping: paths.map(\.string), by: key).flatMap { key, spellings -> [Finding] in
                guard spellings.count > 1, wanted.contains(key), reported.insert(key).inserted else { return [] }
                return spellings.dropFirst().map {
                    Finding(.nameClash, $0, "this and \(spellings[0]) are one name on macOS and Windows; rename one")
                }
            }
        }
    }

    private static func plain(_ path: String) -> String { path.hasPrefix("./") ? String(path.dropFirst(2)) : path }
    private static func key(_ path: String) -> String { plain(path).lowercased() }
}
