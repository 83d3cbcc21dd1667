import CassetteCore
import CassetteDrift

/// Finds what a spec allows and a model cannot read. Whatever the spec leaves out is unknown, and no finding.
final class Coverage {
    /// A spec and a model that both hold themselves end by their names. This ends any that nest without repeating.
    private static let depthLimit: Int = 150
    /// The paths through types that share types multiply. Past this many findings, a type keeps only the nearest of each.
    private static let mostFindingsOfType: Int = 2000

    private let schemas: SpecSchemas
    private let model: SavedModel
    private let name: String
    /// Whether the findings will be set against those of another version. Each field that is read and that the spec does
    /// not list is then a finding, so that the two show what is gone.
    private let comparesVersions: Bool
    private var known: [[String]: [Finding]] = [:]
    private var keys: KeyMatcher
    private var depth: Int = 0

    init(of model: SavedModel, named name: String, schemas: SpecSchemas, comparesVersions: Bool) {
        self.schemas = schemas
        self.model = model
        self.name = name
        self.comparesVersions = comparesVersions
        keys = KeyMatcher(strategy: model.keyStrategy)
    }

    /// The fields of the findings start at the value.
    func findings(_ spec: Shape, _ read: Shape) -> [Finding] {
        guard !read.isUnknown, read != .ignored, depth < Self.depthLimit else { return [] }
        depth += 1
        defer { depth -= 1 }
        if let specName = spec.reference {
            if let keyword = schemas.unsupportedKeyword(in: specName) {
                return [
                    Finding(
                        evidence: .specUnreadable, field: .responseBody, claim: "the spec uses \(keyword)",
                        consequence: "check cannot read that")
                ]
            }
            let allowed = schemas.shape(named: specName)
            guard let typeName = read.reference, read.values == nil else { return findings(allowed, read) }
            // The place decides about null, and its type about the rest.
            let ofNull = allows(.null, allowed) ? findings(Shape(kinds: [.null]), read) : []
            return ofNull + catching(findings(ofType: typeName, against: specName), in: read)
        }
        if !spec.parts.isEmpty {
            return spec.parts.flatMap { findings($0, read) }.distinct { "\($0.isImplied) \($0.statement)" }
        }
        if let values = spec.values {
            return values.compactMap { try? JSONValue(parsing: $0) }.compactMap { finding(ofValue: $0, read) }
        }
        // With no type, the spec says only what is inside the value.
        var kinds = JSONValue.Kind.allCases.filter(spec.kinds.contains)
        if kinds.count == JSONValue.Kind.allCases.count {
            kinds = spec.children.map { $0.step == .anyIndex ? JSONValue.Kind.array : .object }.distinct(by: \.self)
        }
        return kinds.flatMap { findings(of: $0, in: spec, read) }
    }

    private func allows(_ kind: JSONValue.Kind, _ spec: Shape) -> Bool {
        let isStated = spec.kinds.contains(kind) && spec.kinds.count < JSONValue.Kind.allCases.count
        return isStated || spec.parts.contains { allows(kind, $0) }
    }

    /// Compares a named schema, apart from null, with a named type. Each pair is compared once.
    private func findings(ofType typeName: String, against specName: String) -> [Finding] {
        let pair = [specName, typeName]
        if let found = known[pair] { return found }
        known[pair] = []
        var type = model.shape(named: typeName)
        type.kinds.insert(.null)
        var found = findings(schemas.shape(named: specName), type)
        // A finding about the value itself belongs to each place that has it.
        for index in found.indices where found[index].origin == nil && !found[index].field.steps.isEmpty {
            found[index].origin = "\(name) \(pair) \(found[index].statement)"
        }
        if found.count > Self.mostFindingsOfType { found = shortened(found) }
        known[pair] = found
        return found
    }

    /// Keeps the nearest of each finding. A change between two versions may lie among the others, so one more finding
    /// stands for them all, and differs if they do.
    private func shortened(_ found: [Finding]) -> [Finding] {
        let nearest = found.onceForEachOrigin
        guard comparesVersions, nearest.count < found.count else { return nearest }
        let rest = Finding(
            evidence: .specUnreadable, field: .responseBody,
            claim: "has changed, and has over \(grouped(Self.mostFindingsOfType)) findings",
            consequence: "check compares only the nearest of each", digest: Set(found.map(\.statement)).hashValue)
        return nearest + [rest]
    }

