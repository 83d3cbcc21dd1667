import CassetteCore

/// Turns schemas into shapes, one level at a time. A shape refers to those inside it by name, so only
/// what the app uses is ever read, and a schema may hold itself.
package final class SpecSchemas {
    /// Choices inside an `allOf` multiply. A place with more ways than this is unknown.
    private static let mostAlternatives: Int = 500
    /// How many references, `allOf`s and choices may lie between a place and its keywords.
    private static let depthLimit: Int = 64
    private static let dateTimeLayouts: [String] = ["Z", "+00:00", ".0Z", ".0+00:00"].map { "0000-00-00T00:00:00" + $0 }

    /// The first error in a schema. The place itself is left unknown, so that the caller can finish its walk.
    private(set) var failure: (any Error)?
    private let files: SpecFiles
    /// The keyword that marks a field which only the other side sends.
    private let otherSideKeyword: String
    private var schemasByName: [String: [SpecNode]] = [:]
    private var shapes: [String: Shape] = [:]
    private var unsupportedKeywords: [String: String] = [:]
    private var alternativesByNode: [String: [Constraints]] = [:]

    init(files: SpecFiles, side: FieldPath.Side) {
        self.files = files
        otherSideKeyword = side == .response ? "writeOnly" : "readOnly"
    }

    /// The shape of a value that must meet all these schemas.
    func reference(to schemas: [SpecNode]) -> Shape {
        // A bare reference is named by its target, so that all uses of a schema share their findings.
        let targets = schemas.map { schema in
            schema.value.members.count == 1 ? (try? files.resolved(schema)) ?? schema : schema
        }
        let distinct = targets.distinct(by: \.identity)
        let name = distinct.map(\.identity).joined(separator: " ")
        schemasByName[name] = distinct
        return Shape(reference: name)
    }

    func shape(named name: String) -> Shape {
        if let known = shapes[name] { return known }
        var shape = Shape.untested
        do {
            var all = [Constraints()]
            for schema in schemasByName[name] ?? [] { all = product(all, try alternatives(of: schema, inside: [])) }
            if let keyword = all.lazy.compactMap(\.unsupportedKeyword).first {
                unsupportedKeywords[name] = keyword
            } else {
                let parts = all.map(self.shape(of:))
                shape = parts.count == 1 ? parts[0] : Shape(.anyOf, parts)
            }
        } catch {
            if failure == nil { failure = error }
        }
        shapes[name] = shape
        return shape
    }

    /// What makes a named shape unknown, if anything does.
    func unsupportedKeyword(in name: String) -> String? {
        _ = shape(named: name)
        return unsupportedKeywords[name]
    }

    /// Whether an object has no fields but those that it lists.
    func isClosed(_ object: Shape) -> Bool {
        object.child(.anyKey)?.reference.map(shape(named:)) == Shape(.anyOf, [])
    }

    /// Whether some alternative requires the field to which these steps lead.
    func requires(_ steps: [FieldPath.Step], in root: Shape) -> Bool {
        var places = [root]
        for step in steps {
            let resolved = places.compactMap(\.reference).distinct(by: \.self).map(shape(named:))
            places = resolved.flatMap { [$0] + $0.parts }.compactMap { container in
                if case .index = step { return container.child(.anyIndex) }
                return container.child(step) ?? container.child(.anyKey)?.orAbsent
            }
        }
        return places.contains { !$0.mayBeAbsent }
    }

    /// - Parameter outer: The schemas for the same value that have led here.
    private func alternatives(of schema: SpecNode, inside outer: [String]) throws -> [Constraints] {
        if let allowsAll = schema.value.boolean { return allowsAll ? [Constraints()] : [] }
        guard schema.value.kind == .object else {
            throw schema.failure("a schema must be an object, not \(schema.value.raw.string.shortened(to: 40))")
        }
        let identity = schema.identity
        if let known = alternativesByNode[identity] { return known }
        // A base that lists its subtypes is reached again from each of them.
        if outer.contains(identity) { return [try Constraints(schema)] }
        guard outer.count < Self.depthLimit else { return Self.unknown("more than \(Self.depthLimit) nested schemas") }
        let inside = outer + [identity]

        var all = [try Constraints(schema)]
        if let reference = schema.value["$ref"]?.string {
            // This throws for references that go round in a circle.
            _ = try files.resolved(schema)
            all = product(all, try alternatives(of: files.target(of: reference, from: schema), inside: inside))
        }
        for part in schema["allOf"]?.elements ?? [] { all = product(all, try alternatives(of: part, inside: inside)) }
        for keyword in ["anyOf", "oneOf"] {
            guard let choices = schema[keyword]?.elements else { continue }
            var chosen: [Constraints] = []
            for choice in choices where chosen.count <= Self.mostAlternatives {
                chosen += try alternatives(of: choice, inside: inside).map { tagging($0, as: choice, of: schema) }
            }
            all = product(all, chosen)
        }
        // Specs of every version use it, and mean by it that null is allowed whatever else they say.
        if schema.flag("nullable") || schema.flag("x-nullable") {
            var null = Constraints()
            null.kinds = [.null]
            all.append(null)
        }
        alternativesByNode[identity] = all
        return all
    }

    private func tagging(_ constraints: Constraints, as choice: SpecNode, of schema: SpecNode) -> Constraints {
        guard let key = schema["discriminator"]?.value["propertyName"]?.string,
            let reference = choice.value["$ref"]?.string
        else {
            return constraints
        }
        let name = String(reference.split(separator: "/").last ?? "")
        let mapping = schema["discriminator"]?["mapping"]?.members ?? []
        let mapped = mapping.filter { [reference, name].contains($0.node.value.string) }.map(\.name)
        var tagged = constraints
        tagged.tags[key] = mapped.isEmpty ? [name] : mapped
        return tagged
    }

    private func product(_ left: [Constraints], _ right: [Constraints]) -> [Constraints] {
        guard left.count * right.count <= Self.mostAlternatives else {
            return Self.unknown("more than \(Self.mostAlternatives) alternatives")
        }
        return left.flatMap { one in right.map(one.merging) }.filter { !$0.isImpossible }
    }

    private static func unknown(_ reason: String) -> [Constraints] {
        var unknown = Constraints()
        unknown.unsupportedKeyword = reason
        return [unknown]
    }

    private func shape(of constraints: Constraints) -> Shape {
        var shape = Shape(kinds: constraints.kinds, format: format(of: constraints))
        shape.lowest = constraints.lowest
        shape.highest = constraints.highest
        shape.hasRequiredList = constraints.hasRequiredList
        if let values = constraints.values {
            shape.kinds.formIntersection(values.map(\.kind))
            shape.values = values.filter { shape.kinds.contains($0.kind) }.map(\.raw)
        }
        if shape.kinds.contains(.object) {
            let required = Set(constraints.required)
            for key in (constraints.keys + constraints.required).distinct(by: \.self) {
                let schemas = constraints.properties[key] ?? constraints.otherProperties
                if schemas.contains(where: isOfOtherSide) { continue }
                var child = reference(to: schemas)
                if let tags = constraints.tags[key], !listsValues(schemas) {
                    child = Shape(kinds: [.string])
                    child.values = tags.map { JSONOutput.string($0).rendered(.compact) }
                }
                child.mayBeAbsent = !required.contains(key)
                shape.children.append(Shape.Child(step: .key(key), shape: child))
            }
            if !constraints.otherProperties.isEmpty {
                shape.children.append(Shape.Child(step: .anyKey, shape: reference(to: constraints.otherProperties)))
            }
        }
        if shape.kinds.contains(.array), !constraints.items.isEmpty {
            shape.children.append(Shape.Child(step: .anyIndex, shape: reference(to: constraints.items)))
        }
        return shape
    }

    /// Before OpenAPI 3.1 nothing may stand beside a `$ref`, so specs also put the keyword in an `allOf` with it.
    private func isOfOtherSide(_ schema: SpecNode) -> Bool {
        let parts = [schema] + (schema["allOf"]?.elements ?? [])
        return parts.contains { part in
            part.flag(otherSideKeyword) || (try? files.resolved(part))?.flag(otherSideKeyword) == true
        }
    }

    /// A branch's own `const` or `enum` knows its tag better than the discriminator does.
    private func listsValues(_ schemas: [SpecNode]) -> Bool {
        schemas.contains { $0.value["const"] != nil || $0.value["enum"] != nil }
    }

    private func format(of constraints: Constraints) -> ValueFormat? {
        let hasIntegerFormat = ["int", "uint"].contains { constraints.format?.hasPrefix($0) == true }
        if constraints.isInteger || hasIntegerFormat && constraints.kinds.contains(.number) {
            let bits = constraints.format.flatMap { Int($0.drop { !$0.isNumber }) }
            guard let bits, [8, 16, 32, 64].contains(bits) else { return .wholeNumber }
            return .integer(bits: bits, isSigned: constraints.format?.hasPrefix("u") != true)
        }
        guard !constraints.kinds.contains(.number) else { return nil }
        switch constraints.format {
        case "uuid": return .uuid
        case "date-time": return .date(layouts: Self.dateTimeLayouts)
        case "date": return .date(layouts: ["0000-00-00"])
        default: return nil
        }
    }
}
