import CassetteCore

/// Tells whether a decoder takes a key of a body for a saved one that is spelled in another way.
package struct KeyMatcher {
    private let strategy: SavedModel.KeyStrategy
    private var foldedKeys: [String: String] = [:]

    package init(strategy: SavedModel.KeyStrategy) {
        self.strategy = strategy
    }

    /// A custom strategy is not saved. For one, it says whether the keys differ only in case and separators.
    package mutating func reads(_ step: FieldPath.Step, as saved: FieldPath.Step) -> Bool {
        guard strategy != .exact, case .key(let key) = step, case .key(let savedKey) = saved else {
            return step == saved
        }
        guard folded(key) == folded(savedKey) else { return false }
        return strategy == .custom || Self.fromSnakeCase(key) == Self.fromSnakeCase(savedKey)
    }

    /// What `convertFromSnakeCase` makes of a key. Foundation does not publish the function, so a decoder is asked.
    static func fromSnakeCase(_ key: String) -> String {
        guard key.utf8.contains(.underscore) else { return key }
        let decoder = JSONDecoder()
        decoder.keyDecodingStrategy = .convertFromSnakeCase
        let object = JSONOutput.members([(key, .null)]).rendered(.compact)
        return (try? decoder.decode(OnlyKey.self, from: object.data))?.key ?? key
    }

    private mutating func folded(_ key: String) -> String {
        if let known = foldedKeys[key] { return known }
        let folded = Words.folded(key)
        foldedKeys[key] = folded
        return folded
    }
}

private struct OnlyKey: Decodable {
    let key: String?

    init(from decoder: any Decoder) throws {
        key = try decoder.container(keyedBy: AnyKey.self).allKeys.first?.stringValue
    }
}

/// A coding key for any name or position.
struct AnyKey: CodingKey {
    let stringValue: String
    var intValue: Int?

    init(stringValue: String) {
        self.stringValue = stringValue
    }

    init(intValue: Int) {
        stringValue = "Index \(intValue)"
        self.intValue = intValue
    }
}
