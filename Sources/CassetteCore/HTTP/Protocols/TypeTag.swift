/// The field that says which kind of thing an element or an event is, as `"type": "function_call"` does.
package struct TypeTag: Equatable {
    package let key: String

    package init(key: String) {
        self.key = key
    }

    /// Returns nil unless all of the old objects and some of the new ones have a tag under one key.
    ///
    /// If the new ones have lost the tag, all are compared together, which reports that loss.
    package init?(old: [JSONValue], new: [JSONValue]) {
        let found = DriftWords.typeTags.first { key in
            old.allSatisfy { $0[key]?.kind == .string } && new.contains { $0[key]?.kind == .string }
        }
        guard let found else { return nil }
        key = found
    }

    package func value(in element: JSONValue) -> String? { element[key]?.string }

    /// The tag of one value, under whichever key it has one.
    package static func value(in element: JSONValue) -> String? {
        DriftWords.typeTags.lazy.compactMap { element[$0]?.string }.first
    }
}

extension [JSONValue] {
    /// The keys that any of these objects has.
    package var allKeys: Set<Bytes> {
        var keys: Set<Bytes> = []
        for object in self { object.forEachMember { keys.insert($0.key.content) } }
        return keys
    }

    /// The keys of these objects, and those of the objects in their fields and in the lists there.
    package var keyPaths: Set<[Bytes]> {
        var paths: Set<[Bytes]> = []
        for member in flatMap(\.members) {
            paths.insert([member.key.content])
            for key in ([member.value] + member.value.elements).allKeys { paths.insert([member.key.content, key]) }
        }
        return paths
    }
}
