/// Turns a cassette into its text, and picks the most readable form for each body.
package struct CassetteWriter {
    /// The side files that the text names, by their paths relative to the cassette.
    package private(set) var sideFiles: [String: Bytes] = [:]
    private let sideFolder: String?
    private var models: ModelTable = ModelTable()

    /// - Parameter sideFolder: The folder for large binary bodies. With nil, new ones are written into the text.
    package init(sideFolder: String?) {
        self.sideFolder = sideFolder
    }

    package mutating func text(of cassette: Cassette) -> Bytes {
        Bytes(joining: pieces(of: cassette))
    }

    /// The text in pieces. An interaction that has not changed is a slice of the text that it was read from.
    mutating func pieces(of cassette: Cassette) -> [Bytes] {
        // The rest of the file is rendered around two marks, which also shows what stands between two interactions.
        let marks = cassette.interactions.prefix(2).map { _ in JSONOutput.verbatim("\0") }
        models = ModelTable(of: cassette.interactions)
        let frame = JSONOutput.object([
            "cassette": .integer(Cassette.version), "rules": cassette.rules.output, "interactions": .array(marks),
            "models": models.output,
        ]).rendered(cassette.layout)
        let around = frame.ranges(separatedBy: 0).map(frame.slice)
        let parts = cassette.interactions.inParallel { [sideFolder, models] interactions in
            var writer = CassetteWriter(sideFolder: sideFolder)
            writer.models = models
            var scratch: [UInt8] = []
            let texts = interactions.map { interaction -> Bytes in
                let output = writer.output(interaction)
                if case .verbatim(let text) = output { return text }
                scratch.removeAll(keepingCapacity: true)
                output.append(to: &scratch, layout: cassette.layout, depth: 2)
                return Bytes(copying: scratch, count: scratch.count)
            }
            return (texts: texts, sideFiles: writer.sideFiles)
        }
        var pieces = [around[0]]
        for part in parts {
            sideFiles.merge(part.sideFiles) { _, new in new }
            for text in part.texts { pieces += [text, around[1]] }
        }
        pieces[pieces.count - 1] = around[around.count - 1]
        return pieces
    }

    /// Whether a file's text is what `pieces(of:)` gave, or differs only by stating an earlier version.
    static func isSameButForVersion(_ text: Bytes, as pieces: [Bytes]) -> Bool {
        let newest = Bytes(String(Cassette.version))
        // The version is the first number in the text.
        guard let opening = pieces.first, let start = opening.find(newest) else { return false }
        return (1...Cassette.version).contains { version in
            let statement = Splice(start..<start + newest.count, with: Bytes(String(version)))
            return text.consists(of: [opening.applying([statement])] + pieces.dropFirst())
        }
    }

    package mutating func output(_ interaction: Interaction) -> JSONOutput {
        let request = interaction.request
        let response = interaction.response
        if let source = interaction.source,
            interaction.models.isEmpty || models.agrees(with: source, on: interaction.models)
        {
            for case .file(let name, let bytes)? in [request.body.storage, response?.body.storage] {
                sideFiles[name] = bytes
            }
            return .verbatim(source.raw)
        }
        let requestOutput = output(
            request,
            [
                ("method", .string(request.method)), ("url", .text(request.url.text)),
                ("clock", Self.table(request.clock) { $0 }),
            ])
        let responseOutput = response.map {
            output(
                $0,
                [
                    ("status", .integer($0.status)), ("reason", $0.reason.map(JSONOutput.string)),
                    ("shapes", Self.table($0.shapes, key: Placeholder.text)),
                ])
        }
        return .object([
            "note": interaction.note.map(JSONOutput.string), "pinned": interaction.isPinned ? .boolean(true) : nil,
            "request": requestOutput, "response": responseOutput, "messages": Self.messages(of: interaction),
            "error": interaction.error.map { .string($0.rawValue) },
            "open": interaction.isOpen && response != nil ? .boolean(true) : nil,
            "cancelled": interaction.isOpen && response == nil ? .boolean(true) : nil,
            "ms": interaction.milliseconds.map(JSONOutput.integer),
            "pace": interaction.pace.isEmpty
                ? nil
                : .array(
                    interaction.pace.map {
                        JSONOutput.object(["ms": .integer($0.milliseconds), "bytes": .integer($0.byteCount)]).onOneLine
                    }),
            "hashes": Self.table(interaction.hashes, key: Placeholder.text),
            "readBy": models.readers(among: interaction.models), "models": Shape.lists(among: interaction.models),
        ])
    }

    private mutating func output(_ message: some HTTPMessage, _ start: [(String, JSONOutput?)]) -> JSONOutput {
        .members(
            start + [("headers", Self.output(message.headers))] + bodyMembers(of: message)
                + [("trailers", Self.output(message.trailers))])
    }

    private static func output(_ headers: Headers) -> JSONOutput? {
        let lines = headers.all.map {
            $0.isLatin1 ? JSONOutput.object(["latin1": .string($0.line)]).onOneLine : .string($0.line)
        }
        return lines.isEmpty ? nil : .array(lines)
    }

    /// An object with one line for each entry, or nil if there is none.
    private static func table<Key: Comparable>(_ entries: [Key: some CustomStringConvertible], key: (Key) -> Bytes)
        -> JSONOutput?
    {
        guard !entries.isEmpty else { return nil }
        return .members(entries.sorted { $0.key < $1.key }.map { (key($0.key).string, .string($0.value.description)) })
    }

    /// Very many values that are deeply nested would take hundreds of times their size in indentation.
    private static func isWorthIndenting(_ json: JSONValue) -> Bool {
        let levelsInAnyBody = 1_000_000
        let levelsForEachByte = 4
        return json.totalDepth <= levelsInAnyBody + levelsForEachByte * json.range.count
    }

    mutating func bodyMembers(of message: some HTTPMessage) -> [(String, JSONOutput?)] {
        func json(_ tokens: Bytes, _ layout: JSONLayout) -> [(String, JSONOutput?)] {
            [("layout", layout == .compact ? nil : .string(layout.description)), ("json", .tokens(tokens))]
        }
        switch message.body.storage {
        case .json(let tokens, let layout):
            return json(tokens, layout)
        case .file(let name, let bytes):
            sideFiles[name] = bytes
            return [("file", .string(name))]
        case .chunks(let chunks) where !chunks.isEmpty && (message.headers.isGRPC || chunks.allSatisfy(\.bytes.isUTF8)):
            let lines = chunks.map {
                JSONOutput.object([
                    "after": $0.awaited.map { .string($0.name) },
                    "nth": $0.awaited.flatMap { $0.number > 1 ? .integer($0.number) : nil },
                    "ms": .integer($0.milliseconds), "text": message.headers.isGRPC ? nil : .text($0.bytes),
                    "base64": message.headers.isGRPC ? .text($0.bytes.base64Encoded) : nil,
                ])
            }
            return [("chunks", .array(lines.map(\.onOneLine)))]
        default:
            break
        }

        let bytes = message.body.bytes
        guard !bytes.isEmpty else { return [] }
        if bytes[0].isOne(of: "{["), let value = JSONValue(container: bytes), Self.isWorthIndenting(value) {
            let layout = JSONLayout.guess(from: bytes)
            if layout.render(bytes) == bytes { return json(bytes, layout) }
        }
        if bytes.isText {
            let lines = bytes.readablePieces(mediaType: message.headers.mediaType)
            // Nobody reads millions of tiny lines, and each would take far more room than its text.
            let isOnePiece =
                lines.count == 1 || lines.count * BodySource.Reading.weights.line > Limits.values(inBodyOf: bytes.count)
            return [("text", isOnePiece ? .text(bytes) : .array(lines.map(JSONOutput.text)))]
        }
        guard bytes.count > SideFiles.threshold, let sideFolder else { return [("base64", .text(bytes.base64Encoded))] }
        let name = sideFolder + "/" + SideFiles.name(for: bytes, mediaType: message.headers.mediaType)
        sideFiles[name] = bytes
        return [("file", .string(name))]
    }
}
