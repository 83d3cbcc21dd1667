/// The `.cassette.json` file, whose rules hold for every cassette at or below its folder.
package enum RuleFile {
    package static let name: String = ".cassette.json"
    private static let specKey: String = "openapi"

    /// The rules of the nearest rule file above a cassette, which need not exist yet.
    package static func inherited(by cassettePath: String) throws -> Rules {
        guard let path = nearest(to: cassettePath) else { return Rules() }
        return try parse(Disk.read(path), path: path).loadingDescriptors(from: Paths.folder(of: path))
    }

    /// The OpenAPI files that the nearest rule file above a cassette names.
    package static func specPaths(for cassettePath: String) throws -> [String] {
        guard let path = nearest(to: cassettePath) else { return [] }
        let reader = JSONObjectReader(path: path, text: try Disk.read(path))
        let names = try reader.root()[specKey].map { try reader.strings($0, specKey) } ?? []
        return names.map(\.content.string).map { $0.hasPrefix("/") ? $0 : Paths.join(Paths.folder(of: path), $0) }
    }

    private static func nearest(to cassettePath: String) -> String? {
        let folder = Paths.absolute(Paths.folder(of: cassettePath))
        return Paths.folders(above: Paths.join(folder, name)).map { Paths.join($0, name) }.first(where: Paths.exists)
    }

    /// Reads a rule file. The rules may be at the top level, or under `rules` as they are in a cassette.
    package static func parse(_ text: Bytes, path: String) throws -> Rules {
        let reader = JSONObjectReader(path: path, text: text)
        let root = try reader.root()
        if root.members.count(where: { $0.name != specKey }) == 1, let nested = root["rules"] {
            return try reader.rules(nested)
        }
        return try reader.rules(root, otherKeys: [Bytes(specKey)])
    }
}

extension JSONObjectReader {
    package func rules(_ object: JSONValue) throws -> Rules { try rules(object, otherKeys: []) }

    fileprivate func rules(_ object: JSONValue, otherKeys: [Bytes]) throws -> Rules {
        try checkKeys(of: object, "the rules", allowed: RuleKind.all.map { Bytes($0.key) } + otherKeys)
        var rules: [Rule] = []
        for kind in RuleKind.all {
            for item in try object[kind.key].map({ try strings($0, kind.key) }) ?? [] {
                do {
                    rules.append(try Rule(kind, parsing: item.content.string))
                } catch {
                    throw failure("\(error)", at: item)
                }
            }
        }
        return Rules(rules)
    }
}

extension Rules {
    /// The value of `rules` in a file, or nil if there is no rule.
    package var output: JSONOutput? {
        guard !all.isEmpty else { return nil }
        return .members(
            RuleKind.all.map { kind in
                let texts = self[kind].map(\.description)
                return (kind.key, texts.first.map { kind.choices.isEmpty ? .strings(texts) : .string($0) })
            })
    }
}
