/// One value that a request has in place of its recording's, in a field that does not count in matching.
struct ChangedValue {
    let field: FieldPath
    let recorded: Bytes
    let current: Bytes

    var reversed: ChangedValue { ChangedValue(field: field, recorded: current, current: recorded) }
}

extension ValueLinks {
    /// A long replay may meet new values without end, and only the latest can still be in use.
    private static let entryLimit: Int = 200_000

    /// Links what a request has in the fields that do not count to what its recording has there. Secrets are left out.
    /// - Parameter isFromServer: Whether a recorded value came from the API. A header with another is wrong, not new.
    /// - Returns: The values that are too short or too plain to be linked for the whole run.
    mutating func linkEchoes(
        of recording: Interaction, in request: HTTPRequest, rules: Rules, isFromServer: (Bytes) -> Bool = { _ in false }
    ) -> [ChangedValue] {
        if toRecorded.count > Self.entryLimit { toRecorded = Substitution() }
        let recorded = recording.request
        var changes = Self.echoedHeaders(of: recording, in: request).filter { !isFromServer($0.recorded) }
        var isJSONRPC = false
        if recorded.url.text != request.url.text || !request.body.isEmpty || !toCurrent.isEmpty {
            isJSONRPC = linkJSONRPCIDs(of: recorded, in: request)
            var current = Dictionary(grouping: MatchKey(request, rules: rules).freeValues, by: \.field).mapValues {
                $0[...]
            }
            for old in MatchKey(recorded, rules: rules).freeValues {
                guard let new = current[old.field]?.popFirst() else { continue }
                changes.append(ChangedValue(field: old.field, recorded: old.value, current: new.value))
            }
        }
        return changes.filter { change in
            guard !Placeholder.occurs(in: change.recorded), !change.recorded.isEmpty, !change.current.isEmpty else {
                return false
            }
            for (old, new) in GeneratedPart.differing(change.recorded, change.current) ?? []
            where old.range.count < change.recorded.count {
                link(
                    ChangedValue(
                        field: change.field, recorded: change.recorded.slice(old.range),
                        current: change.current.slice(new.range)), idKinds: [], of: recorded)
            }
            if change.recorded.count >= Words.shortestDistinctive {
                let isOAuth = ["state", "nonce"].contains(change.field.name) && change.field.part == .query
                guard isOAuth || LinkCriteria.isIdentifier(change.recorded, name: change.field.name) else {
                    return true
                }
                link(change, idKinds: [], of: recorded)
                return false
            }
            guard !isJSONRPC || !["id", "progressToken"].contains(change.field.name) else { return false }
            let same = LinkableValue.all(in: recorded, url: recorded.url) {
                $0.value == change.recorded && $0.place.field.folded.keys == change.field.keys
            }
            // A short nonce has no kind of id, and is linked only so that it is found inside a token.
            if !same.isEmpty || change.field.name == "nonce" {
                link(change, idKinds: same.first?.idKinds ?? [], of: recorded)
            }
            return true
        }.filter { $0.recorded != $0.current }
    }

    /// Links the expiry times that replay has moved, so that a client may send them back.
    mutating func linkMovedTimes(of recorded: HTTPResponse, to moved: HTTPResponse, url: HTTPURL) {
        if toRecorded.count > Self.entryLimit { toRecorded = Substitution() }
        let times = [recorded, moved].map { LinkableValue.all(in: $0, url: url) { Timestamp.whole($0.value) != nil } }
        for (old, new) in zip(times[0], times[1]) where old.value != new.value {
            toRecorded.add(Substitution.Entry(source: new, replacement: old.value))
        }
    }

    /// Whether an entry says that the client has its own value for a recorded one, which it then has no reason to send.
    /// - Parameter route: A value that was made on this route is left out, since each request there makes a new one.
    func isReplacement(_ entry: Substitution.Entry, outside route: Route) -> Bool {
        !entry.isTime && entry.route != route && entry.replacement != entry.source.value
            && toRecorded.entries(for: entry.source.value).isEmpty
    }

    private mutating func link(_ change: ChangedValue, idKinds: Set<String>, of request: HTTPRequest) {
        func entry(_ change: ChangedValue) -> Substitution.Entry {
            let place = LinkableValue.Place(field: change.field, inner: nil)
            return Substitution.Entry(
                source: LinkableValue(place: place, value: change.recorded, idKinds: idKinds),
                replacement: change.current,
                route: Route(of: request), isTime: Timestamp.whole(change.recorded) != nil)
        }
        toCurrent.add(entry(change))
        toRecorded.add(entry(change.reversed))
    }

