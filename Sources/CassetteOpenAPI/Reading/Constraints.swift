import CassetteCore

/// One way to meet a schema, with its references, `allOf` and choices worked out. The schemas of what is inside it are
/// not yet read, and each is a list that must all hold.
struct Constraints {
    /// These can allow what the supported keywords beside them forbid, or lead to a schema that is not followed.
    private static let unsupportedKeywords: [String] = [
        "patternProperties", "prefixItems", "$dynamicRef", "$recursiveRef",
    ]
    /// A schema under one of these describes the fields or elements that the other keywords leave out.
    private static let remainderKeywords: [String] = ["unevaluatedProperties", "unevaluatedItems"]
    private static let typingKeywords: [String] = ["type", "enum", "const"]
    private static let combiningKeywords: [String] = ["$ref", "allOf", "anyOf", "oneOf"]
    private static let kindsByType: [String: JSONValue.Kind] = [
        "null": .null, "boolean": .boolean, "integer": .number, "number": .number, "string": .string, "array": .array,
        "object": .object,
    ]

    var kinds: Set<JSONValue.Kind> = Set(JSONValue.Kind.allCases)
    var values: [JSONValue]?
    var isInteger: Bool = false
    var format: String?
    /// The least and the greatest whole number that it allows.
    var lowest: Double = -.infinity
    var highest: Double = .infinity
    var keys: [String] = []
    var properties: [String: [SpecNode]] = [:]
    var otherProperties: [SpecNode] = []
    var required: [String] = []
    var hasRequiredList: Bool = false
    var items: [SpecNode] = []
    /// The value of a tag that a discriminator implies.
    var tags: [String: [String]] = [:]
    var unsupportedKeyword: String?

    init() {}

    /// Reads the keywords of one schema that involve no other schema for the same value.
    init(_ schema: SpecNode) throws {
        if let type = schema.value["type"] {
            let names = (type.kind == .array ? type.elements : [type]).map { $0.string ?? $0.raw.string }
            if let odd = names.first(where: { Self.kindsByType[$0] == nil }) {
                unsupportedKeyword = "the type \(odd.shortened(to: 40))"
            }
            kinds = Set(names.compactMap { Self.kindsByType[$0] })
            isInteger = names.contains("integer") && !names.contains("number")
        }
        if let listed = schema.value["enum"] {
            guard listed.kind == .array else { throw schema.failure("an \"enum\" must be a list") }
            values = listed.elements
        }
        if let constant = schema.value["const"] { values = Self.common(values, [constant]) }
        format = schema.value["format"]?.string
        readBounds(of: schema)
        if let listed = schema.value["properties"], listed.kind != .object, listed.kind != .null {
            throw schema.failure("\"properties\" must be an object")
        }
        for (name, property) in schema["properties"]?.members ?? []
        where properties.updateValue([property], forKey: name) == nil {
            keys.append(name)
        }
        if let others = schema["additionalProperties"] { otherProperties = [others] }
        required = (schema.value["required"]?.elements ?? []).compactMap(\.string)
        hasRequiredList = schema.value["required"]?.kind == .array
        if let element = schema["items"] {
            if element.value.kind == .array { unsupportedKeyword = "a list of items" } else { items = [element] }
        }
        if let keyword = Self.unsupportedKeywords.first(where: { schema.value[$0] != nil }) {
            unsupportedKeyword = keyword
        }
        for keyword in Self.remainderKeywords where schema.value[keyword]?.members.isEmpty == false {
            unsupportedKeyword = keyword
        }
        for keyword in ["then", "else"] where Self.describesMore(schema.value[keyword], than: schema.value) {
            unsupportedKeyword = keyword
        }
    }

    /// Whether no value meets it.
    var isImpossible: Bool { unsupportedKeyword == nil && (kinds.isEmpty || values?.isEmpty == true) }

    /// What a value must be to meet both.
    func merging(_ other: Constraints) -> Constraints {
        var both = self
        both.kinds.formIntersection(other.kinds)
        both.values = Self.common(values, other.values)
        both.isInteger = isInteger || other.isInteger
        both.format = format ?? other.format
        both.keys += other.keys.filter { properties[$0] == nil }
        if !other.keys.isEmpty || !other.otherProperties.isEmpty {
            for key in both.keys {
                both.properties[key] =
                    (properties[key] ?? otherProperties) + (other.properties[key] ?? other.otherProperties)
            }
        }
        both.otherProperties += other.otherProperties
        both.required += other.required
        both.hasRequiredList = hasRequiredList || other.hasRequiredList
        both.lowest = max(lowest, other.lowest)
        both.highest = min(highest, other.highest)
        both.items += other.items
        both.tags.merge(other.tags) { own, _ in own }
        both.unsupportedKeyword = unsupportedKeyword ?? other.unsupportedKeyword
        return both
    }

    /// An exclusive bound is a flag up to OpenAPI 3.0, and a number of its own from 3.1 on.
    private mutating func readBounds(of schema: SpecNode) {
        if let bound = schema.value["minimum"]?.double {
            lowest = schema.flag("exclusiveMinimum") ? bound.rounded(.down) + 1 : bound.rounded(.up)
        }
        if let bound = schema.value["maximum"]?.double {
            highest = schema.flag("exclusiveMaximum") ? bound.rounded(.up) - 1 : bound.rounded(.down)
        }
        if let bound = schema.value["exclusiveMinimum"]?.double { lowest = max(lowest, bound.rounded(.down) + 1) }
        if let bound = schema.value["exclusiveMaximum"]?.double { highest = min(highest, bound.rounded(.up) - 1) }
    }

    /// Whether a conditional schema may give a type to a place that has none without it. Otherwise it only narrows.
    private static func describesMore(_ conditional: JSONValue?, than base: JSONValue?) -> Bool {
        guard let conditional, conditional.kind == .object else { return false }
        if combiningKeywords.contains(where: { conditional[$0] != nil }) { return true }
        let hasOwnType = (typingKeywords + combiningKeywords).contains { base?[$0] != nil }
        if !hasOwnType, typingKeywords.contains(where: { conditional[$0] != nil }) { return true }
        for property in conditional["properties"]?.members ?? [] {
            if describesMore(property.value, than: base?["properties"]?[property.name]) { return true }
        }
        return ["items", "additionalProperties"].contains { describesMore(conditional[$0], than: base?[$0]) }
            || ["then", "else"].contains { describesMore(conditional[$0], than: base) }
    }

    private static func common(_ left: [JSONValue]?, _ right: [JSONValue]?) -> [JSONValue]? {
        guard let left, let right else { return left ?? right }
        let allowed = Set(right.map(\.canonical))
        return left.filter { allowed.contains($0.canonical) }
    }
}
