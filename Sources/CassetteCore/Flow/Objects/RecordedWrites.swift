/// The part of `ValueFlow`'s analysis that finds the writes which changed something, and the other interactions that hold
/// what each of them sent or got.
package struct RecordedWrites: Sendable {
    package let interactions: [Interaction]
    package let indices: [Int]
    /// For each value, the writes that sent or got it.
    private let byValue: Lazy<[Bytes: [Int]]>
    /// For each value, the first request that sent it.
    private let firstSenders: Lazy<[Bytes: Int]>

    /// A shorter word or number is equal to another by chance, unless its name says that it is an id.
    private static let shortestValue: Int = 3

    init(_ interactions: [Interaction]) {
        let indices = interactions.indices.filter { index in
            let interaction = interactions[index]
            // A write that got no answer may have changed something all the same.
            return !interaction.isRead && (interaction.response == nil || !interaction.hasFailed)
        }
        self.interactions = interactions
        self.indices = indices
        firstSenders = Lazy {
            let sent = interactions.indices.flatMap { index in
                Self.values(in: interactions[index].request).map { ($0, index) }
            }
            return Dictionary(sent, uniquingKeysWith: min)
        }
        byValue = Lazy {
            var byValue: [Bytes: [Int]] = [:]
            for index in indices {
                for value in Self.values(ofWrite: interactions[index]) { byValue[value, default: []].append(index) }
            }
            return byValue
        }
    }

    /// The latest earlier write whose value the request at `index` holds.
    package func latestWrite(behind index: Int) -> Int? {
        guard let first = indices.first, first < index else { return nil }
        return writes(sharingValueWithRequestAt: index).filter { $0 < index }.max()
    }

    /// The writes whose values the request holds, or that went to its resource or to something in it.
    package func writes(sharingValueWithRequestAt index: Int) -> Set<Int> {
        let request = interactions[index].request
        let path = Route.segments(of: request.url.path)
        let toSamePlace = indices.filter { write in
            let written = Route.segments(of: interactions[write].request.url.path)
            return written == path || Array(written.dropLast()) == path
        }
        return writes(sharingValueWith: request).union(toSamePlace)
    }

    package func writes(sharingValueWith message: some HTTPMessage) -> Set<Int> {
        Set(Self.values(in: message).flatMap { byValue.value[$0] ?? [] })
    }

    /// The writes that sent or got an id of the response that is too long to be equal by chance.
    package func writes(sharingDistinctiveIDWith response: HTTPResponse) -> Set<Int> {
        let ids = Self.values(in: response) { $0.looksLikeID && $0.text.count >= Words.shortestDistinctive }
        return Set(ids.flatMap { byValue.value[$0] ?? [] })
    }

    /// Whether the write sends a value of the response that no request before it has sent.
    package func isFirstToSend(valueOf response: HTTPResponse, write: Int) -> Bool {
        Self.values(in: response).contains { value in
            byValue.value[value]?.contains(write) == true && firstSenders.value[value] == write
        }
    }

    /// Whether the one response has lost a value that the write sent or got under the same name.
    package func isFieldLost(of write: Int, from recorded: HTTPResponse, to live: HTTPResponse) -> Bool {
        let lost = Self.values(in: recorded).subtracting(Self.values(in: live))
        var written = MessageToken.all(in: interactions[write].request)
        if let response = interactions[write].response { written += MessageToken.all(in: response) }
        let lostByText = Dictionary(grouping: written.filter { lost.contains($0.text) }, by: \.text)
        return MessageToken.all(in: recorded).contains { token in
            lostByText[token.text]?.contains { $0.label == token.label } == true
        }
    }

    /// Whether a value of those writes stands in the one response and not in the other.
    package func isValueLost(of writes: Set<Int>, from recorded: HTTPResponse, to live: HTTPResponse) -> Bool {
        Self.values(in: recorded).subtracting(Self.values(in: live)).contains { value in
            byValue.value[value, default: []].contains(where: writes.contains)
        }
    }

    private static func values(ofWrite write: Interaction) -> Set<Bytes> {
        let url = write.request.url
        // The host, and the words that lead to the last segment, are shared by the whole API.
        let leadingWords = Route.segments(of: url.path).dropLast().filter { segment in
            !Words.hasDigit(segment) || segment.hasPrefix("v") && segment.count <= shortestValue
        }
        let shared = ([Bytes(url.origin)] + leadingWords).flatMap(MessageToken.split)
        var found = values(in: write.request)
        if let response = write.response {
            // A word such as `ok` or `active` stands in many answers.
            found.formUnion(values(in: response) { $0.looksLikeID || isNamedAsID($0) })
        }
        return found.subtracting(shared)
    }

    private static func values(in message: some HTTPMessage, where isWanted: (MessageToken) -> Bool = { _ in true })
        -> Set<Bytes>
    {
        let tokens = MessageToken.all(in: message).filter { token in
            guard !token.isInName || token.looksLikeID, token.field.part != .header || token.field.name == "location"
            else {
                return false
            }
            guard token.text != "true", token.text != "false", token.text != "null", isWanted(token) else {
                return false
            }
            return token.text.count >= shortestValue || token.field.part == .path || isNamedAsID(token)
        }
        return Set(tokens.map(\.text))
    }

    private static func isNamedAsID(_ token: MessageToken) -> Bool {
        let role = NameMeaning.role(ofName: token.label)
        return role == .id || role == .handle || token.field.name == "location"
    }
}