    /// - Returns: Whether the recording is of a JSON-RPC call.
    private mutating func linkJSONRPCIDs(of recorded: HTTPRequest, in request: HTTPRequest) -> Bool {
        func calls(in request: HTTPRequest) -> [JSONValue] {
            guard case let bytes = request.body.bytes, bytes.find("\"jsonrpc\"") != nil else { return [] }
            return JSONValue(container: bytes)?.jsonRPCMessages.filter { $0["method"] != nil } ?? []
        }
        let recordedCalls = calls(in: recorded)
        for (old, new) in zip(recordedCalls, calls(in: request)) {
            for id in [{ (call: JSONValue) in call["params"]?["_meta"]?["progressToken"] }, { $0["id"] }] {
                guard let before = id(old)?.raw, let after = id(new)?.raw else { continue }
                toCurrent.jsonRPCIDs[before] = before == after ? nil : after
                toRecorded.jsonRPCIDs[after] = before == after ? nil : before
            }
        }
        return !recordedCalls.isEmpty
    }

    /// Most headers differ from run to run without meaning anything, so one is linked only if its own response has it.
    private static func echoedHeaders(of recording: Interaction, in request: HTTPRequest) -> [ChangedValue] {
        recording.request.headers.all.flatMap { header -> [ChangedValue] in
            // A validator comes from the API, and a date alone is a version or a day. The client makes up neither.
            guard let current = request.headers[header.name], current != header.value,
                !header.name.lowercased().hasPrefix("if-"), Timestamp.whole(Bytes(header.value))?.hasTimeOfDay != false,
                let response = recording.response
            else { return [] }
            var old: [FieldValue] = []
            var new: [FieldValue] = []
            header.forEachFieldValue(in: Bytes(header.value), side: .request) { old.append($0) }
            Header(header.name, current).forEachFieldValue(in: Bytes(current), side: .request) { new.append($0) }
            return old.compactMap { before in
                guard LinkCriteria.isLinkable(before), !Placeholder.occurs(in: before.raw),
                    let after = new.first(where: { $0.field == before.field })
                else { return nil }
                let parts =
                    [before.raw]
                    + (GeneratedPart.differing(before.raw, after.raw) ?? []).map { before.raw.slice($0.old.range) }
                let isEchoed = response.containsText { text in parts.contains { text.find($0) != nil } }
                return isEchoed
                    ? ChangedValue(field: before.field.folded, recorded: before.raw, current: after.raw) : nil
            }
        }
    }
}

extension HTTPMessage {
    /// The message with each short value replaced where it stands under its own name, and least deep.
    ///
    /// The same name deeper down, such as the `id` of each item in a list, most likely belongs to something else.
    func replacingUnderOwnNames(_ changes: [ChangedValue]) -> Self {
        changes.reduce(self) { message, change in
            guard let name = change.field.name.map(Words.folded) else { return message }
            func isMatch(_ leaf: FieldValue) -> Bool {
                leaf.field.name.map(Words.folded) == name && leaf.value == change.recorded
            }
            var depth = Int.max
            message.forEachFieldValue { leaf in
                guard leaf.field.part != .header, leaf.field.name.map(Words.folded) == name else { return }
                depth = min(depth, leaf.field.keys.count)
            }
            return message.rewritingFieldValues { leaf in
                guard isMatch(leaf) else {
                    return leaf.rewritingInner { isMatch($0) ? $0.splice(change.current) : nil }.map(leaf.splice)
                }
                // Elements of a list share their names, so there the position must agree too.
                let hasOtherPlace = leaf.field.part == .body && leaf.field.indices != change.field.indices
                return leaf.field.part != .header && (leaf.field.keys.count > depth || hasOtherPlace)
                    ? nil : leaf.splice(change.current)
            } ?? message
        }
    }
}

extension HTTPResponse {
    /// A CORS answer that allowed the origin of one request allows that of another.
    mutating func echoOrigin(of request: HTTPRequest, inPlaceOf recorded: HTTPRequest) {
        guard let old = recorded.headers["Origin"], headers["Access-Control-Allow-Origin"] == old,
            let new = request.headers["Origin"]
        else { return }
        headers["Access-Control-Allow-Origin"] = new
    }
}

extension ValueLinks {
    /// A live exchange in the terms of its recording: with the recorded values in the fields that do not count, and
    /// wherever the API has echoed them. A cassette that keeps its old request must keep the echoes of that request.
    /// - Parameter recording: It is nil for a request that is new, which may still use the values of earlier ones.
    mutating func translating(_ live: Interaction, into recording: Interaction?, rules: Rules) -> Interaction {
        let short = recording.map { linkEchoes(of: $0, in: live.request, rules: rules).map(\.reversed) } ?? []
        guard live.isConversation else { return restoring(live, short: short) }
        var opening = live
        opening.request.messages = []
        opening.response?.messages = []
        var result = restoring(opening, short: short)
        let conversation = translatingMessages(of: live, into: recording, rules: rules)
        result.request.messages = conversation.request.messages
        result.response?.messages = conversation.response?.messages ?? []
        return result
    }

    private func restoring(_ live: Interaction, short: [ChangedValue]) -> Interaction {
        guard !toRecorded.isEmpty || !short.isEmpty else { return live }
        var result = live
        let url = live.request.url
        result.request = (toRecorded.applying(to: live.request, url: url) ?? live.request).replacingUnderOwnNames(short)
        result.response = live.response.map {
            (toRecorded.applying(to: $0, url: url) ?? $0).replacingUnderOwnNames(short)
        }
        return result
    }
}
