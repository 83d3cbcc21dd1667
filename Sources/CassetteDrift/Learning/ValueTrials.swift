import CassetteCore

/// Finds out whether a model cares which plain value stands at a place. It may parse it, check it, or branch on it.
struct ValueTrials {
    let explorer: TypeExplorer
    let site: TypeExplorer.Site
    let asked: DecodableType

    /// - Parameter type: The type that is asked for, without an optional around it.
    func narrow(_ shape: inout Shape, as type: DecodableType) {
        guard let current = site.value?.scalar, !shape.isUnknown else { return }
        if type.type == String.self { return narrowText(&shape, current: current) }
        if type.isBuiltIn, current.kind == .number { return narrowNumber(&shape, current: current) }
        let cases: [Bytes] = type.type == Bool.self ? ["true", "false"] : EnumCases.rawValues(of: type.type)
        guard !cases.isEmpty else { return }
        let all = (cases + [current.raw]).distinct(by: \.self)
        let same = all.filter(isSame)
        if same.count < all.count { limit(&shape, to: same) }
    }

    private func outcome(_ text: Bytes) -> TypeExplorer.Outcome {
        let trial = explorer.trial(Sample(json: text), at: site, refusing: site.trace.refusal)
        let outcome = explorer.outcome(of: trial, at: site)
        guard outcome == .same, !trial.types(readAt: site.place).contains(asked) else { return outcome }
        return .dropped
    }

    private func isSame(_ text: Bytes) -> Bool { outcome(text) == .same }

    private func isSame(string: String) -> Bool { isSame(JSONString.quote(Bytes(string))) }

    private func limit(_ shape: inout Shape, to values: [Bytes]) {
        shape.values = values.filter { !Placeholder.occurs(in: $0) && $0 != JSONString.quote(Bytes(MadeUp.word)) }
        shape.hasOtherValues = true
    }

    /// Whether the explored type is an enum whose raw value this is.
    private var isRawValue: Bool { site.path.isEmpty && !EnumCases.rawValues(of: explorer.type.type).isEmpty }

    /// The values of real responses, and those that the declarations of the type and of its enum properties suggest.
    private func candidates(like current: JSONValue) -> [Bytes] {
        let properties = Mirror(reflecting: site.trace.value ?? ()).children.map { Swift.type(of: $0.value) }
        let enums = properties.compactMap { $0 as? any Decodable.Type }.map { DecodableType($0).innermost }
        // An enum that is decoded by itself is not made from this value.
        let decoded = site.trace.calls.compactMap(\.question.type?.innermost)
        let rawValues = enums.filter { !decoded.contains($0) }.flatMap { EnumCases.rawValues(of: $0.type) }
        let all =
            explorer.learner.examples.hints(for: explorer.type) + rawValues
            + (site.place.seenValues + [current.raw]).sorted()
        return all.distinct(by: \.self).filter { ($0.first == .quote) == (current.kind == .string) }
    }

    private func narrowText(_ shape: inout Shape, current: JSONValue) {
        let ofMadeUp = outcome(JSONString.quote(Bytes(MadeUp.word)))
        guard ofMadeUp == .same else {
            if !isRawValue, let parsed = parsedShape(of: current) {
                shape.format = parsed.format
                shape.otherwise = ofMadeUp == .fails ? parsed.otherwise : .untested
                return
            }
            limit(&shape, to: candidates(like: current).filter(isSame))
            shape.hasOtherValues = !isRawValue || ofMadeUp != .fails
            return
        }
        // The type goes on as it does for any word. It may do something else for the words that it knows.
        let seen = (site.place.seenValues + [current.raw]).distinct(by: \.self)
        let mayBeTag =
            current.isWord || current.string == MadeUp.word || DriftWords.typeTags.contains(site.place.spelling ?? "")
        let differing = candidates(like: current).filter { !isSame($0) }
        if !differing.isEmpty || explorer.hasHiddenBranch && mayBeTag {
            return limit(&shape, to: seen.filter { !differing.contains($0) }.sorted())
        }
        let ofEmpty = outcome("\"\"")
        guard ofEmpty != .same else { return }
        shape.format = isSame(string: MadeUp.brokenURL) ? .filledText : .url
        if ofEmpty != .fails { shape.otherwise = .untested }
    }

    /// The shape of a string that the model parses, if other strings of the current one's sort do as well.
    private func parsedShape(of current: JSONValue) -> Shape? {
        let text = current.content.string
        if ValueFormat.uuid.accepts(current), isSame(string: MadeUp.uuid) {
            return Shape(kinds: [.string], format: .uuid)
        }
        if Double(text) != nil, isSame(string: "7919"), isSame(string: "-1") {
            return Shape(kinds: [.string], format: isSame(string: "0.5") ? .numberText : .integerText)
        }

        let digitRuns = text.split { !$0.isNumber }
        guard
            let year = digitRuns.first(where: { $0.count >= 4 && ($0.hasPrefix("19") || $0.hasPrefix("20")) })?.prefix(
                4)
        else { return nil }
        var inAnotherYear = text
        inAnotherYear.replaceSubrange(year.startIndex..<year.endIndex, with: year == "2016" ? "2012" : "2016")
        guard isSame(string: inAnotherYear) else { return nil }
        let dates = [text] + DateLayout.examples.filter(isSame(string:))
        let layouts = dates.compactMap { DateLayout.of(Bytes($0)) }.distinct(by: \.self)
        return layouts.isEmpty ? nil : Shape(dateLayouts: layouts.sorted())
    }

    private func narrowNumber(_ shape: inout Shape, current: JSONValue) {
        let next = current.integer.map { Bytes(String($0 &+ 1)) } ?? "2"
        let format = shape.format
        let probes = ([next, "-1", "0", "1", "97", "1000000007", "1.5"] as [Bytes]).filter { text in
            guard let format, let number = Sample(json: text).scalar else { return true }
            return format.accepts(number)
        }
        let differing = probes.filter { !isSame($0) }
        if differing.isEmpty, site.place.seenValues.allSatisfy(isSame) { return }
        if !differing.isEmpty, !isRawValue, differing.allSatisfy({ $0 == "-1" || $0 == "0" }),
            differing != ["0"] || !probes.contains("-1")
        {
            shape.minimum = differing.contains("0") ? 1 : 0
            return
        }
        limit(&shape, to: candidates(like: current).filter(isSame))
        shape.hasOtherValues = !isRawValue || outcome("97") != .fails && outcome("-1") != .fails
    }
}
