/// The redirects and links that a cassette's later requests follow.
struct FollowedURLs {
    /// The index of the last request to each URL. A URL is entered both whole and as its path and query.
    private var lastRequestIndex: [Bytes: Int] = [:]

    init(_ interactions: [Interaction]) {
        for (index, interaction) in interactions.enumerated() {
            lastRequestIndex[interaction.request.url.text] = index
            lastRequestIndex[interaction.request.url.target] = index
        }
    }

    /// Whether `new`, in place of the recorded response, still leads the client to the recorded requests.
    func areStillReached(_ old: Interaction, at index: Int, becoming new: HTTPResponse) -> Bool {
        func isFollowed(_ link: Bytes) -> Bool { lastRequestIndex[link] ?? index > index }
        guard let before = old.response else { return true }
        let oldHop = old.request.redirected(by: before)?.url.text
        let newHop = old.request.redirected(by: new)?.url.text
        if let newHop, newHop != oldHop, oldHop.map(isFollowed) ?? true { return false }
        let own = [old.request.url.text, old.request.url.target]
        let followed = Self.links(in: before).filter { isFollowed($0) && !own.contains($0) }
        return followed.isEmpty || followed.isSubset(of: Self.links(in: new))
    }

    private static func links(in response: HTTPResponse) -> Set<Bytes> {
        var links: Set<Bytes> = []
        response.forEachFieldValue(withLiterals: false) { leaf in
            let value = leaf.value
            if value.hasPrefix("/") && value.count > 1 || value.hasPrefix("http") { links.insert(value) }
            if leaf.field.part == .header { links.formUnion(value.angleBracketedRanges.map(value.slice)) }
        }
        return links
    }
}
