/// Compares two bodies in the way that fits what they hold.
struct BodyComparison {
    private(set) var differences: [Difference] = []
    /// The new body, with the old spelling of all that does not count as a change.
    private(set) var merged: Body

    private let context: ComparisonContext
    private let root: FieldPath

    init<Message: HTTPMessage>(old: Message, new: Message, context: ComparisonContext) {
        self.context = context
        root = FieldPath(Message.side, .body)
        merged = old.body
        let oldBytes = old.body.bytes
        let newBytes = new.body.bytes
        guard oldBytes != newBytes else { return }
        let before = ParsedBody(oldBytes, headers: old.headers, side: Message.side, messageType: old.body.messageType)
        let after = ParsedBody(newBytes, headers: new.headers, side: Message.side, messageType: new.body.messageType)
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
            merged = new.body.applying(splicesKeepingValues(of: old, in: after))
            compare(
                before,
                ParsedBody(merged.bytes, headers: new.headers, side: Message.side, messageType: new.body.messageType))
            keepTimes(of: old.body)
        }
        if differences.isEmpty { merged = old.body }
    }

    private mutating func compare(_ old: ParsedBody, _ new: ParsedBody) {
        if old.codec.hasFields, old.codec.name == new.codec.name, let trees = TreeComparison(old, new, root: root) {
            let before = trees.old
            let after = trees.new
            guard case (.events(let oldEvents)?, .events(let newEvents)?) = (old.contentTree, new.contentTree) else {
                return differences = trees.graded(
                    JSONComparison(old: before, new: after, root: trees.root, context: context).differences)
            }
            compareEvents(
                Events(before, names: oldEvents.map(\.name)), Events(after, names: newEvents.map(\.name)), at: old.root)
        } else if old.codec.hasFields || new.codec is JSONCodec {
            differences = [
                Difference(
                    root, .retyped, old.bytes.isEmpty ? .additive : .breaking, old: old.codec.name, new: new.codec.name)
            ]
        } else if old.content != new.content, !context.ignore.covers(root) {
            let sizes = Difference(root, .changed, old: old.bytes.sizeAndFingerprint, new: new.bytes.sizeAndFingerprint)
            differences = [old.content.isText && new.content.isText ? lineDifference(old.content, new.content) : sizes]
        }
    }

    /// Puts the old spelling back into each value that is ignored or means the same.
    private func splicesKeepingValues(of old: some HTTPMessage, in new: ParsedBody) -> [Splice] {
        guard !context.ignore.isEmpty || Placeholder.occurs(in: old.body.bytes) else { return [] }
        var oldValues = FieldValueQueues(old) { _ in true }
        return new.splices { value in
            guard let oldValue = oldValues.next(for: value.field), oldValue.spelling === value.spelling,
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
    private func lineDifference(_ old: Bytes, _ new: Bytes) -> Difference {
        let before = old.ranges(separatedBy: .lineFeed).map(old.slice)
        let after = new.ranges(separatedBy: .lineFeed).map(new.slice)
        let head = zip(before, after).prefix { $0 == $1 }.count
        let oldLines = Set(before)
        let newLines = Set(after)
        let count = max(1, before.count { !newLines.contains($0) }, after.count { !oldLines.contains($0) })
        func shown(_ lines: [Bytes]) -> String { head < lines.count ? JSONString.quote(lines[head]).string : "the end" }
        var difference = Difference(root, .changed, old: shown(before), new: shown(after), count: count)
        if before.count > 1 || after.count > 1 { difference.old = "line \(head + 1): " + (difference.old ?? "") }
        return difference
    }

    /// A stream as one JSON array, and each event's type: its name, or else its `type` field.
    private struct Events {
        let array: JSONValue
        let types: [String]

        init(_ array: JSONValue, names: [String?]) {
            self.array = array
            types = zip(names, array.elements).map {
                $0 ?? $1["type"]?.string ?? $1["event"]?.string ?? ($1.isContainer ? "" : "text")
            }
        }

        var byType: [String: [JSONValue]] {
            Dictionary(grouping: zip(types, array.elements), by: { type, _ in type }).mapValues {
                $0.map { _, event in event }
            }
        }
    }

    private mutating func compareEvents(_ old: Events, _ new: Events, at field: FieldPath) {
        let before = old.byType
        let after = new.byType
        let groups = before.keys.sorted().map { (old: before[$0] ?? [], new: after[$0] ?? []) }
        differences =
            JSONComparison(old: old.array, new: new.array, root: field, context: context, groups: groups).differences
        for type in after.keys.sorted() where before[type] == nil {
            differences.append(Difference(field, .added, .additive, new: "events of type \"\(type)\""))
        }
        // An event may just not have happened this time. But a client waits for the one that ends the stream.
        let endsAnew = new.types.last.map { before[$0] == nil } ?? false
        for type in before.keys.sorted() where after[type] == nil {
            let isBreaking = endsAnew && (type == old.types.last || !before.keys.contains { after[$0] != nil })
            differences.append(
                Difference(field, .removed, isBreaking ? .breaking : .values, old: "events of type \"\(type)\""))
        }
        if differences.isEmpty, old.types != new.types, !context.ignore.covers(field) {
            differences = [Difference(field, .reordered)]
        }
    }
}
