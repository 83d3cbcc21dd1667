import CassetteCore
import CassetteDrift

extension SpecOperation {
    /// The required parameters that a request lacks, and the required fields that its JSON body lacks.
    func missingFields(of request: HTTPRequest, schemas: SpecSchemas) throws -> [FieldPath] {
        let parameters = try requiredFields().filter { !request.has($0) }
        guard let body = JSONValue(container: request.body.bytes), let schema = try requestSchema(for: request.headers)
        else { return parameters }
        let fit = ModelFitter.fit(
            body, to: schemas.reference(to: [schema]), at: FieldPath(.request, .body), resolving: schemas.shape(named:))
        if let failure = schemas.failure { throw failure }
        let missing = fit.misfits.filter { $0.kind == .missing && $0.effect == .fails }
        return parameters + missing.map(\.field)
    }
}

extension HTTPRequest {
    /// Whether it has a query parameter, a header or a body.
    fileprivate func has(_ field: FieldPath) -> Bool {
        guard let name = field.name else { return !body.isEmpty }
        guard field.part == .query else { return headers[name] != nil }
        let sent = (url.query?.string ?? "").split(separator: "&").map { item in
            Bytes(String(item.prefix { $0 != "=" })).percentDecoded().string
        }
        return sent.contains { $0 == name || $0.hasPrefix(name + "[") }
    }
}
