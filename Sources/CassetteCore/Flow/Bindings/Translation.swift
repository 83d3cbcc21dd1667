/// One pass of a message through the bound values. Each value is spelled as its place needs, and is replaced at most
/// once, so that 1 becomes 2 and does not go on to become 3.
struct Translation {
    let side: Binding.Side
    let url: HTTPURL?
    let shared: Bindings.Index
    /// It has the bindings of single fields, and a connection's JSON-RPC ids.
    let local: Bindings.Index
    let partsKeepingTimes: [FieldPath.Part]
    let accepts: (Binding) -> Bool

    /// Returns nil if the message needs no change.
    func apply<Message: HTTPMessage>(to message: Message) -> Message? {
        var changed = translatingStandIns(in: message)
        changed = translatingWords(in: changed ?? message) ?? changed
        changed = translatingTimes(in: changed ?? message) ?? changed
        return translatingValues(in: changed ?? message) ?? changed
    }

    private func translatingValues<Message: HTTPMessage>(in message: Message) -> Message? {
        let mayHoldValues =
            shared.hasValues
            && (shared.needsParsing
                || message.containsText { !shared.longValues.matches(in: $0).isEmpty || Placeholder.occurs(in: $0) })
        let mayHoldIDs = (shared.hasJSONRPCIDs || local.hasJSONRPCIDs) && message.body.bytes.find("\"jsonrpc\"") != nil
        guard mayHoldValues || mayHoldIDs || !local.fieldNames.isEmpty || !shared.texts.isEmpty else { return nil }

        let idFields = mayHoldIDs ? JSONRPC.clientIDFields(in: message) : []
        let depths = leastDepths(in: message)
        let isHTML = message.headers.mediaType?.includes("html") == true
        return message.rewritingFieldValues { leaf in
            if !idFields.isEmpty, idFields.contains(leaf.field), let splice = jsonRPCSplice(in: leaf) { return splice }
            if let binding = fieldBinding(of: leaf, leastDepths: depths) { return leaf.splice(binding[side]) }
            if let text = replacingTexts(in: leaf) { return leaf.splice(text) }
            guard mayHoldValues || !local.fieldNames.isEmpty else { return nil }
            return LinkableValue.splice(in: leaf, url: url, counterpart) { leaf in
                splices(inText: leaf.value, isMarkup: isHTML && leaf.field.part == .body)
                    + splices(inClaimsOf: leaf.value) + splices(inInnerFieldsOf: leaf)
            }
        }
    }

    // MARK: Values that hold anywhere

    private func counterpart(of found: LinkableValue) -> Bytes? {
        let binding = shared.byValue[found.value]?.last { binding in
            guard case .value(let idKinds) = binding.scope else { return false }
            if found.value.count >= Words.shortestDistinctive { return true }
            // Every object has an `id`, so that name alone does not make two short values the same thing.
            return !idKinds.intersection(found.idKinds).subtracting(["id"]).isEmpty
        }
        guard let binding, accepts(binding) else { return nil }
        return binding[side]
    }

    private func latestBinding(of value: Bytes) -> Binding? {
        shared.byValue[value]?.last { binding in
            if case .value = binding.scope { return true }
            return false
        }
    }

    private func splices(inText text: Bytes, isMarkup: Bool) -> [Splice] {
        shared.longValues.wholeMatches(in: text).compactMap { range, value in
            guard let binding = latestBinding(of: value), accepts(binding) else { return nil }
            let before = text.slice(0..<range.lowerBound).suffix(LinkCriteria.longestLink).reversed()
            let isInLink = before.prefix { !$0.isSpace && !$0.isOne(of: "\"'<>") }.contains(.slash)
            var replacement = binding[side]
            if isInLink, value.allSatisfy(\.isWord) { replacement = replacement.percentEncoded() }
            if isMarkup { replacement = Spelling.xml.encode(replacement, value) }
            return Splice(range, with: replacement)
        }
    }

    /// An OpenID provider echoes the client's nonce inside its token.
    private func splices(inClaimsOf text: Bytes) -> [Splice] {
        Placeholder.all(in: text).compactMap { token in
            guard let range = token.claimsRange, let claims = text.slice(range).base64Decoded else { return nil }
            let edits = ParsedBody(claims, headers: Headers(), side: .response).splices { leaf in
                guard leaf.value.count >= Words.shortestDistinctive || leaf.field.name == "nonce",
                    let binding = latestBinding(of: leaf.value), binding.cause != .clock, accepts(binding)
                else { return nil }
                return leaf.splice(binding[side])
            }
            return edits.isEmpty ? nil : Splice(range, with: claims.applying(edits).base64URLEncoded)
        }
    }

