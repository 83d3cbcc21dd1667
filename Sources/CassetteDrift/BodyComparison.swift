import CassetteCore

/// Compares two bodies in the way that fits what they hold.
package struct BodyComparison {
    private(set) var differences: [Change] = []
    /// The new body, with the old spelling of all that does not count as a change.
    package private(set) var merged: Body

    private let context: ComparisonContext
    private let root: FieldPath

    package init<Message: HTTPMessage>(old: Message, new: Message, context: ComparisonContext) {
        self.context = context
        root = FieldPath(Message.side, .body)
        merged = old.body
        let oldBytes = old.body.bytes
        let newBytes = new.body.bytes
        guard oldBytes != newBytes else { return }
        let before = ParsedBody(oldBytes, headers: old.headers, side: Message.side, messageType: old.body.messageType)
        let after = ParsedBody(newBytes, headers: new.headers, side: Message.side, messageType: new.body.messageType)
        if old.headers.isStream, new.headers.isStream, before.hasOnlyKeepAlives, after.hasOnlyKeepAlives { return }
        if case (.json(let oldJSON, 0)?, .json(let newJSON, 0)?) = (before.tree, after.tree) {
            let comparison = JSONComparison(old: oldJSON, new: newJSON, root: root, context: context)
            differences = comparison.differences
            // Kept values bring their old white space with them. If the server's layout has changed, the result is laid
            // out again so that the two are not mixed.
            let layout = JSONLayout.guess(from: newBytes)
            let spliced = newBytes.applying([Splice(newJSON.range, with: comparison.merged)])
            let hasNewLayout = layout != JSONLayout.guess(from: oldBytes) && layout.render(newBytes) == newBytes
            merged = Body(hasNewLayout ? layout.render(spliced) : spliced)
        } else {
            merged = new.body.applying(splicesKeepingValues(of: old, parsed: before, in: after))
            compare(
                before,
                ParsedBody(merged.bytes, headers: new.headers, side: Message.side, messageType: new.body.messageType))
            keepTimes(of: old.body)
        }
        if differences.isEmpty { merged = old.body }
    }

    /// Compares the messages of two conversations, which must all be text or binary. `merged` has a chunk for each.
    init(messagesOf old: HTTPResponse, and new: HTTPResponse, context: ComparisonContext) {
        self.context = context
        root = FieldPath(.response, .events)
        merged = Body(chunks: new.messages.map { Body.Chunk(milliseconds: 0, bytes: $0.bytes) })
        guard old.messages.map(\.bytes) != new.messages.map(\.bytes) else { return }
        let before = ParsedBody(messagesOf: old)
        merged = merged.applying(splicesKeepingValues(of: old, parsed: before, in: ParsedBody(messagesOf: new)))
        var kept = new
        for (index, chunk) in (merged.chunks ?? []).enumerated() { kept.messages[index].bytes = chunk.bytes }
        compare(before, ParsedBody(messagesOf: kept))
    }

    private mutating func compare(_ old: ParsedBody, _ new: ParsedBody) {
        if old.codec.hasFields, old.codec.name == new.codec.name, let trees = TreeComparison(old, new, root: root) {
            guard let oldEvents = old.eventTypes(of: trees.old), let newEvents = new.eventTypes(of: trees.new) else {
                let comparison = JSONComparison(old: trees.old, new: trees.new, root: trees.root, context: context)
                differences = trees.graded(comparison.differences)
                return addChangesOfForm(from: old, to: new)
            }
            let events = (old: oldEvents, new: newEvents)
            let isIgnored = context.ignore.covers(old.root)
            var start = old.root
            start.hasImplicitLists = trees.root.hasImplicitLists
            let found = JSONComparison(old: trees.old, new: trees.new, root: start, context: context, events: events)
            let ofTypes = newEvents.differences(from: oldEvents, at: old.root, areWhole: context.streamsAreWhole)
            differences =
                (start.hasImplicitLists ? trees.graded(found.differences) : found.differences)
                + ofTypes.filter { !isIgnored || $0.severity > .values }
            addChangesOfForm(from: old, to: new)
        } else if old.codec.hasFields || new.codec is JSONCodec {
            differences = [
                Change(
                    root, .retyped, because: old.bytes.isEmpty ? .added : .formatChanged, old: old.codec.name,
                    new: new.codec.name)
            ]
        } else if old.content != new.content, !context.ignore.covers(root) {
            let sizes = Change(
                root, .changed, because: .valueChanged, old: old.bytes.sizeAndFingerprint,
                new: new.bytes.sizeAndFingerprint)
            differences = [old.content.isText && new.content.isText ? lineDifference(old.content, new.content) : sizes]
        }
    }

    /// A client that reads a date or a tagged item fails on another type, even if the JSON of both is the same.
    private mutating func addChangesOfForm(from old: ParsedBody, to new: ParsedBody) {
        let newForms = new.forms
        var changes: [Change] = []
        for (field, before) in old.forms {
            guard let after = newForms[field], !after.isSubset(of: before) else { continue }
            let names = [before, after].map { $0.sorted().joined(separator: " or ") }
            changes.append(Change(field, .retyped, because: .typeChanged, old: names[0], new: names[1]))
        }
        let retyped = Set(changes.map(\.field))
        differences.removeAll { $0.kind == .changed && retyped.contains($0.field.anyElement) }
        let known = Set(differences.filter { $0.kind == .retyped }.map(\.field.anyElement))
        differences += changes.filter { !known.contains($0.field) }.sorted {
            $0.field.description < $1.field.description
        }
    }

    /// For each event of a stream, the index of the old event whose values it may keep. It is nil for other bodies.
    private func eventSources(from old: ParsedBody, to new: ParsedBody) -> [Int?]? {
        guard old.root.part == .events,
            let before = old.json.flatMap(old.eventTypes), let after = new.json.flatMap(new.eventTypes)
        else { return nil }
        // The values of a stream that was cut in other places would not add up to one answer.
        if context.ignore.covers(old.root), before.types != after.types { return after.types.map { _ in nil } }
        let ignore = context.ignore.cursor(old.root.side, old.root.part).advanced(by: .anyIndex)
        return after.pairing(with: before, ignore: ignore).oldIndices
    }

    /// Puts the old spelling back into each value that is ignored or means the same.
    private func splicesKeepingValues(of old: some HTTPMessage, parsed: ParsedBody, in new: ParsedBody) -> [Splice] {
        guard !context.ignore.isEmpty || Placeholder.occurs(in: parsed.bytes) else { return [] }
        let eventSources = eventSources(from: parsed, to: new)
        var oldValues = FieldValueQueues(old) { _ in true }
        return new.splices { value in
            var oldField = value.field
            if let eventSources, case .index(let index)? = oldField.steps.first {
                guard let source = eventSources[index] else { return nil }
                oldField.steps[0] = .index(source)
            }
            guard let oldValue = oldValues.next(for: oldField), oldValue.spelling === value.spelling,
                oldValue.isNumber == value.isNumber,
                context.isSameText(oldValue.value, value.value, at: value.field)
                    || context.ignore.covers(value.field) && !context.isUsed(value)
            else { return nil }
            return Splice(value.range, with: oldValue.raw)
        }
    }

    private mutating func keepTimes(of old: Body) {
        guard var chunks = merged.chunks, let oldChunks = old.chunks else { return }
        let times = Dictionary(oldChunks.map { ($0.bytes, $0.milliseconds) }) { first, _ in first }
        for index in chunks.indices {
            let inPlace = index < oldChunks.count ? oldChunks[index] : nil
            let time =
                inPlace?.bytes == chunks[index].bytes
                ? inPlace?.milliseconds : times[chunks[index].bytes] ?? inPlace?.milliseconds
            chunks[index].milliseconds = time ?? chunks[index].milliseconds
        }
        merged = Body(chunks: chunks)
    }

    /// Describes a change of text by the first line that differs, and the number of lines that do.
    private func lineDifference(_ old: Bytes, _ new: Bytes) -> Change {
        let before = old.ranges(separatedBy: .lineFeed).map(old.slice)
        let after = new.ranges(separatedBy: .lineFeed).map(new.slice)
        let head = zip(before, after).prefix { $0 == $1 }.count
        let oldLines = Set(before)
        let newLines = Set(after)
        let count = max(1, before.count { !newLines.contains($0) }, after.count { !oldLines.contains($0) })
        func shown(_ lines: [Bytes]) -> String { head < lines.count ? JSONString.quote(lines[head]).string : "the end" }
        var difference = Difference(root, .changed, old: shown(before), new: shown(after))
        if before.count > 1 || after.count > 1 { difference.old = "line \(head + 1): " + (difference.old ?? "") }
        return Change(difference, because: .valueChanged, count: count)
    }
}

extension ParsedBody {
    /// Whether the body is empty, or a stream with nothing but comments and keep-alive events.
    package var hasOnlyKeepAlives: Bool {
        bytes.isEmpty || json.flatMap(eventTypes)?.types.allSatisfy(KeepAlive.isType) == true
    }

    /// Whether the body is a stream whose last event is the only one of its type, as `[DONE]` is.
    package var hasClosingEvent: Bool {
        guard let types = json.flatMap(eventTypes)?.types, types.count > 1 else { return false }
        return types.count { $0 == types[types.count - 1] } == 1
    }

    /// It is nil unless the body is a stream.
    /// - Parameter array: The body's `json`.
    func eventTypes(of array: JSONValue) -> EventTypes? {
        guard case .events(let events)? = contentTree else { return nil }
        return EventTypes(array, names: events.map(\.name))
    }
}
