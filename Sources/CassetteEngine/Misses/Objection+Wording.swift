import CassetteCore

extension Objection {
    /// What is wrong, in words that follow the field. It holds none of the request's values.
    var reason: String {
        switch kind {
        case .otherHeader: live == nil ? "it was recorded, so it must be sent" : "it must mean what it did"
        case .addedHeader: "the recordings show that it chooses the answer"
        case .notReturned: "it must carry the value that an earlier response handed out"
        case .tokenMissing(let name): "it must carry \(Placeholder.text(name)), which an earlier response handed out"
        case .tokenAltered(let name): "it has other text around \(Placeholder.text(name)) than the recording has"
        case .wrongLabel(let fault): fault
        case .otherClaim: "the signed payload has another value here"
        case .emptySecret: "it needs a value; any will do"
        case .otherVerifier: "it does not belong to a code_challenge that the client has sent"
        case .notRepeated(let field):
            "the recording has the value that \(field) had before, and the client sent another"
        case .repeated(isSecret: true):
            "the recording has two different secrets here, and the client sent one for both; "
                + "if two users share a dummy key, give them two"
        case .repeated: "the recording has a new value here, and the client sent an earlier one again"
        case .replaced: "it has the recorded value, for which an earlier request has sent a new one"
        case .beforeWrite(let title): "its next answer was recorded after \(title), which the client has not sent"
        }
    }
}

extension NearMiss {
    /// One line for each objection. That of a header shows both of its values.
    func lines(for objections: [Objection]) -> [String] {
        Self.lines(for: objections) { objection in
            guard objection.field.part != .all else { return "    " + objection.reason.printable }
            let field = secrets.redact(objection.field)
            guard objection.excusingRule != nil || objection.kind == .notReturned, objection.kind != .otherClaim else {
                return "    \(field): \(objection.reason)".printable
            }
            let difference = Difference(
                field, .changed, old: Self.shown(field, in: recorded), new: Self.shown(field, in: incoming))
            let line = Self.lines(for: [difference]).joined()
            return objection.kind == .otherHeader ? line : "\(line); \(objection.reason)"
        }
    }

    private static func shown(_ field: FieldPath, in request: HTTPRequest?) -> String? {
        guard let request, let name = field.name else { return nil }
        let value =
            field.part == .cookie
            ? request.cookies.first { $0.name == name }?.value : request.headers.joined(name).map { Bytes($0) }
        return value.map { JSONString.quote(Placeholder.withoutClaims($0)).string }
    }
}
