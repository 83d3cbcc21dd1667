/// The stand-ins of one cassette.
struct StandIns {
    private var values: [String: Bytes] = [:]
    private var names: [String] = []
    private var scanner: ValueScanner = ValueScanner()
    /// The placeholders whose stand-ins a client could also send by chance.
    private(set) var unrecognisable: Set<String> = []

    init(_ interactions: [Interaction]) {
        // Two cassettes of one run may give one name two shapes.
        var seen: Set<Bytes> = []
        for index in interactions.indices where interactions[index].response?.shapes.isEmpty == false {
            for (name, shape) in interactions[index].response?.shapes ?? [:]
            where seen.insert("\(name) \(shape)").inserted {
                let value = shape.standIn(for: name)
                values[name] = values[name] ?? value
                guard shape.isRecognisable else {
                    unrecognisable.insert(name)
                    continue
                }
                scanner.add(value, as: names.count)
                // Foundation's UUID is written in capitals.
                if shape == .uuid { scanner.add(Bytes(value.string.uppercased()), as: names.count) }
                names.append(name)
            }
        }
    }

    /// The message with stand-ins in place of the placeholders that have a shape.
    func serving<Message: HTTPMessage>(_ message: Message) -> Message {
        guard !values.isEmpty else { return message }
        return message.rewritingText { text, _ in
            Placeholder.all(in: text).compactMap { found in
                let range = found.range.suffix(Placeholder.text(found.name).count)
                return values[found.name].map { Splice(range, with: $0) }
            }
        } ?? message
    }

    /// A client's message with placeholders in place of the stand-ins that it sends back.
    func restoring<Message: HTTPMessage>(_ message: Message) -> Message {
        guard !scanner.isEmpty else { return message }
        return message.rewritingText { text, _ in
            scanner.splices(in: text) { _, hit in
                hit.spelling == .plain ? Splice(hit.range, with: Placeholder.text(names[hit.secret])) : nil
            }
        } ?? message
    }
}
