import CassetteCore

/// The parts of an interaction that HAR has no place for. They go into a custom field, which other tools ignore.
struct HARExtras {
    static let key: String = "_cassette"

    let milliseconds: Int?
    let error: TransportError?
    let isPinned: Bool
    /// The time and the size of each event of a stream.
    private let events: [(milliseconds: Int, size: Int)]

    init(of interaction: Interaction) {
        milliseconds = interaction.milliseconds
        error = interaction.error
        isPinned = interaction.isPinned
        events = interaction.response?.body.chunks?.map { ($0.milliseconds, $0.bytes.count) } ?? []
    }

    init(_ fields: Fields) throws {
        milliseconds = fields["ms"]?.number
        error = fields.string("error").flatMap(TransportError.init)
        isPinned = fields.string("pinned") == "true"
        events = try fields.list("chunks").map { node in
            let event = try Fields(node, "a chunk")
            guard let time = event["ms"]?.number, (0...Limits.milliseconds).contains(time),
                let size = event["size"]?.number, (0...Limits.file).contains(size)
            else { throw node.importError("a chunk needs \"ms\" and \"size\"") }
            return (time, size)
        }
    }

    var output: JSONOutput {
        let chunks = events.map { JSONOutput.object(["ms": .integer($0.milliseconds), "size": .integer($0.size)]) }
        return .object([
            "ms": milliseconds.map(JSONOutput.integer), "error": error.map { .string($0.rawValue) },
            "pinned": isPinned ? .boolean(true) : nil, "chunks": chunks.isEmpty ? nil : .array(chunks),
        ])
    }

    /// Splits the body into its events. It returns nil if the body had none, or has been edited since the export.
    func stream(of body: Bytes) -> Body? {
        guard !events.isEmpty, events.reduce(0, { $0 + $1.size }) == body.count else { return nil }
        var end = 0
        return Body(
            chunks: events.map {
                end += $0.size
                return Body.Chunk(milliseconds: $0.milliseconds, bytes: body.slice(end - $0.size..<end))
            })
    }
}
