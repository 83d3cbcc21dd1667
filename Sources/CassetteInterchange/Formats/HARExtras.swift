import CassetteCore

/// The parts of an interaction that HAR has no place for. They go into a custom field, which other tools ignore.
struct HARExtras {
    private typealias Event = (milliseconds: Int, size: Int, awaited: AwaitedRequest?)

    static let key: String = "_cassette"

    let milliseconds: Int?
    let error: TransportError?
    let isPinned: Bool
    let isOpen: Bool
    private let reason: String?
    /// The time and the size of each event of a stream.
    private let events: [Event]
    private let pace: [BodyPiece]
    private let latin1Lines: [String]
    /// An interaction that has only the models, the shapes, the clock, the hashes and the trailers. It is written as the text of a cassette.
    private let rest: Interaction?

    init(of interaction: Interaction) {
        milliseconds = interaction.milliseconds
        error = interaction.error
        isPinned = interaction.isPinned
        isOpen = interaction.isOpen
        reason = interaction.response?.reason
        events = interaction.response?.body.chunks?.map { ($0.milliseconds, $0.bytes.count, $0.awaited) } ?? []
        pace = interaction.pace
        latin1Lines = (interaction.request.headers.all + (interaction.response?.headers.all ?? [])).filter(\.isLatin1)
            .map(\.line)
        var response = HTTPResponse(status: 200)
        response.shapes = interaction.response?.shapes ?? [:]
        response.trailers = interaction.response?.trailers ?? [:]
        var rest = Interaction(request: HTTPRequest(url: interaction.request.url), response: response)
        rest.models = interaction.models
        rest.hashes = interaction.hashes
        rest.request.clock = interaction.request.clock
        let isEmpty = rest.models.isEmpty && rest.hashes.isEmpty && rest.request.clock.isEmpty
        self.rest = isEmpty && response == HTTPResponse(status: 200) ? nil : rest
    }

    init(_ fields: Fields) throws {
        func pieces(_ key: String) throws -> [Event] {
            try fields.list(key).map { node in
                let event = try Fields(node, "a chunk")
                guard let time = event["ms"]?.number, (0...Limits.milliseconds).contains(time),
                    let size = event["size"]?.number, (0...Limits.file).contains(size)
                else { throw node.importError("a chunk needs \"ms\" and \"size\"") }
                return (
                    time, size,
                    event.string("after").map { AwaitedRequest(name: $0, number: max(1, event["nth"]?.number ?? 1)) }
                )
            }
        }
        milliseconds = fields["ms"]?.number
        error = fields.string("error").flatMap(TransportError.init)
        isPinned = fields.string("pinned") == "true"
        isOpen = fields.string("open") == "true"
        reason = fields.string("reason")
        events = try pieces("chunks")
        pace = try pieces("pace").filter { $0.size > 0 }.map {
            BodyPiece(milliseconds: $0.milliseconds, byteCount: $0.size)
        }
        latin1Lines = try fields.list("latin1").compactMap { try Fields($0, "a header").string("line") }
        rest = try fields.string("rest").flatMap {
            try CassetteReader.read(Bytes($0), path: "\(Self.key).rest") { _ in "" }.interactions.first
        }
    }

    /// Gives an imported interaction back what HAR has no place for.
    func restore(_ interaction: inout Interaction) {
        interaction.isOpen = isOpen
        interaction.pace = pace
        interaction.response?.reason = reason
        interaction.response?.shapes = rest?.response?.shapes ?? [:]
        interaction.response?.trailers = rest?.response?.trailers ?? [:]
        interaction.models = rest?.models ?? [:]
        interaction.hashes = rest?.hashes ?? [:]
        interaction.request.clock = rest?.request.clock ?? [:]
        func restored(_ headers: Headers) -> Headers {
            Headers(
                headers.all.map { header in
                    var copy = header
                    copy.isLatin1 = latin1Lines.contains(header.line)
                    return copy
                })
        }
        interaction.request.headers = restored(interaction.request.headers)
        if let headers = interaction.response?.headers { interaction.response?.headers = restored(headers) }
    }

    var output: JSONOutput {
        func list(_ events: [Event]) -> JSONOutput? {
            let items = events.map { event in
                JSONOutput.object([
                    "ms": .integer(event.milliseconds), "size": .integer(event.size),
                    "after": event.awaited.map { .string($0.name) }, "nth": event.awaited.map { .integer($0.number) },
                ])
            }
            return items.isEmpty ? nil : .array(items)
        }
        var writer = CassetteWriter(sideFolder: nil)
        return .object([
            "ms": milliseconds.map(JSONOutput.integer), "error": error.map { .string($0.rawValue) },
            "pinned": isPinned ? .boolean(true) : nil, "open": isOpen ? .boolean(true) : nil,
            "reason": reason.map(JSONOutput.string),
            "chunks": list(events), "pace": list(pace.map { ($0.milliseconds, $0.byteCount, nil) }),
            "latin1": latin1Lines.isEmpty ? nil : .array(latin1Lines.map { .object(["line": .string($0)]) }),
            "rest": rest.map { .text(writer.text(of: Cassette(interactions: [$0]))) },
        ])
    }

    /// Splits the body into its events. It returns nil if the body had none, or has been edited since the export.
    func stream(of body: Bytes) -> Body? {
        guard !events.isEmpty, events.reduce(0, { $0 + $1.size }) == body.count else { return nil }
        var end = 0
        return Body(
            chunks: events.map {
                end += $0.size
                var chunk = Body.Chunk(milliseconds: $0.milliseconds, bytes: body.slice(end - $0.size..<end))
                chunk.awaited = $0.awaited
                return chunk
            })
    }
}
