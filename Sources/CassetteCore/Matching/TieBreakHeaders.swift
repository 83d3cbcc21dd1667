/// The request headers that choose among recordings with one match key, whether or not they count.
package struct TieBreakHeaders: Hashable {
    private(set) var values: [String: Bytes] = [:]

    package init(_ request: HTTPRequest, rules: Rules) {
        let ignore = FieldSet(rules.ignoredInMatching, for: request)
        let headers = request.stored.headers
        for header in headers.all where !HeaderKinds.isVolatileInRequest(header.name) {
            let name = header.name.lowercased()
            let field = FieldPath(.request, .header, [.key(name)])
            guard !ignore.covers(field) else { continue }
            // A media type's parameters hold the random multipart boundary, and a cookie jar sends cookies in any
            // order, so neither of those counts.
            let value =
                name == "content-type"
                ? headers.mediaType
                : name == "cookie"
                    ? header.value.split(separator: ";").map { String($0).trimmed }.sorted().joined(separator: "; ")
                    : headers.joined(name)
            values[name] = request.clock.masking(
                ignore.masking(Placeholder.withoutClaims(Bytes(value ?? "")), of: field))
        }
    }

    /// The headers on which a request disagrees with this recording.
    package func disagreements(with incoming: TieBreakHeaders, plainValues: Bool = true) -> [String] {
        values.filter { name, value in
            incoming.values[name].map { !Placeholder.accepts(value, $0, plainValues: plainValues) } ?? true
        }.map(\.key)
            + incoming.values.keys.filter { values[$0] == nil }
    }
}
