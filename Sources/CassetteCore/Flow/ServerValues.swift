/// The generated values that a cassette's responses hold before any of its requests does. The client cannot have made
/// those up, so another value in their place is a fault of the client.
struct ServerValues {
    private var values: Set<Bytes> = []

    init(_ interactions: [Interaction]) {
        var sent: Set<Bytes> = []
        for interaction in interactions {
            interaction.request.forEachFieldValue { sent.formUnion(Self.parts(of: $0.value)) }
            let date = interaction.response?.headers["Date"].flatMap(HTTPDate.parse)
            interaction.response?.forEachFieldValue { leaf in
                values.formUnion(
                    Self.parts(of: leaf.value).filter { !sent.contains($0) && !Self.isClock($0, at: date) })
            }
        }
    }

    /// Whether the text, or a generated part of it, came from the server.
    func holdsOne(in text: Bytes) -> Bool { Self.parts(of: text).contains(where: values.contains) }

    private static func parts(of text: Bytes) -> [Bytes] {
        guard text.count >= Words.shortestDistinctive else { return [] }
        let decoded = text.percentDecoded()
        let isOneID = text.count <= 200 && Words.looksGenerated(text) && text.allSatisfy(\.isWord)
        return (isOneID ? [text] : []) + GeneratedPart.values(in: text)
            + (decoded == text ? [] : GeneratedPart.values(in: decoded))
    }

    /// The client's clock often shows the same whole second as the server's.
    private static func isClock(_ value: Bytes, at date: Int?) -> Bool {
        guard value.count == 10, let date, let time = Timestamp.whole(value) else { return false }
        return time.isNear(date, within: 2)
    }
}
