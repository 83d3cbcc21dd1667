/// The first half of `ValueFlow`'s analysis, which finds all that the requests send.
struct SentValues {
    private struct Occurrence {
        let value: Bytes
        let step: FlowStep
        let idKinds: Set<String>?
        var isGeneratedPart: Bool = false
    }

    private(set) var traces: [Bytes: ValueTrace] = [:]
    /// The generated parts of the values. A response may have those anywhere in its text.
    private(set) var parts: PatternSet<Void> = PatternSet()

    init(_ interactions: [Interaction], countsRequest: @escaping (Int) -> Bool) {
        let found = interactions.inParallel { part in
            part.indices.filter(countsRequest).flatMap { index in
                part[index].sentParts(at: index).flatMap(Self.occurrences)
            }
        }
        for occurrence in found.joined() {
            traces[occurrence.value, default: ValueTrace()].noteSent(at: occurrence.step, idKinds: occurrence.idKinds)
            if occurrence.isGeneratedPart { parts[occurrence.value] = () }
        }
    }

    /// The UUIDs, times and random tokens in a text, with its escapes and without.
    static func generatedParts(of text: Bytes) -> [Bytes] {
        let decoded = text.percentDecoded()
        return GeneratedPart.values(in: text) + (decoded == text ? [] : GeneratedPart.values(in: decoded))
    }

    private static func occurrences(at step: FlowStep, in request: HTTPRequest) -> [Occurrence] {
        var found: [Occurrence] = []
        if !step.isClientMessage {
            // A response may link to a request by its whole URL, or by its path and query.
            found = [request.url.text, request.url.target].map { Occurrence(value: $0, step: step, idKinds: nil) }
        }
        var shortValues: Set<Bytes> = []
        request.forEachFieldValue { leaf in
            // A message repeats the URL and the headers of the request that opened its conversation.
            guard !step.isClientMessage || leaf.field.part == .body, LinkCriteria.isLinkable(leaf) else { return }
            let text = leaf.value
            if text.count < Words.shortestDistinctive, shortValues.insert(text).inserted {
                found.append(Occurrence(value: text, step: step, idKinds: nil))
            }
            for use in LinkableValue.all(in: leaf, url: request.url, mayMatter: { _ in true }) {
                found.append(Occurrence(value: use.value, step: step, idKinds: use.idKinds))
            }
            guard !leaf.holdsDocument, Placeholder.whole(text) == nil else { return }
            for part in generatedParts(of: text) {
                for spelling in Set([part, Words.comparable(part)]) {
                    found.append(Occurrence(value: spelling, step: step, idKinds: [], isGeneratedPart: true))
                }
            }
        }
        // A placeholder counts wherever it stands, even inside a longer value.
        for name in request.placeholderNames {
            found.append(Occurrence(value: Placeholder.text(name), step: step, idKinds: []))
        }
        return found
    }
}