    private func finding(ofValue value: JSONValue, _ read: Shape) -> Finding? {
        guard value.kind != .null else { return findings(Shape(kinds: [.null]), read).first }
        guard
            let misfit = ModelFitter.fit(value, to: read, resolving: model.shape(named:)).misfits.min(by: {
                $0.effect == .fails && $1.effect != .fails
            })
        else { return nil }
        let consequence = misfit.isNewCase ? "does not know it" : "needs \(Self.withArticle(misfit.need))"
        return finding("may be \(value.raw.string.shortened(to: 60))", consequence, misfit.effect).first
    }

    private func findings(of kind: JSONValue.Kind, in spec: Shape, _ read: Shape) -> [Finding] {
        if read.isUnknown || kind == .null && read.kinds.contains(.null) { return [] }
        let claim = kind == .null ? "may be null" : "may be \(Self.withArticle("\(kind)"))"
        if read.statesKinds, !read.kinds.contains(kind) {
            return finding(
                claim, "needs \(Self.withArticle(read.need(resolving: model.shape(named:))))", read.otherwise)
        }
        var found = findings(ofFormat: spec.format, kind: kind, read)
        if kind == .number { found += findings(ofRange: spec, read) }
        if kind == .object { found += findings(ofFields: spec, read) }
        if kind == .array, let items = spec.child(.anyIndex) {
            for child in read.children where child.step != .anyKey {
                found += findings(items, child.shape).map { $0.inside(child.step) }
            }
        }
        var single = spec
        single.kinds = [kind]
        if let typeName = read.reference { found += findings(single, model.shape(named: typeName)) }
        switch read.combination {
        case .allOf: found += read.parts.flatMap { findings(single, $0) }
        case .anyOf, .branches:
            for one in read.parts.isEmpty ? [] : splitByTag(single, for: read.parts) {
                found += best(of: read.parts.map { findings(one, $0) }, in: read)
            }
        }
        return catching(found, in: read)
    }

    private func findings(ofFormat format: ValueFormat?, kind: JSONValue.Kind, _ read: Shape) -> [Finding] {
        guard let needed = read.format, needed.kind == kind else { return [] }
        var claim: String?
        switch (format, needed) {
        case (nil, .integer), (nil, .wholeNumber):
            claim = "may have a fraction"
        case (.date(let layouts)?, .date(let readable)) where !layouts.contains(where: readable.contains):
            claim = "is a date like \(layouts[0])"
        case (.date?, .uuid), (.uuid?, .date), (.date?, .integerText), (.uuid?, .integerText):
            claim = format.map { "is " + $0.need }
        default: break
        }
        return claim.map { finding($0, "needs \(needed.need)", .fails) } ?? []
    }

    /// A signed format does not say that a number is ever negative. Only a stated minimum does.
    private func findings(ofRange spec: Shape, _ read: Shape) -> [Finding] {
        guard let needed = read.format, let room = needed.integerRange else { return [] }
        let ofFormat = spec.format?.integerRange ?? -Double.infinity...Double.infinity
        var claims: [String] = []
        if spec.lowest.isFinite, max(spec.lowest, ofFormat.lowerBound) < room.lowerBound {
            claims.append("has too low a minimum")
        }
        if min(spec.highest, ofFormat.upperBound) > room.upperBound {
            if case .integer(let bits, let isSigned)? = spec.format {
                claims.append("may have \(bits) bits" + (isSigned ? "" : " and no sign"))
            } else if spec.highest.isFinite {
                claims.append("has too high a maximum")
            }
        }
        return claims.flatMap { finding($0, "needs \(needed.need)", .fails) }
    }

    private func findings(ofFields spec: Shape, _ read: Shape) -> [Finding] {
        let listed = spec.children.filter { $0.step != .anyKey && $0.step != .anyIndex }
        let byStep = Dictionary(listed.map { ($0.step, $0) }) { first, _ in first }
        let isClosed = schemas.isClosed(spec)
        var found: [Finding] = []
        var readSteps: Set<FieldPath.Step> = []
        for child in read.children {
            guard case .key = child.step else { continue }
            let stated = byStep[child.step] ?? listed.first { keys.reads($0.step, as: child.step) }
            var own = (stated?.shape ?? spec.child(.anyKey)).map { findings($0, child.shape) } ?? []
            if stated == nil, comparesVersions, !listed.isEmpty || isClosed {
                own += finding("is not in the spec", "reads it", .fails)
            } else if stated?.shape.mayBeAbsent != false, !child.shape.mayBeAbsent {
                var absence = finding(
                    stated == nil ? "is not in the spec" : "may be absent", "needs it", child.shape.otherwise)
                let isStated = spec.hasRequiredList || stated == nil && isClosed
                for index in absence.indices { absence[index].isImplied = !isStated }
                if isStated || stated != nil || comparesVersions { own += absence }
            }
            let step = stated?.step ?? child.step
            readSteps.insert(step)
            found += own.map { $0.inside(step) }
        }
        if let entry = read.child(.anyKey) {
            for child in spec.children where child.step != .anyIndex && !readSteps.contains(child.step) {
                found += findings(child.shape, entry).map { $0.inside(child.step) }
            }
        }
        if spec.hasRequiredList {
            for index in found.indices { found[index].isBelowRequiredList = true }
        }
        return found
    }

