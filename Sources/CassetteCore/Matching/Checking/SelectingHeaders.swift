/// Finds the request headers that the recordings show to choose the answer.
package enum SelectingHeaders {
    /// Servers name these in `Vary` for a coding, a bot filter or CORS, and then give the same content.
    private static let unselective: Set<String> = ["accept-encoding", "user-agent", "origin", "*"]

    /// The names in a response's `Vary`. A recording with no headers was written by hand, and does not say what was
    /// sent.
    package static func namedByVary(in recording: Interaction) -> Set<String> {
        guard let response = recording.response, response.headers["Vary"] != nil, !recording.request.headers.all.isEmpty
        else { return [] }
        return Set(response.headers.list("Vary")).subtracting(unselective)
    }

    /// For each recording of one route, the headers by which alone another differs from it, with another answer.
    static func tellingApart(_ indices: [Int], of interactions: [Interaction], rules: Rules) -> [Int: Set<String>] {
        let first = interactions[indices[0]].request.headers
        guard indices.contains(where: { interactions[$0].request.headers != first }) else { return [:] }
        var found: [Int: Set<String>] = [:]
        for group in Dictionary(grouping: indices, by: { MatchKey(interactions[$0].request, rules: rules).bytes() })
            .values
        where group.count > 1 {
            let headers = group.map { candidates(in: interactions[$0].request, rules: rules) }
            for name in Set(headers.flatMap(\.keys)) {
                let alike = Dictionary(grouping: group.indices) { headers[$0].filter { $0.key != name } }
                for positions in alike.values {
                    let isTelling = positions.contains { position in
                        headers[position][name] != headers[positions[0]][name]
                            && !interactions[group[position]].hasSameAnswer(as: interactions[group[positions[0]]])
                    }
                    for position in positions where isTelling { found[group[position], default: []].insert(name) }
                }
            }
        }
        return found
    }

    /// Two runs of one client differ in its version and its tracing by chance, and a cache adds a validator by itself.
    private static func candidates(in request: HTTPRequest, rules: Rules) -> [String: Bytes] {
        TieBreakHeaders(request, rules: rules).values.filter { name, value in
            let excuse = ExpectedHeader.excuse(for: Header(name, value.string), of: request)
            let isPlatform = name.hasSuffix("platform")
            return (excuse == nil || excuse == .locale || isPlatform) && name != "if-none-match"
                && name != "if-modified-since"
        }
    }
}

extension Interaction {
    package func hasSameAnswer(as other: Interaction) -> Bool {
        outcome == other.outcome && response?.body == other.response?.body
    }
}
