import CassetteCore

/// The trials that show which types and values a place may have.
extension TypeExplorer {
    /// A model that tries more types than this at one place leaves the others untested.
    private static let mostAlternatives: Int = 64

    /// - Parameter isAlsoContainer: Whether the type reads keys of the same value, which no example may replace.
    func shapeOfTypes(at site: Site, isAlsoContainer: Bool = false) -> Shape {
        let read = site.trace.types(readAt: site.place)
        if read.count > 1, read.allSatisfy({ !refusing([$0], at: site).decodes }) {
            var all = Shape(.allOf, read.map { self.shape(of: $0, at: site) })
            // A tag is often read as a string first, and then by the type that it has chosen. Another tag chooses another type.
            if all.parts.contains(where: \.hasOtherValues) { all.otherwise = .untested }
            return all
        }

        var tried: [DecodableType] = []
        var parts: [Shape] = []
        var hasUntestedType = false
        var last = site.trace
        // Each type that is refused lets the model go on to the next that it would try.
        while tried.count < Self.mostAlternatives,
            let next = last.calls(at: site.place).lazy.compactMap(\.question.type).first(where: { !tried.contains($0) })
        {
            if !tried.isEmpty, learner.skipsValues(next) { break }
            if let own = self.site(site, reading: next, without: tried, keepsValue: isAlsoContainer) {

                parts.append(shape(of: next, at: own))
            } else {
                hasUntestedType = true
            }
            tried.append(next)
            last = refusing(tried, at: site)
        }
        guard !parts.isEmpty else { return .unknown }
        var shape = parts.count == 1 ? parts[0] : Shape(.anyOf, parts)
        var otherwise = outcome(of: last, at: site).otherwise
        // With its types refused, the model may go on to read the place as a container.
        if otherwise == .fails, !isAlsoContainer,
            addBranchesOfFailedContainers(among: last.calls(at: site.place), at: site)
        {
            otherwise = .untested
        }
        if otherwise == .untested { _ = outcome(of: trial(.junk, at: site), at: site) }
        // The model may forgive a value of the wrong kind, and not a wrong value.
        if otherwise == .dropped, !refusing(tried, at: site, isAboutValue: true).decodes { otherwise = .untested }
        if hasUntestedType || tried.count == Self.mostAlternatives { otherwise = .untested }
        if shape.otherwise == .fails, !shape.isUnknown { shape.otherwise = otherwise }
        return shape
    }

    private func refusing(_ types: [DecodableType], at site: Site, isAboutValue: Bool = false) -> Trace {
        trial(
            site.value, at: site, refusing: Trace.Refusal(place: site.place, types: types, isAboutValue: isAboutValue))
    }

    /// The site with a value that the model reads as this type, in the same branch.
    private func site(_ site: Site, reading wanted: DecodableType, without earlier: [DecodableType], keepsValue: Bool)
        -> Site?
    {
        if site.trace.types(readAt: site.place).contains(wanted) { return site }
        guard !keepsValue, let example = learner.examples.example(of: wanted) else { return nil }
        let refusal = Trace.Refusal(place: site.place, types: earlier)
        for value in wanted.type == String.self ? MadeUp.texts.map(Sample.init(string:)) : [example] {
            var own = site
            own.trace = trial(value, at: site, refusing: refusal)
            let outcome = outcome(of: own.trace, at: site)
            if outcome == .same, own.trace.types(readAt: site.place).contains(wanted) { return own }
            if outcome == .otherBranch {
                _ = self.outcome(of: trial(value, at: site), at: site)
                return nil
            }
        }
        return nil
    }

    /// The shape of one type at a site, narrowed to the values that the model around it goes on with.
    private func shape(of asked: DecodableType, at site: Site) -> Shape {
        var shape = learner.shape(of: asked)
        switch asked.form {
        case .list(let element):
            var filled = site
            if site.value?.elements.isEmpty == true, let example = learner.examples.example(of: element) {
                filled.trace = trial(.array([example]), at: site)
                guard outcome(of: filled.trace, at: site) == .same else {
                    shape.counts = 0...0
                    return shape
                }
            }
            shape.counts = counts(at: filled)
        case .map:
            let entry = shape.children.removeFirst().shape
            addEntries(entry, to: &shape, at: site)
        case .optional(let wrapped) where wrapped.isBuiltIn || !EnumCases.rawValues(of: wrapped.type).isEmpty:
            ValueTrials(explorer: self, site: site, asked: asked).narrow(&shape, as: wrapped)
        case .plain, .custom:
            ValueTrials(explorer: self, site: site, asked: asked).narrow(&shape, as: asked)
        default:
            break
        }
        return shape
    }
}