    /// One object for each value that the spec gives the field by which the model chooses a branch.
    private func splitByTag(_ spec: Shape, for branches: [Shape]) -> [Shape] {
        let guards = branches.flatMap(\.children).filter(\.shape.hasOtherValues).map(\.step)
        for (index, child) in spec.children.enumerated() where guards.contains(child.step) {
            let tag = child.shape.reference.map(schemas.shape(named:)) ?? child.shape
            let values: [Bytes] = tag.values ?? (tag.kinds == [.boolean] ? ["true", "false"] : [])
            guard values.count > 1 else { continue }
            return values.map { value in
                var one = spec
                one.children[index].shape = tag
                one.children[index].shape.values = [value]
                one.children[index].shape.mayBeAbsent = child.shape.mayBeAbsent
                return one
            }
        }
        return [spec]
    }

    /// The findings of the part that the model would take. A branch leaves the tags of the others untested.
    private func best(of all: [[Finding]], in read: Shape) -> [Finding] {
        func distance(_ ofPart: [Finding]) -> (Int, Int, Int) {
            let found = ofPart.filter { !$0.isImplied && $0.digest == nil }
            let wrongTags = found.count { finding in
                finding.field.steps.count == 1 && finding.claim.hasPrefix("may be ") && finding.claim != "may be absent"
                    && finding.claim != "may be null"
                    && (finding.isWarning || DriftWords.typeTags.contains(finding.field.name ?? ""))
            }
            let wrongKinds = found.count { $0.field.steps.isEmpty }
            return (wrongKinds + wrongTags, found.count { $0.isBreaking }, found.count)
        }
        guard let nearest = all.min(by: { distance($0) < distance($1) }) else { return [] }
        guard read.combination == .branches, distance(nearest).0 > 0 else { return nearest }
        // No branch is taken, so what one of them would need does not matter.
        let inAll = nearest.filter { finding in all.allSatisfy { $0.contains { $0.statement == finding.statement } } }
        if inAll.contains(where: { !$0.isImplied }) { return inAll }
        return inAll + nearest.filter { !$0.isBreaking }
    }

    private func finding(_ claim: String, _ consequence: String, _ effect: Shape.Otherwise) -> [Finding] {
        var otherwise = Shape.ignored
        otherwise.otherwise = effect
        return catching(
            [Finding(evidence: .specBreaks, field: .responseBody, claim: claim, consequence: "\(name) \(consequence)")],
            in: otherwise)
    }

    /// A model that catches a failure can read the value. Where that is untested, the finding is a warning.
    private func catching(_ found: [Finding], in read: Shape) -> [Finding] {
        switch read.otherwise {
        case .fails: return found
        case .dropped: return found.filter { $0.isUnverified && $0.digest == nil }
        case .untested:
            return found.map { finding in
                guard finding.isBreaking else { return finding }
                var untested = finding
                untested.evidence = .specUntested
                untested.consequence = "not tested with \(name)"
                return untested
            }
        }
    }

    private static func withArticle(_ need: String) -> String {
        guard JSONValue.Kind.allCases.contains(where: { need.hasPrefix("\($0)") }) else { return need }
        return (need.hasPrefix("a") || need.hasPrefix("o") ? "an " : "a ") + need
    }
}

extension ValueFormat {
    /// The numbers that fit an integer of a stated size.
    fileprivate var integerRange: ClosedRange<Double>? {
        guard case .integer(let bits, let isSigned) = self else { return nil }
        let half = Double(UInt64(1) << (bits - 1))
        return isSigned ? (-half)...(half - 1) : 0...(2 * half - 1)
    }
}
