/// The `.cassette.json` file, whose rules hold for every cassette at or below its folder.
package enum RuleFile {
    package static let name: String = ".cassette.json"

    /// The rules of the nearest rule file above a cassette, which need not exist yet.
    package static func inherited(by cassettePath: String) throws -> Rules {
        let folder = Paths.absolute(Paths.folder(of: cassettePath))
        let candidates = Paths.folders(above: Paths.join(folder, name)).map { Paths.join($0, name) }
        guard let path = candidates.first(where: Paths.exists) else { return Rules() }
        return try parse(Disk.read(path), path: path).loadingDescriptors(from: Paths.folder(of: path))
    }

    /// Reads a rule file. The rules may be at the top level, or under `rules` as they are in a cassette.
    package static func parse(_ text: Bytes, path: String) throws -> Rules {
        let reader = JSONObjectReader(path: path, text: text)
        let root = try reader.root()
        return try reader.rules(root.members.count == 1 ? root["rules"] ?? root : root)
    }
}

extension JSONObjectReader {
    package func rules(_ object: JSONValue) throws -> Rules {
        try checkKeys(of: object, "the rules", allowed: RuleKind.all.map { Bytes($0.key) })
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
