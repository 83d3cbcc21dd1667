/// What one of the app's models reads of a response.
package struct SavedModel: Equatable, Sendable {
    /// How the decoder turns the keys of a body into those of the model. The raw values are words of the file.
    package enum KeyStrategy: String, CaseIterable, Sendable {
        case exact, snakeCase, custom
    }

    package var root: Shape
    /// The shapes that references name, at any depth.
    package var types: [String: Shape] = [:]
    package var keyStrategy: KeyStrategy = .exact
    /// Stands for the declarations of the Swift types. Only a model that was watched has one.
    package var fingerprint: String?
    /// For a stream, the types of event that the model read. It is nil if the model reads the whole body.
    package var eventTypes: [String]?
    /// Whether the app may not read all of that with this model. It was seen to read only some events of a type, or
    /// one of several equal responses.
    package var isTentative: Bool = false
    /// The test that has read the response, if the cassette is not named after it.
    package var test: String?
    /// Whether it is a list of format version 2. That has only the recorded fields, and only their kinds.
    package var isList: Bool = false

    package init(root: Shape, keyStrategy: KeyStrategy = .exact, eventTypes: [String]? = nil, isList: Bool = false) {
        self.root = root
        self.keyStrategy = keyStrategy
        self.eventTypes = eventTypes
        self.isList = isList
    }

    /// The shape that a reference names.
    package func shape(named name: String) -> Shape { types[name] ?? .untested }

    var recordedTexts: [String] {
        ([root] + types.values).flatMap(\.recordedTexts) + (eventTypes ?? [])
    }

    /// The names that a shape refers to, directly or through others.
    package static func names(reachedFrom root: Shape, shape: (String) -> Shape?) -> [String] {
        var names: [String] = []
        var seen: Set<String> = []
        var waiting = [root]
        while let next = waiting.popLast() {
            for name in next.withDescendants.compactMap(\.reference) where seen.insert(name).inserted {
                names.append(name)
                if let named = shape(name) { waiting.append(named) }
            }
        }
        return names
    }
}
