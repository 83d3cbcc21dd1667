extension HTTPRequest {
    /// A parameter of the query, or a field at the top of the body.
    package func parameter(_ name: String) -> Bytes? {
        if let value = url.parameter(name) { return value }
        guard case let bytes = body.bytes, bytes.find(Bytes(name)) != nil else { return nil }
        return ParsedBody(bytes, headers: headers, side: .request).topLevelValue(name)
    }
}

extension ParsedBody {
    /// The value of a field at the top of the body, whatever its format.
    func topLevelValue(_ name: String) -> Bytes? {
        guard content.find(Bytes(name)) != nil else { return nil }
        var found: Bytes?
        _ = splices {
            if $0.field.steps == [.key(name)] { found = $0.value }
            return nil
        }
        return found
    }
}
