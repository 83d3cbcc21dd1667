/// Compares what the server said in two conversations. Its messages are compared as the events of a stream are, so each
/// type of message has a shape of its own.
struct MessageComparison {
    private(set) var differences: [Difference] = []
    /// The new messages, with the old times and the old spelling of all that does not count as a change.
    private(set) var merged: [Message] = []

    init(old: HTTPResponse, new: HTTPResponse, context: ComparisonContext) {
        guard !old.messages.isEmpty || !new.messages.isEmpty else { return }
        let before = old.messages.filter(\.isData)
        let oldLines = before.map { Self.line(of: $0, in: old) }
        let newLines = new.messages.filter(\.isData).map { Self.line(of: $0, in: new) }
        let events = BodyComparison(old: Self.stream(of: oldLines), new: Self.stream(of: newLines), context: context)
        differences = events.differences + Self.closeDifferences(old: old.messages, new: new.messages)
        if oldLines.isEmpty != newLines.isEmpty {
            let field = FieldPath(.response, .events)
            differences = [
                oldLines.isEmpty
                    ? Difference(field, .added, .additive, new: counted(newLines.count, "message"))
                    : Difference(field, .removed, .breaking, old: counted(oldLines.count, "message"))
            ]
        }

        let keptLines = events.merged.bytes.lines
        var position = 0
        merged = new.messages.map { message in
            guard message.isData else {
                return old.messages.last { $0.kind == message.kind }.map(message.timed) ?? message
            }
            defer { position += 1 }
            var kept = position < before.count ? message.timed(like: before[position]) : message
            guard keptLines.count == newLines.count, keptLines[position] != newLines[position] else { return kept }
            if position < before.count, keptLines[position] == oldLines[position] {
                kept.bytes = before[position].bytes
            } else if newLines[position] == message.bytes {
                kept.bytes = keptLines[position]
            }
            return kept
        }
    }

    /// A message as one line of JSON or text.
    private static func line(of message: Message, in response: HTTPResponse) -> Bytes {
        let parsed = ParsedBody(
            message.bytes, headers: response.headers.describingBody, side: .response,
            messageType: response.body.messageType)
        guard parsed.codec.hasFields, let json = parsed.json else {
            return JSONString.quote(message.bytes.isText ? message.bytes : Bytes(message.bytes.sizeAndFingerprint))
        }

        return json.raw.find(.lineFeed) == nil ? json.raw : JSONLayout.compact.render(json.raw)
    }

    private static func stream(of lines: [Bytes]) -> HTTPResponse {
        let body = Body(Bytes(joining: lines.flatMap { [$0, "\n"] }))
        return HTTPResponse(status: 200, headers: ["Content-Type": "application/x-ndjson"], body: body)
    }

    /// A close code is to a WebSocket what a status is to a response.
    private static func closeDifferences(old: [Message], new: [Message]) -> [Difference] {
        let before = old.last { $0.kind == .close }
        let after = new.last { $0.kind == .close }
        guard before?.noun != after?.noun || before?.bytes != after?.bytes else { return [] }
        func shown(_ close: Message?) -> String {
            close.map { $0.noun + ($0.bytes.isEmpty ? "" : " (\($0.bytes))") } ?? "no close"
        }
        let isBreaking =
            before?.closeCode != after?.closeCode && (before != nil && after != nil || after?.closeCode ?? 0 > 1001)
        let field = FieldPath(.response, .status)
        return [Difference(field, .changed, isBreaking ? .breaking : .values, old: shown(before), new: shown(after))]
    }
}

extension Message {
    fileprivate func timed(like other: Message) -> Message {
        var timed = self
        timed.milliseconds = other.milliseconds
        return timed
    }
}
