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
        merged = new.body
        let oldBytes = old.body.bytes
        let newBytes = new.body.bytes
        guard oldBytes != newBytes else {
            merged = old.body
            return
        }
        let before = ParsedBody(oldBytes, headers: old.headers)
        let after = ParsedBody(newBytes, headers: new.headers)
        if case (.json(let oldJSON), .json(let newJSON)) = (before, after) {
            let comparison = JSONComparison(old: oldJSON, new: newJSON, root: root, context: context)
            differences = comparison.differences
            // Kept values bring their old white space, which a server that now lays out differently must not mix in.
            let layout = JSONLayout.guess(from: newBytes)
            let spliced = newBytes.applying([Splice(newJSON.range, with: comparison.merged)])
            let hasNewLayout = layout != JSONLayout.guess(from: oldBytes) && layout.render(newBytes) == newBytes
            merged = Body(hasNewLayout ? layout.render(spliced) : spliced)
        } else {
            keepValues(of: before, in: oldBytes, for: after, in: newBytes)
            compare(before, oldBytes, ParsedBody(merged.bytes, headers: new.headers), merged.bytes)
            keepTimes(of: old.body)
        }
        if differences.isEmpty { merged = old.body }
    }

    private mutating func compare(_ before: ParsedBody, _ old: Bytes, _ after: ParsedBody, _ new: Bytes) {
        switch (before, after) {
        case (.events(let oldEvents), .events(let newEvents)):
            compareEvents(Events(oldEvents, in: old), Events(newEvents, in: new))
        case (.form, .form), (.multipart, .multipart):
            guard let oldFields = object(of: before, in: old), let newFields = object(of: after, in: new) else {
                return
            }
            differences = JSONComparison(old: oldFields, new: newFields, root: root, context: context).differences
        case (.json, _), (.form, _), (.events, .empty), (_, .json):
            let severity: Severity = old.isEmpty ? .additive : .breaking
            differences = [Difference(root, .retyped, severity, old: before.name, new: after.name)]
        default:
            guard !context.ignore.covers(root), old != new else { return }
            let isText = [old, new].allSatisfy { $0.find(0) == nil && $0.isUTF8 }
            differences = [
                isText
                    ? lineDifference(old, new)
                    : Difference(root, .changed, old: old.sizeAndFingerprint, new: new.sizeAndFingerprint)
            ]
        }
    }

    /// Puts the old spelling back into each slot that is ignored or means the same.
    private mutating func keepValues(of before: ParsedBody, in old: Bytes, for after: ParsedBody, in new: Bytes) {
        guard !context.ignore.isEmpty || Placeholder.occurs(in: old) else { return }
        var oldFieldValues: [FieldPath: ArraySlice<FieldValue>] = [:]
        before.forEachFieldValue(in: old, side: root.side) { oldFieldValues[$0.field, default: []].append($0) }
        let splices = collectSplices { fieldValue in
            guard let twin = oldFieldValues[fieldValue.field]?.popFirst(), twin.spelling == fieldValue.spelling,
                twin.isNumber == fieldValue.isNumber,
                context.isSameText(twin.value, fieldValue.value)
                    || context.ignore.covers(fieldValue.field) && !context.isUsed(fieldValue)
            else { return nil }
            return Splice(fieldValue.range, with: twin.raw)
        } over: {
            after.forEachFieldValue(in: new, side: root.side, $0)
        }
        merged = merged.applying(splices)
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

    /// A form as a JSON object of strings. A name that repeats has its values joined.
    private func object(of content: ParsedBody, in bytes: Bytes) -> JSONValue? {
        var names: [String] = []
        var values: [String: [String]] = [:]
        content.forEachFieldValue(in: bytes, side: root.side) { fieldValue in
            let name = fieldValue.field.keys.joined(separator: ".")
            if values[name] == nil { names.append(name) }
            values[name, default: []].append(
                fieldValue.value.isUTF8 ? fieldValue.value.string : fieldValue.value.sizeAndFingerprint)
        }
        let members = names.map { ($0, values[$0].map { JSONOutput.string($0.joined(separator: ", ")) }) }
        return try? JSONValue(parsing: JSONOutput.members(members).rendered(.compact))
    }

    /// The first line that differs, and how many do.
    private func lineDifference(_ old: Bytes, _ new: Bytes) -> Difference {
        let before = old.ranges(separatedBy: .lineFeed).map(old.slice)
        let after = new.ranges(separatedBy: .lineFeed).map(new.slice)
        let head = zip(before, after).prefix { $0 == $1 }.count
        let oldLines = Set(before)
        let newLines = Set(after)
        let count = max(1, before.count { !newLines.contains($0) }, after.count { !oldLines.contains($0) })
        let shown = [before, after].map { head < $0.count ? JSONString.quote($0[head]).string : "the end" }
        var difference = Difference(root, .changed, old: shown[0], new: shown[1], count: count)
        if before.count > 1 || after.count > 1 { difference.old = "line \(head + 1): " + (difference.old ?? "") }
        return difference
    }

    /// A stream as one JSON array, and each event's type: its SSE name, or else its `type` field.
    private struct Events {
        let array: JSONValue?
        let types: [String]

        init(_ events: [StreamEvent], in body: Bytes) {
            let items = events.map { event -> (output: JSONOutput, type: String) in
                let data = event.data(in: body)
                guard let json = JSONValue(container: data) else { return (.string(data.string), event.name ?? "text") }
                return (.verbatim(json.raw), event.name ?? json["type"]?.string ?? json["event"]?.string ?? "")
            }
            array = try? JSONValue(
                parsing: JSONOutput.array(items.map(\.output)).rendered(.compact), depthLimit: Limits.jsonDepth + 1)
            types = items.map(\.type)
        }

        var byType: [String: [JSONValue]] {
            Dictionary(grouping: zip(types, array?.elements ?? []), by: \.0).mapValues { $0.map(\.1) }
        }
    }

    private mutating func compareEvents(_ old: Events, _ new: Events) {
        guard let oldArray = old.array, let newArray = new.array else { return }
        let field = FieldPath(root.side, .events)
        let before = old.byType
        let after = new.byType
        let groups = before.keys.sorted().map { (old: before[$0] ?? [], new: after[$0] ?? []) }
        differences =
            JSONComparison(old: oldArray, new: newArray, root: field, context: context, groups: groups).differences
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
