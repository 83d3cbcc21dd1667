import CassetteCore

/// The trials that show whether a place may be null or absent, and what is read inside a container.
extension TypeExplorer {
    /// A model that needs some entries of a larger map is taken to need any of them.
    private static let mostNeededEntries: Int = 64

    func shape(at given: Site) -> Shape {
        var site = given
        var shape = Shape.untested
        if let filled = filled(site) {
            site.trace = filled
            shape = shapeOfValue(at: site)
        } else if let value = site.value?.scalar, value.kind != .null {
            // The branch is taken because the value does not decode here.
            shape.kinds = [value.kind]
            shape.values = [value.raw]
            shape.hasOtherValues = true
        }
        if accepts(.null, at: site, for: &shape) { shape.kinds.insert(.null) }
        switch site.place.step {
        case .key?, .index?: shape.mayBeAbsent = accepts(nil, at: site, for: &shape)
        default: break
        }
        return shape
    }

    /// Whether the type does without a value at the site. If that leads to another branch, the shape says so.
    private func accepts(_ nothing: Sample?, at site: Site, for shape: inout Shape) -> Bool {
        let trial = trial(nothing, at: site)
        let outcome = outcome(of: trial, at: site)
        if outcome == .otherBranch, !shape.isUnknown { shape.otherwise = .untested }
        return outcome == .same && !(site.isInsideCatch && trial.hasFailure(within: site.place))
    }

    /// A trace of the same branch in which the place has a value that the type reads.
    private func filled(_ site: Site) -> Trace? {
        func isRead(in trace: Trace) -> Bool {
            let calls = trace.calls(at: site.place)
            if calls.contains(where: { $0.wasAnswered && $0.question.subject != .presence }) { return true }
            return trace.sample[site.path]?.kind ?? .null != .null && !calls.contains(where: \.hasFailed)
        }
        if isRead(in: site.trace) { return site.trace }
        func isOwn(_ call: Trace.Call) -> Bool { call.question.place.isWithin(site.place) }
        let asked = site.trace.calls(at: site.place).lazy.compactMap(\.question.type).first
        let first = trial(asked.flatMap(learner.examples.example) ?? .junk, at: site)
        let known = Set(site.trace.calls.map(\.question))
        let repaired = learner.examples.repairing(
            first, of: type, mayChange: { isOwn($0) || !known.contains($0.question) }, until: isRead)
        guard let repaired, outcome(of: repaired, at: site) == .same else { return nil }
        return repaired
    }

    private func shapeOfValue(at site: Site) -> Shape {
        let calls = site.trace.calls(at: site.place)
        let subjects = calls.filter(\.wasAnswered).map(\.question.subject)
        let hasTypes = !site.trace.types(readAt: site.place).isEmpty
        guard subjects.contains(.object) || subjects.contains(.array) else {
            guard hasTypes else { return .unknown }
            var shape = shapeOfTypes(at: site)
            if addBranchesOfFailedContainers(among: calls, at: site) { shape.otherwise = .untested }
            return shape
        }
        var inside = site
        var otherwise = effectOfOtherKind(at: site)
        if addBranchesOfFailedContainers(among: calls, at: site) { otherwise = .untested }
        if otherwise == .dropped { inside.isInsideCatch = true }
        var shape = subjects.contains(.object) ? shapeOfObject(at: inside) : shapeOfList(at: inside)
        if shape.otherwise == .fails { shape.otherwise = otherwise }
        if hasTypes { (shape.combination, shape.parts) = (.allOf, [shapeOfTypes(at: site, isAlsoContainer: true)]) }
        return shape
    }

    /// What the type does if a container is a value of another kind. It may then read that in another way.
    private func effectOfOtherKind(at site: Site) -> Shape.Otherwise {
        let trial = trial(Sample(json: "0.5"), at: site)
        let outcome = outcome(of: trial, at: site)
        let known = Set(site.trace.calls.map(\.question))
        let further = trial.calls(at: site.place).filter { !known.contains($0.question) }
        guard !further.allSatisfy({ $0.question.type.map(learner.skipsValues) == true }) else {
            return outcome.otherwise
        }
        if let repaired = learner.examples.repairing(trial, of: type, mayChange: { !known.contains($0.question) }) {
            addStart(repaired)
        }
        return .untested
    }

    /// The type has tried in vain to read the place as a container. Where it is one, that is another branch.
    func addBranchesOfFailedContainers(among calls: [Trace.Call], at site: Site) -> Bool {
        let failed = calls.filter { $0.hasFailed && [.object, .array].contains($0.question.subject) }
        for call in failed {
            let trial = trial(call.question.subject == .object ? .object([]) : .array([]), at: site)
            if let repaired = learner.examples.repairing(
                trial, of: type, mayChange: { $0.question.place !== site.place })
            {
                addStart(repaired)
            }
        }
        return !failed.isEmpty
    }

    private func children(at site: Site) -> [(site: Site, child: Shape.Child)] {
        site.trace.calls(below: site.place).compactMap { call in
            let place = call.question.place
            // The decoder's key strategy gives no such key, so the type never gets it.
            if case .key? = place.step, place.spelling == nil, site.trace.sample[call.path] == nil { return nil }
            let inner = Site(place: place, path: call.path, trace: site.trace, isInsideCatch: site.isInsideCatch)
            return (inner, Shape.Child(step: place.savedStep, shape: shape(at: inner)))
        }
    }

