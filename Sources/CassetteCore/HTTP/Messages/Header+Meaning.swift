extension Header {
    /// The same bytes for two values of a request header that mean the same.
    static func meaning(of value: Bytes, named name: String) -> Bytes {
        if let json = JSONValue(container: value) { return json.canonical }
        // A header may name the base URL, whose port is new in each run.
        if let url = HTTPURL(value) { return url.isLoopback ? "\(url.scheme)://\(url.host)\(url.target)" : value }
        let isMediaType = name == "content-type" || name == "accept"
        let ignoresCase = isMediaType || name == "accept-language"
        let text = ignoresCase ? Bytes(value.map(\.lowercased)) : value
        let members = text.ranges(separatedBy: .comma).map { range -> Bytes in
            let parts = text.slice(range).ranges(separatedBy: .semicolon).map { text.slice(range).slice($0).trimmed }
            var parameters = parts.dropFirst().map { $0.replacingAll("\"", with: "") }.filter { !$0.isEmpty }
            if ignoresCase { parameters.removeAll(where: isNeutralParameter) }
            return Bytes(joining: ([parts[0]] + parameters.sorted()).flatMap { [$0, ";"] })
        }
        let ordered = RequestHeaders.sets.ends(name) ? members.sorted() : members
        return Bytes(joining: ordered.flatMap { [$0, ","] })
    }

    /// SOAP's action is a part of the match key.
    private static func isNeutralParameter(_ parameter: Bytes) -> Bool {
        let names: [Bytes] = ["charset=", "boundary=", "action=", "start="]
        return parameter == "q=1" || parameter == "q=1.0" || names.contains { parameter.hasPrefix($0) }
    }
}

extension HTTPRequest {
    /// Whether the value in that field is a signature, or a part of one, which is new for each request.
    package func hasSignature(in field: FieldPath) -> Bool {
        guard let name = field.name else { return false }
        if RequestHeaders.signatures.ends(name) { return true }
        if field.part == .query { return url.signatureParameter != nil }
        guard field.part == .header, let value = headers[name]?.lowercased() else { return false }
        return RequestHeaders.signingSchemes.contains(where: value.hasPrefix)
    }
}
