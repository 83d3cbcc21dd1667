/// Writes a model's shape. Most are one line, such as `[Tag] or null or absent`. The others are objects with that line
/// as their `type`.
extension Shape {
    /// The words that name a shape with nothing inside it. No type of the app is saved under one of them.
    package static let words: [(word: String, shape: Shape)] =
        [
            ("String", Shape(kinds: [.string])), ("Double", Shape(kinds: [.number])),
            ("Bool", Shape(kinds: [.boolean])), ("object", Shape(kinds: [.object])), ("array", Shape(kinds: [.array])),
            ("nothing", Shape(kinds: [])), ("ignored", .ignored), ("anything", .unknown), ("untested", .untested),
        ] + ValueFormat.named.map { ($0.name, Shape(kinds: [$0.kind], format: $0)) }

    /// - Parameter heading: Members that come before the shape's own.
    func output(heading: [(key: String, value: JSONOutput?)] = []) -> JSONOutput {
        if heading.allSatisfy({ $0.value == nil }), let line { return .string(line) }
        if let line { return .members(heading + [("type", .string(line))]) }
        var fields: [(key: String, value: JSONOutput?)] = []
        var positions: [(key: String, value: JSONOutput?)] = []
        for child in children {
            if case .key(let key) = child.step { fields.append((key, child.shape.output())) }
            if case .index(let index) = child.step { positions.append((String(index), child.shape.output())) }
        }
        var layouts: JSONOutput?
        if case .date(let all)? = format { layouts = .strings(all) }
        let isImplied = typeLine == "object" && !fields.isEmpty || typeLine == "nothing" && !parts.isEmpty
        let own: [(key: String, value: JSONOutput?)] = [
            ("type", isImplied ? nil : .string(typeLine)),
            ("layouts", layouts),
            (hasOtherValues ? "testedValues" : "values", values.map { .array($0.map(JSONOutput.verbatim)).onOneLine }),
            ("minimum", minimum.map(JSONOutput.integer)),
            ("minCount", counts.map { .integer($0.lowerBound) }),
            ("maxCount", counts.flatMap { $0.upperBound == .max ? nil : .integer($0.upperBound) }),
            ("otherwise", otherwise == .fails ? nil : .string(otherwise.rawValue)),
            ("fields", fields.isEmpty ? nil : .members(fields)),
            ("entries", child(.anyKey)?.output()),
            ("positions", positions.isEmpty ? nil : .members(positions)),
            ("elements", child(.anyIndex)?.output()),
            (combination.rawValue, parts.isEmpty ? nil : .array(parts.map { $0.output() })),
        ]
        let output = JSONOutput.members(heading + own)
        return children.isEmpty && parts.isEmpty && layouts == nil ? output.onOneLine : output
    }

    /// The shape as one line, or nil if it needs an object.
    private var line: String? {
        var bare = self
        bare.mayBeAbsent = false
        if !acceptsEveryKind { bare.kinds.remove(.null) }
        if let word = Self.words.first(where: { $0.shape == bare })?.word { return word + suffix }
        if let reference, bare == Shape(reference: reference) { return reference + suffix }
        guard let only = children.first, bare == Shape(each: only.step, only.shape), let inner = only.shape.line else {
            return nil
        }
        if only.step == .anyIndex { return "[\(inner)]" + suffix }
        return only.step == .anyKey ? "{\(inner)}" + suffix : nil
    }

    /// The line for the kinds, the format and the reference alone.
    private var typeLine: String {
        if let reference { return reference + suffix }
        var bare = Shape(kinds: acceptsEveryKind ? kinds : kinds.subtracting([.null]))
        bare.isUnknown = isUnknown
        let word = format?.name ?? Self.words.first { $0.shape == bare }?.word
        return (word ?? "nothing") + suffix
    }

    private var acceptsEveryKind: Bool { kinds.count == JSONValue.Kind.allCases.count }

    private var suffix: String {
        let isNullable = kinds.contains(.null) && !acceptsEveryKind
        return (isNullable ? " or null" : "") + (mayBeAbsent ? " or absent" : "")
    }
}

extension JSONObjectReader {
    private static let shapeKeys: [Bytes] = [
        "type", "layouts", "values", "testedValues", "minimum", "minCount", "maxCount", "otherwise", "fields",
        "entries", "positions", "elements", "anyOf", "allOf", "branches",
    ]

