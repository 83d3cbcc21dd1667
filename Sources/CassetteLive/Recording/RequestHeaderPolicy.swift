import CassetteCore

/// Decides which changed request headers are a reason to rewrite a recording.
struct RequestHeaderPolicy {
    private let rules: Rules
    /// By match key, the headers that tell requests with that key apart.
    private var distinguishing: [Bytes: Set<String>] = [:]

    init(old: [Interaction], live: [Interaction], rules: Rules) {
        self.rules = rules
        for side in old.isEmpty ? [] : [old, live] {
            let series = Dictionary(grouping: side.map(\.request)) { MatchKey($0, rules: rules).bytes() }
            for (key, requests) in series where requests.count > 1 {
                let all = requests.map { TieBreakHeaders($0, rules: rules) }
                distinguishing[key, default: []].formUnion(
                    all.flatMap { all[0].disagreements(with: $0, plainValues: false) })
            }
        }
    }

    /// A header is rewritten unless replay excuses it. Values that the client makes up have their old spelling by now.
    /// - Parameter name: The header's name in lower case.
    func needsRewriting(_ name: String, from old: HTTPRequest, to live: Interaction) -> Bool {
        if name == "cookie" { return Self.apiCookies(of: old) != Self.apiCookies(of: live.request) }
        if distinguishing[MatchKey(live.request, rules: rules).bytes()]?.contains(name) == true { return true }
        if SelectingHeaders.namedByVary(in: live).contains(name) { return true }
        guard HeaderExcuse(forName: name) == nil else { return false }
        guard old.headers[name] != nil, live.request.headers[name] != nil else { return true }
        // These are new in each run, and replay does not compare them with the recorded ones.
        let field = FieldPath(.request, .header, [.key(name)])
        let isPlainSignature = old.hasSignature(in: field) && !Placeholder.occurs(in: Bytes(old.headers[name] ?? ""))
        return !isPlainSignature && Header(name, "").checksumDigests.isEmpty
    }

    private static func apiCookies(of request: HTTPRequest) -> Set<[Bytes]> {
        let cookies = request.cookies.filter { HeaderExcuse(forCookie: $0.name) == nil }
        return Set(cookies.map { [Bytes($0.name), Placeholder.withoutClaims($0.value)] })
    }
}