    private func shapeOfObject(at given: Site) -> Shape {
        var site = given
        let listsKeys = site.trace.calls(at: site.place).contains { $0.question.subject == .allKeys }
        let isMap = listsKeys && site.place.declaredKeys?.isEmpty != false
        if isMap, site.value?.members.isEmpty == true {
            let oneEntry = trial(.object([(MadeUp.word, .junk)]), at: site)
            if let repaired = learner.examples.repairing(
                oneEntry, of: type, mayChange: { $0.path.count > site.path.count })
            {
                site.trace = repaired
            }
        }
        let all = children(at: site)
        var shape = Shape(kinds: [.object])
        shape.children = requiringSome(of: all.filter { $0.child.step != .anyKey })
        if hasHiddenBranch {
            let present = Set((site.value?.members ?? []).map(\.key))
            for key in unaskedKeys(at: site.place) {
                guard let spelled = learner.tracer.keys.spelling(of: key, in: []), !present.contains(spelled) else {
                    continue
                }
                var unasked = Shape.untested.orAbsent
                unasked.kinds = [.null]
                shape.children.append(Shape.Child(step: .key(spelled), shape: unasked))
            }
        }
        if listsKeys, !isMap { addBranchesOfSingleKeys(all.map(\.site), at: site) }
        guard isMap else { return shape }
        var entry = all.first { $0.child.step == .anyKey }?.child.shape ?? .unknown
        let further = site.value?.setting([.key("other " + MadeUp.word)], to: site.value?.members.last?.value ?? .junk)
        if outcome(of: trial(further, at: site), at: site) != .same { entry = .untested }
        addEntries(entry, to: &shape, at: site)
        return shape
    }

    /// Makes the shape that of a map. If the type needs particular keys of it, those are its fields.
    func addEntries(_ entry: Shape, to shape: inout Shape, at site: Site) {
        let members = site.value?.members ?? []
        if outcome(of: trial(.object([]), at: site), at: site) != .same {
            for (key, _) in members.prefix(Self.mostNeededEntries) where shape.child(.key(key)) == nil {
                let without = outcome(of: trial(site.value?.setting([.key(key)], to: nil), at: site), at: site)
                guard without != .same else { continue }
                var needed = entry
                if without != .fails { needed.otherwise = .untested }
                shape.children.append(Shape.Child(step: .key(key), shape: needed))
            }
            if shape.children.isEmpty { return shape = .untested }
        }
        shape.children.append(Shape.Child(step: .anyKey, shape: entry))
    }

    /// An enum with payloads is an object with one of its keys.
    private func addBranchesOfSingleKeys(_ keys: [Site], at site: Site) {
        for key in keys where key.value == nil {
            let trial = trial(Sample.null.setting(key.path.suffix(1), to: .object([])), at: site)
            if let repaired = learner.examples.repairing(
                trial, of: type, mayChange: { $0.question.place.isWithin(key.place) })
            {
                addStart(repaired)
            }
        }
    }

    /// Fields that can each go alone may not be able to go together. Those that the type then needs are not optional.
    private func requiringSome(of fields: [(site: Site, child: Shape.Child)]) -> [Shape.Child] {
        var children = fields.map(\.child)
        guard let base = fields.first?.site.trace else { return children }
        for nothing in [nil, Sample.null] {
            let optional = children.indices.filter {
                nothing == nil ? children[$0].shape.mayBeAbsent : children[$0].shape.kinds.contains(.null)
            }
            var sample = optional.reduce(base.sample) { $0.setting(fields[$1].site.path, to: nothing) }
            guard optional.count > 1, !learner.trial(of: type, on: sample, like: base).decodes else { continue }
            sample = base.sample
            for index in optional {
                let barer = sample.setting(fields[index].site.path, to: nothing)
                if learner.trial(of: type, on: barer, like: base).decodes {
                    sample = barer
                } else {
                    if children[index].shape.isUnknown { children[index].shape = .ignored }
                    if children[index].shape != .ignored { children[index].shape.kinds.remove(.null) }
                    children[index].shape.mayBeAbsent = false
                    children[index].shape.otherwise = .untested
                }
            }
        }
        return children
    }

    private func shapeOfList(at given: Site) -> Shape {
        var site = given
        var shape = Shape(kinds: [.array])
        shape.counts = counts(at: site)
        // The other elements would ask their questions whatever is done to the first.
        if let elements = site.value?.elements, elements.count > 1 {
            let single = trial(.array([elements[0]]), at: site)
            let isLoop = site.trace.calls(below: site.place).allSatisfy { $0.question.place.step == .anyIndex }
            if isLoop, outcome(of: single, at: site) == .same { site.trace = single }
        }
        shape.children = children(at: site).map(\.child)
        // The positions say by themselves how short the list may be.
        if shape.child(.index(0)) != nil, shape.counts?.upperBound == .max { shape.counts = nil }
        return shape
    }

    /// The lengths that a list may have, or nil if it may have any.
    func counts(at site: Site) -> ClosedRange<Int>? {
        guard let elements = site.value?.elements, let last = elements.last else { return nil }
        func accepts(_ list: [Sample]) -> Bool { outcome(of: trial(.array(list), at: site), at: site) == .same }
        let fewest = accepts([]) ? 0 : accepts([last]) ? 1 : elements.count
        let longer = fewest <= 1 ? [last, last] : elements + [last]
        let most = accepts(longer) ? Int.max : elements.count
        return fewest == 0 && most == .max ? nil : fewest...most
    }
}