    /// - Parameters:
    ///   - names: The types that it may refer to.
    ///   - headingKeys: Further keys that the caller reads.
    func shape(_ value: JSONValue, names: Set<String>, headingKeys: [Bytes] = []) throws -> Shape {
        if let line = value.string { return try shape(ofLine: line[...], at: value, names: names, depth: 0) }
        try checkKeys(of: value, "a type", allowed: Self.shapeKeys + headingKeys)
        var found = Shape(kinds: value["fields"] == nil ? [] : [.object])
        if let type = value["type"] {
            found = try shape(ofLine: string(type, "type").string[...], at: type, names: names, depth: 0)
        }
        try readLimits(of: value, into: &found)
        for member in try members("fields", of: value) {
            found.children.append(Shape.Child(step: .key(member.name), shape: try shape(member.value, names: names)))
        }
        for member in try members("positions", of: value) {
            guard let index = Int(member.name), index >= 0 else {
                throw failure("the keys of \"positions\" are whole numbers from 0", at: member.key)
            }
            found.children.append(Shape.Child(step: .index(index), shape: try shape(member.value, names: names)))
        }
        for (key, step) in [("entries", FieldPath.Step.anyKey), ("elements", .anyIndex)] {
            guard let inner = value[key] else { continue }
            found.children.append(Shape.Child(step: step, shape: try shape(inner, names: names)))
        }
        for combination in Shape.Combination.allCases {
            guard let parts = value[combination.rawValue] else { continue }
            guard found.parts.isEmpty else { throw failure("a type has one of anyOf, allOf and branches", at: parts) }
            found.combination = combination
            found.parts = try array(parts, combination.rawValue).map { try shape($0, names: names) }
        }
        return found
    }

    /// The value of a key that holds one of a few words.
    func word<Word: RawRepresentable<String> & CaseIterable>(_ key: String, in object: JSONValue) throws -> Word? {
        guard let value = object[key] else { return nil }
        guard let word = value.string.flatMap(Word.init) else {
            let words = Word.allCases.map(\.rawValue).joined(separator: ", ")
            throw failure("\"\(key)\" must be one of \(words)", at: value)
        }
        return word
    }

    private func readLimits(of object: JSONValue, into shape: inout Shape) throws {
        if let layouts = object["layouts"] {
            shape.format = .date(layouts: try strings(layouts, "layouts").map(\.content.string))
        }
        if let values = object["values"] ?? object["testedValues"] {
            shape.values = try array(values, "values").map(\.raw)
            shape.hasOtherValues = object["values"] == nil
        }
        shape.minimum = try object["minimum"].map { try integer($0, "minimum", in: Int.min...Int.max) }
        if object["minCount"] != nil || object["maxCount"] != nil {
            let fewest = try object["minCount"].map { try integer($0, "minCount", in: 0...Int.max) } ?? 0
            let most = try object["maxCount"].map { try integer($0, "maxCount", in: fewest...Int.max) } ?? Int.max
            shape.counts = fewest...most
        }
        if let otherwise: Shape.Otherwise = try word("otherwise", in: object) { shape.otherwise = otherwise }
    }

    private func members(_ key: String, of object: JSONValue) throws -> [JSONValue.Member] {
        guard let value = object[key] else { return [] }
        guard value.kind == .object else { throw failure("\"\(key)\" must be an object", at: value) }
        return value.members
    }

    private func shape(ofLine line: Substring, at value: JSONValue, names: Set<String>, depth: Int) throws -> Shape {
        guard depth < Limits.bodyDepth else { throw failure("this type is nested too deeply", at: value) }
        func inner(_ part: Substring) throws -> Shape {
            try shape(ofLine: part, at: value, names: names, depth: depth + 1)
        }
        if line.hasSuffix(" or absent") { return try inner(line.dropLast(" or absent".count)).orAbsent }
        if line.hasSuffix(" or null") {
            var nullable = try inner(line.dropLast(" or null".count))
            nullable.kinds.insert(.null)
            return nullable
        }
        if line.first == "[", line.last == "]" { return Shape(each: .anyIndex, try inner(line.dropFirst().dropLast())) }
        if line.first == "{", line.last == "}" { return Shape(each: .anyKey, try inner(line.dropFirst().dropLast())) }
        if let known = Shape.words.first(where: { $0.word == line }) { return known.shape }
        guard names.contains(String(line)) else {
            throw failure("\"models\" has no type \"\(String(line).shortened(to: 60).printable)\"", at: value)
        }
        return Shape(reference: String(line))
    }
}
