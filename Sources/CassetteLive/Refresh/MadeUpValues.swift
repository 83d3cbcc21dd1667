import CassetteCore

/// New values for those that the recorded client made up, such as ids, names, idempotency keys and PKCE pairs. With the
/// recorded ones, the API would answer "already exists", or from its memory.
struct MadeUpValues {
    typealias Renewal = (old: Bytes, new: Bytes)

    /// The values by the index of the request that sends them first. They are new only if that request is sent, since a
    /// later read would otherwise look for something that was never made.
    private(set) var byFirstUse: [Int: [Renewal]] = [:]
    /// The values that the cassette hides, by the names of their placeholders.
    private(set) var hidden: [String: Bytes] = [:]

    private let flow: ValueFlow
    private var seen: Set<Bytes> = []

    /// RFC 7636 asks for 43 to 128 characters. Other hidden values get the form of a UUID, which most APIs accept.
    private static let verifierForm: Bytes = Bytes(String(repeating: "aZ5", count: 16))
    private static let uuidForm: Bytes = "00000000-0000-4000-8000-000000000000"

    init(_ flow: ValueFlow, rules: Rules) {
        self.flow = flow
        addPKCEPairs()
        for (index, interaction) in flow.interactions.enumerated() { add(interaction, at: index, rules: rules) }
    }

    private mutating func add(_ interaction: Interaction, at index: Int, rules: Rules) {
        let request = interaction.request
        addHeaders(of: request, at: index)
        let ignore = FieldSet(rules[.ignore], for: request)
        let isOAuth = request.url.parameter("response_type") != nil
        // A rule for all UUIDs also covers the constants by which a read finds something.
        let asksWhetherFree = interaction.response?.status == 404
        guard !interaction.isRead || isOAuth || asksWhetherFree else { return }
        request.forEachFieldValue { leaf in
            let name = leaf.field.name ?? ""
            let isOAuthValue = isOAuth && leaf.field.part == .query && (name == "state" || name == "nonce")
            if isOAuthValue || FlowWords.idempotencyKeys.ends(name) || RefreshWords.clientTokens.ends(name) {
                return addWhole(leaf.value, at: index)
            }
            guard asksWhetherFree || Self.mayNameNewThing(leaf, in: request) else { return }
            let text = leaf.value
            for range in ignore.ranges(in: text, of: leaf.field) where Timestamp.whole(text.slice(range)) == nil {
                add(range, of: text, at: index)
            }
        }
    }

    private mutating func addHeaders(of request: HTTPRequest, at index: Int) {
        for header in request.headers.all where flow.origin(ofHeader: header.name, value: header.value) == .madeUp {
            // A checksum and a validator differ between requests too, but follow from something else.
            if HeaderKinds.followsBody(header.name) || header.name.lowercased().hasPrefix("if-") { continue }
            let value = Bytes(header.value)
            let parts = GeneratedPart.values(in: value).filter { Timestamp.whole($0) == nil }
            // The rest of a value such as `traceparent` is a format.
            for part in parts.isEmpty || Placeholder.occurs(in: value) ? [value] : parts {
                let holdsOtherPart = parts.contains { $0 != part && part.find($0) != nil }
                if !holdsOtherPart { addWhole(part, at: index) }
            }
        }
    }

    /// Whether a value may be new to the API at this place. The path of a write otherwise leads to what is there.
    private static func mayNameNewThing(_ leaf: FieldValue, in request: HTTPRequest) -> Bool {
        guard leaf.field.part == .path else { return request.method != "DELETE" }
        let endsPath = Route.segments(of: request.url.path).last == leaf.raw
        return endsPath && (request.method == "PUT" || request.method == "POST")
    }

    private mutating func addWhole(_ value: Bytes, at index: Int) {
        if let placeholder = Placeholder.whole(value) {
            guard flow.trace(ofPlaceholder: placeholder.name)?.origin == .client, hidden[placeholder.name] == nil else {
                return
            }
            hidden[placeholder.name] = RandomValue.like(Self.uuidForm)
        } else if value.count >= Words.shortestDistinctive {
            add(0..<value.count, of: value, at: index)
        }
    }

    /// A short part would be found elsewhere by chance, so it is replaced along with the word that it stands in.
    private mutating func add(_ part: Range<Int>, of text: Bytes, at index: Int) {
        var whole = part
        if part.count < Words.shortestDistinctive {
            var start = part.lowerBound
            while start > 0, text[start - 1].isWord { start -= 1 }
            whole = start..<text.skip(from: part.upperBound) { $0.isWord }
        }
        let old = text.slice(whole)
        guard old.count >= Words.shortestDistinctive, !Placeholder.occurs(in: old), flow.origin(of: old) == .client,
            seen.insert(old).inserted, !flow.wasSent(old, before: index)
        else { return }
        let new = old.applying([Splice(part.shifted(by: -whole.lowerBound), with: RandomValue.like(text.slice(part)))])
        byFirstUse[index, default: []].append((old, new))
    }

    /// A challenge is the hash of the verifier that a later request sends (RFC 7636).
    private mutating func addPKCEPairs() {
        var open: [(index: Int, challenge: Bytes, isHashed: Bool)] = []
        for (index, request) in flow.interactions.map(\.request).enumerated() {
            if let challenge = request.parameter(PKCE.challengeName) {
                open.append((index, challenge, request.parameter("code_challenge_method") == "S256"))
            }
            guard !open.isEmpty, let verifier = request.parameter(PKCE.verifierName) else { continue }
            // A hidden verifier cannot be hashed, and then belongs to the latest login.
            let start = open.remove(
                at: open.firstIndex { $0.challenge == PKCE.challenge(for: verifier) } ?? open.count - 1)
            let isHidden = Placeholder.occurs(in: verifier)
            let newVerifier = RandomValue.like(isHidden ? Self.verifierForm : verifier)
            replace(verifier, with: newVerifier, at: start.index)
            replace(
                start.challenge, with: start.isHashed ? PKCE.challenge(for: newVerifier) : newVerifier,
                at: start.index)
        }
    }

    private mutating func replace(_ old: Bytes, with new: Bytes, at index: Int) {
        if let placeholder = Placeholder.whole(old) {
            hidden[placeholder.name] = new
        } else if seen.insert(old).inserted {
            byFirstUse[index, default: []].append((old, new))
        }
    }
}
