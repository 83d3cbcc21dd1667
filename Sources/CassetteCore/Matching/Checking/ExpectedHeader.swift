/// One header or cookie of a recorded request, and what a request must have in its place.
struct ExpectedHeader {
    enum Role: Equatable {
        case excused(HeaderExcuse)
        /// It must mean the same. Its placeholders, its clock values and the parts that a rule names may differ.
        case same
        /// Any value of its form will do, and is bound.
        case madeUp
        /// It must be there, with any value.
        case present
    }

    /// The name is in lower case for a header.
    let field: FieldPath
    let spelledField: FieldPath
    let name: String
    let value: Bytes
    let role: Role
    let isSignature: Bool

    /// The headers and cookies of a recording, without those that its match key has.
    /// - Parameter selecting: The names of the headers that are known to choose the answer.
    static func all(of request: HTTPRequest, selecting: Set<String>, flow: ValueFlow, rules: Rules) -> [ExpectedHeader]
    {
        let ignore = FieldSet(rules[.ignore] + rules[.drop], for: request)
        let watch = FieldSet(rules[.watch], for: request)
        var found: [ExpectedHeader] = []
        for header in request.stored.headers.all.distinct(by: { $0.name.lowercased() }) {
            let name = header.name.lowercased()
            let field = FieldPath(.request, .header, [.key(name)])
            guard !KnownFields.namesOperation(header), !watch.covers(field) else { continue }
            if name == "cookie" {
                found += cookies(of: request, ignore: ignore)
                continue
            }
            let value = request.headers.joined(name) ?? ""
            let role: Role
            if ignore.covers(field) {
                role = .excused(.rule)
            } else if !selecting.contains(name), let excuse = excuse(for: Header(name, value), of: request),
                excuse != .client || !name.hasSuffix("id") || !flow.holdsValueFromAPI(Bytes(value))
            {
                role = .excused(excuse)
            } else if !ignore.ranges(in: Bytes(value), of: field).isEmpty {
                role = .same
            } else {
                role = self.role(of: Header(name, value), in: request, flow: flow)
            }
            found.append(
                ExpectedHeader(
                    field: field, spelledField: FieldPath(.request, .header, [.key(header.name)]), name: name,
                    value: Bytes(value), role: role,
                    isSignature: request.hasSignature(in: field)))
        }
        return found
    }

    static func excuse(for header: Header, of request: HTTPRequest) -> HeaderExcuse? {
        if isNeutral(header, of: request) { return .neutral }
        return HeaderExcuse(forName: header.name)
    }

    /// Whether a header means the same as none.
    static func isNeutral(_ header: Header, of request: HTTPRequest) -> Bool {
        if header.isNamed("Accept") { return header.value == "*/*" }
        return header.isNamed("Content-Type") && request.body.isEmpty && !request.opensConversation
    }

    private static func role(of header: Header, in request: HTTPRequest, flow: ValueFlow) -> Role {
        let value = Bytes(header.value)
        if Placeholder.occursPlainOrInBase64(in: value) || request.clock.masking(value) != value { return .same }
        // A checksum is compared with the request's own body.
        if !header.checksumDigests.isEmpty
            || request.hasSignature(in: FieldPath(.request, .header, [.key(header.name)]))
        {
            return .present
        }
        // A file of an earlier version has no distances.
        if RequestHeaders.times.ends(header.name), let time = Timestamp.whole(value), time.hasTimeOfDay,
            flow.mayBeTimeOfRecording(time)
        {
            return .present
        }
        switch flow.origin(ofHeader: header.name, value: header.value) {
        case .fixed: return .same
        case .madeUp, .seenOnce: return .madeUp
        }
    }

    private static func cookies(of request: HTTPRequest, ignore: FieldSet) -> [ExpectedHeader] {
        request.cookies.map { cookie in
            var role = Role.same
            if ignore.coversWithCookies(cookie.field) {
                role = .excused(.rule)
            } else if let excuse = HeaderExcuse(forCookie: cookie.name) {
                role = .excused(excuse)
            } else if Placeholder.occurs(in: cookie.value), !SecretNames.isSessionCookie(cookie.name) {
                // Many servers renew such a cookie with each answer, so requests in parallel may have either value.
                role = .present
            }
            return ExpectedHeader(
                field: cookie.field, spelledField: cookie.field, name: cookie.name, value: cookie.value, role: role,
                isSignature: false)
        }
    }

}

extension HTTPRequest {
    /// Of several cookies with one name, only the first is given.
    package var cookies: [(field: FieldPath, name: String, value: Bytes)] {
        let leaves = headers.all.filter { $0.isNamed("Cookie") }.flatMap { $0.fieldValues(side: .request) }
        let named = leaves.map { (field: $0.field, name: $0.field.name ?? "", value: $0.value) }
        return named.filter { !$0.name.isEmpty }.distinct(by: \.name)
    }
}
