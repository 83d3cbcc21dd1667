/// Decides which changed request headers are a reason to rewrite a recording, though they do not count in matching.
struct RequestHeaderPolicy {
    private let rules: Rules
    /// By match key, the headers that tell requests with that key apart.
    private var distinguishing: [Bytes: Set<String>] = [:]
    private let flow: ValueFlow

    init(old: [Interaction], live: ValueFlow, rules: Rules) {
        self.rules = rules
        flow = live
        for side in old.isEmpty ? [] : [old, live.interactions] {
            let series = Dictionary(grouping: side.map(\.request)) { MatchKey($0, rules: rules).bytes() }
            for (key, requests) in series where requests.count > 1 {
                let all = requests.map { TieBreakHeaders($0, rules: rules) }
                distinguishing[key, default: []].formUnion(
                    all.flatMap { all[0].disagreements(with: $0, plainValues: false) })
            }
        }
    }

    /// - Parameter name: The header's name in lower case.
    func needsRewriting(_ name: String, from old: HTTPRequest, to live: HTTPRequest) -> Bool {
        if name == "cookie" { return Self.apiCookies(of: old) != Self.apiCookies(of: live) }
        if distinguishing[MatchKey(live, rules: rules).bytes()]?.contains(name) == true { return true }
        guard !HeaderKinds.describesClient(name) else { return false }
        let values = [old, live].map { Bytes($0.headers.joined(name) ?? "") }
        // Refresh sends the recorded headers, so it needs those that decide what the API answers to it.
        if RequestHeaders.selecting.occurs(in: name) || name.hasPrefix("if-") { return true }
        if values.contains(where: Placeholder.occurs) { return true }
        let field = FieldPath(.request, .header, [.key(name)])
        return LinkableValue.all(in: live, url: live.url) { $0.place.field == field }.contains {
            flow.isIssued($0.value)
        }
    }

    private static func apiCookies(of request: HTTPRequest) -> Set<Bytes> {
        let cookies = request.headers.values("Cookie").flatMap { $0.split(separator: ";") }.map { String($0).trimmed }
        return Set(cookies.filter { !HeaderKinds.isCDNCookie($0) }.map { Placeholder.withoutClaims(Bytes($0)) })
    }
}