    // MARK: Values that hold under their own names

    /// For each bound name, the fewest keys that lead to it outside the headers.
    private func leastDepths(in message: some HTTPMessage) -> [String: Int] {
        guard !local.fieldNames.isEmpty else { return [:] }
        var depths: [String: Int] = [:]
        message.forEachFieldValue { leaf in
            guard leaf.field.part != .header, let name = leaf.field.name.map(Words.folded),
                local.fieldNames.contains(name)
            else { return }
            depths[name] = min(depths[name] ?? .max, leaf.field.keys.count)
        }
        return depths
    }

    private func fieldBindings(of leaf: FieldValue) -> Bindings.FieldBindings? {
        guard !local.fieldNames.isEmpty, let name = leaf.field.name else { return nil }
        return local.byField[Bindings.NamedValue(name: Words.folded(name), value: leaf.value)]
    }

    private func fieldBinding(of leaf: FieldValue, leastDepths: [String: Int]) -> Binding? {
        guard let candidates = fieldBindings(of: leaf) else { return nil }
        guard leaf.field.part != .header else { return candidates.latest }
        guard leaf.field.keys.count == leastDepths[Words.folded(leaf.field.name ?? "")] else { return nil }
        // The elements of a list share their names, so there the position must agree too.
        return leaf.field.part == .body ? candidates.byPosition[leaf.field.indices] : candidates.latest
    }

    private func splices(inInnerFieldsOf leaf: FieldValue) -> [Splice] {
        guard !local.fieldNames.isEmpty else { return [] }
        var splices: [Splice] = []
        leaf.forEachInner { inner in
            if let binding = fieldBindings(of: inner)?.latest { splices.append(inner.splice(binding[side])) }
        }
        return splices
    }

    // MARK: The other scopes

    private func jsonRPCSplice(in leaf: FieldValue) -> Splice? {
        func binding(in index: Bindings.Index) -> Binding? { index.byValue[leaf.raw]?.last { $0.scope == .jsonRPCID } }
        if let own = binding(in: local) { return Splice(leaf.range, with: own[side]) }
        guard let ofRun = binding(in: shared), accepts(ofRun) else { return nil }
        return Splice(leaf.range, with: ofRun[side])
    }

    private func replacingTexts(in leaf: FieldValue) -> Bytes? {
        for binding in shared.texts {
            let old = side == .live ? binding.recorded : binding.live
            if leaf.value.find(old) != nil, accepts(binding) {
                return leaf.value.replacingAll(old, with: binding[side])
            }
        }
        return nil
    }

    private func translatingWords<Message: HTTPMessage>(in message: Message) -> Message? {
        guard !shared.words.isEmpty else { return nil }
        return message.rewritingText { text, _ in
            shared.words.wholeMatches(in: text).compactMap { range, binding in
                accepts(binding) ? Splice(range, with: binding[side]) : nil
            }
        }
    }

    private func translatingTimes<Message: HTTPMessage>(in message: Message) -> Message? {
        guard shared.hasTimes else { return nil }
        return message.rewritingFieldValues { leaf in
            guard !leaf.holdsDocument, !partsKeepingTimes.contains(leaf.field.part) else { return nil }
            let text = leaf.value
            let splices = Timestamp.all(in: text).compactMap { time -> Splice? in
                let key = Bindings.ScopedValue(value: text.slice(time.range), scope: .time)
                guard let binding = shared.byScope[key], binding.recorded != binding.live, accepts(binding) else {
                    return nil
                }
                return Splice(time.range, with: binding[side])
            }
            return splices.isEmpty ? nil : leaf.splice(text.applying(splices))
        }
    }

    private func translatingStandIns<Message: HTTPMessage>(in message: Message) -> Message? {
        guard !shared.standIns.isEmpty else { return nil }
        return message.rewritingText { text, _ in
            guard side == .live else {
                return shared.standInScanner.splices(in: text) { _, hit in
                    hit.spelling == .plain ? Splice(hit.range, with: shared.standIns[hit.secret].recorded) : nil
                }
            }
            return Placeholder.all(in: text).compactMap { found in
                // The header and the claims of a JWT stay.
                let name = Placeholder.text(found.name)
                guard let binding = shared.byValue[name]?.last else { return nil }
                return Splice(found.range.suffix(name.count), with: binding.live)
            }
        }
    }
}
