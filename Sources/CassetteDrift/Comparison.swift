import CassetteCore

/// How the answer to a request has changed. Recording again, refresh and diff all use this one comparison.
package struct Comparison {
    /// The differences, with breaking changes first.
    package let differences: [Change]
    /// The interaction to store. If nothing changed, it is the old one. Otherwise it has the new response, in which
    /// ignored fields, volatile headers, times and key order are still the old ones.
    package let merged: Interaction
    /// The headers that only the new response has. They are no difference, but recording stores them.
    package var addedHeaders: [Header] { headers?.added ?? [] }
    private var headers: HeaderComparison?

    /// Both sides must be redacted.
    package init(old: Interaction, new: Interaction, rules: Rules) {
        self.init(old: old, new: new, context: ComparisonContext(rules, for: old.request))
    }

    package init(old: Interaction, new: Interaction, context: ComparisonContext) {
        var merged = old
        let hasOtherOutcome = old.outcome != new.outcome

        var outcomeChange: Change {
            Change(
                FieldPath(.response, .status), .changed, because: Self.evidence(ofOutcomeOf: new, after: old),
                old: old.outcome,
                new: new.outcome)
        }
        guard let before = old.response, let after = new.response else {
            differences = hasOtherOutcome ? [outcomeChange] : []
            if hasOtherOutcome {
                merged.response = new.response
                merged.error = new.error
            }
            self.merged = merged
            return
        }
        let headers = HeaderComparison(
            old: before.headers, new: after.headers, context: context, hasBody: !before.body.isEmpty)
        self.headers = headers
        var found = headers.differences
        var body = after.body
        let rest = AfterBodyComparison(old: old, new: new, context: context)
        // After a change of status or format, the bodies are different things and their fields are only noise.
        if hasOtherOutcome {
            found = [outcomeChange]
        } else if before.headers.bodyFormat == after.headers.bodyFormat || found.severity != .breaking {
            var bodyContext = context
            bodyContext.streamsAreWhole = !old.isOpen && !new.isOpen && new.error == nil
            let bodies = BodyComparison(
                old: context.rules.typed(before, of: old.request), new: context.rules.typed(after, of: old.request),
                context: bodyContext)
            found = RPCEvidence(old: old, new: new).weigh(found + bodies.differences + rest.differences)
            found = ModelOutput.excusingOptionalParts(in: found, of: before)
            found = ModelGrading(found, old: old, new: new).changes
            body = bodies.merged
        }
        if !found.isEmpty || headers.holdsUsedValue || rest.mustBeStored {
            let mergedHeaders = headers.merged(bodyChanged: body != before.body)
            var response = after.head(with: mergedHeaders)
            // The checksums are those of the live body, or the old ones if the body is kept.
            response.body = body == before.body ? body : after.body
            response.replaceBody(with: body)
            rest.merge(into: &response, bodyChanged: body != before.body)
            merged.response = response
            merged.error = new.error
            merged.markUnseenFields(since: before)
        }
        differences = found.worstFirst
        self.merged = merged
    }

    private static func evidence(ofOutcomeOf new: Interaction, after old: Interaction) -> Evidence {
        guard !old.isBaseline, new.error == nil, let response = new.response, response.status < 400 else {
            return .outcomeChanged
        }
        // A client that went by the status now takes the error for an answer.
        let isSameError =
            !response.body.isEmpty && response.body == old.response?.body && response.body.bytes.count > "{}".count
        return isSameError || response.documents.first?.value.reportsError == true ? .errorInBody : .recovered
    }

    /// How a request has changed: in what counts for matching, and in the headers that may choose the answer.
    package static func differences(from old: HTTPRequest, to new: HTTPRequest, rules: Rules) -> [Change] {
        let before = old.withAnonymousPlaceholders
        let after = new.withAnonymousPlaceholders
        let oldKey = MatchKey(before, rules: rules)
        let newKey = MatchKey(after, rules: rules)
        var found = oldKey.differences(to: newKey, plainValues: false)
        found += MessageMatcher(before, and: after, rules: rules).differences(from: before.messages, to: after.messages)
        let names = TieBreakHeaders(before, rules: rules).disagreements(
            with: TieBreakHeaders(after, rules: rules), plainValues: false)
        for name in names.sorted()
        where HeaderExcuse(forName: name) != .client
            && !found.contains(where: { $0.field == FieldPath(.request, .header, [.key(name)]) })
        {
            let oldValue = old.headers.joined(name)
            let newValue = new.headers.joined(name)
            let spelled = (old.headers.all + new.headers.all).first { $0.isNamed(name) }?.name ?? name
            let kind: Difference.Kind = oldValue == nil ? .added : newValue == nil ? .removed : .changed
            found.append(Difference(FieldPath(.request, .header, [.key(spelled)]), kind, old: oldValue, new: newValue))
        }
        return found.map { Change($0, because: .requestChanged) }
    }
}

extension Interaction {
    /// Whether it shows what the API answers, and not a failure, an outage, a rate limit or bad credentials.
    package var isBaseline: Bool {
        guard let response, error == nil else { return false }
        // A 403 is often what a test is about, so it counts as an answer.
        return !response.isRefusal || response.status == 403
    }
}

extension Headers {
    /// The last part of the media type. It is `json` for every JSON type, such as `application/x-amz-json-1.1`.
    fileprivate var bodyFormat: Substring? {
        mediaType?.includes("json") == true ? "json" : mediaType?.split { $0 == "/" || $0 == "+" }.last
    }
}
