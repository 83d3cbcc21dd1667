/// The tokens that a watch has only because it reported a later write. The cassette has the watch first, but that write
/// did not take them from it.
struct EchoesInWatch {
    private var tokens: Set<Bytes> = []

    init(at index: Int, in interactions: [Interaction]) {
        let watch = interactions[index]
        guard let response = watch.response, watch.isOpen || response.body.chunks != nil else { return }
        let events = Self.events(of: response)
        guard watch.isOpen || events.contains(where: { $0.awaited != nil }) else { return }
        var known: Set<Bytes> = []
        // An event with no mark may also be what made the client write, unless it is the first, which follows no write.
        let unmarked = response.body.chunks == nil ? Self.namesChosen(after: index, in: interactions) : []
        for (position, event) in events.enumerated() {
            let new = Set(MessageToken.all(in: event.content).map(\.text)).subtracting(known)
            known.formUnion(new)
            if let awaited = event.awaited {
                tokens.formUnion(new.intersection(Self.tokens(of: awaited, in: interactions)))
            } else if position > 0 {
                tokens.formUnion(new.intersection(unmarked))
            }
        }
    }

    func contains(_ value: Bytes) -> Bool {
        guard !tokens.isEmpty, case let parts = MessageToken.split(value), !parts.isEmpty else { return false }
        return parts.allSatisfy(tokens.contains)
    }

    private static func events(of response: HTTPResponse) -> [(content: HTTPResponse, awaited: AwaitedRequest?)] {
        func content(_ bytes: Bytes) -> HTTPResponse {
            HTTPResponse(status: response.status, headers: response.headers, body: Body(bytes))
        }
        if let chunks = response.body.chunks { return chunks.map { (content($0.bytes), $0.awaited) } }
        if !response.messages.isEmpty {
            return response.messages.filter(\.isData).map { ($0.asResponse(in: response), nil) }
        }
        return response.body.bytes.lines.map { (content($0), nil) }
    }

    private static func tokens(of awaited: AwaitedRequest, in interactions: [Interaction]) -> [Bytes] {
        let named = interactions.lazy.map(\.request).filter { request in
            !request.hasSafeMethod && Route(withOperationOf: request).description == awaited.name
        }
        guard let write = named.dropFirst(max(0, awaited.number - 1)).first else { return [] }
        return MessageToken.all(in: write).map(\.text)
    }

    /// The plain words in the later writes that put a value somewhere. Anything like an id, and all that a delete holds,
    /// may be a stranger's.
    private static func namesChosen(after index: Int, in interactions: [Interaction]) -> Set<Bytes> {
        let puts = interactions.dropFirst(index + 1).map(\.request).filter { request in
            let subject = RequestSubject(request)
            return !request.hasSafeMethod && !subject.isDelete && (subject.isPut || subject.hasMakingVerb)
        }
        return Set(puts.flatMap(MessageToken.all).filter { !$0.looksLikeID }.map(\.text))
    }
}
