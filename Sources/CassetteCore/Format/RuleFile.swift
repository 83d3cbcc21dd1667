/// The `.cassette.json` file, whose rules hold for every cassette at or below its folder.
package enum RuleFile {
    package static let name: String = ".cassette.json"

    /// The rules of the nearest rule file above a cassette, which need not exist yet.
    package static func inherited(by cassettePath: String) throws -> Rules {
        var folder = URL(fileURLWithPath: Paths.folder(of: cassettePath)).standardizedFileURL.path
        while true {
            let path = Paths.join(folder, name)
            if Paths.exists(path) { return try parse(Disk.read(path), path: path) }
            guard folder != Paths.folder(of: folder) else { return Rules() }
            folder = Paths.folder(of: folder)
        }
    }

    /// The rules may stand at the top, or under `rules` as they do in a cassette.
    package static func parse(_ text: Bytes, path: String) throws -> Rules {
        let root: JSONValue
        do { root = try JSONValue(parsing: text) } catch { throw error.located(in: path, text: text) }
        return try JSONObjectReader(path: path, text: text).rules(
            root.members.count == 1 ? root["rules"] ?? root : root)
    }
}

extension JSONObjectReader {
    package func rules(_ object: JSONValue) throws -> Rules {
        var rules = Rules()
        let lists = try values(of: object, "the rules", keys: Rules.Name.allCases.map { Bytes($0.rawValue) })
        for case (let name, let list?) in zip(Rules.Name.allCases, lists) {
            for item in try strings(list, name.rawValue) {
                do {
                    try rules.add(name, item.content.string)
                } catch {
                    throw failure("\(error)", at: item)
                }
            }
        }
        return rules
    }
}

extension Rules {
    /// Nil if there is no rule.
    package var output: JSONOutput? {
        guard self != Rules() else { return nil }
        return .members(
            Name.allCases.map { name in
                let texts = self[name]
                return (name.rawValue, texts.first.map { name == .repeat ? .string($0) : .strings(texts) })
            })
    }
}
