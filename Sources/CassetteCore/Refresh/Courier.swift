/// Why a request was not verified.
struct Setback: Error {
    /// Skipping is by design. Anything else means that the run could not do its job.
    let isSkip: Bool
    let reason: String

    static func skipped(_ reason: String) -> Setback { Setback(isSkip: true, reason: reason) }
    static func unverified(_ reason: String) -> Setback { Setback(isSkip: false, reason: reason) }
}

/// Makes a recorded request fit to send: real secrets for placeholders, live values for recorded ones.
///
/// A cassette may come from a stranger, so nothing in it decides where a secret or a live value goes.
struct Courier {
    let secrets: NamedSecrets
    let target: HTTPURL?
    let voice: Voice
    /// The origin of a client's first request, which no response can have led it to.
    var clientOrigin: String?

    /// Whether a value may go to `url`.
    /// - Parameter name: The secret's name. Nil for another live value, which may go wherever any secret may.
    func allows(_ name: String?, to url: HTTPURL, issuer: HTTPURL? = nil) -> Bool {
        url.isLoopback || [target?.origin, clientOrigin, issuer?.origin].contains(url.origin)
            || secrets.isBound(name, to: url)
    }

    func filling(_ request: HTTPRequest, flow: Flow?) throws(Setback) -> HTTPRequest {
        var setback: Setback?
        func attempt(_ body: () throws(Setback) -> Bytes?) -> Bytes? {
            do { return try body() } catch { setback = setback?.isSkip == true ? setback : error }
            return nil
        }
        let carried = flow.flatMap { flow in
            Candidate.rewriting(request, url: request.url) { use in
                Placeholder.occurs(in: use.value)
                    ? nil : attempt { () throws(Setback) in try live(use, for: request.url, flow: flow) }
            }
        }
        let filled = (carried ?? request).rewritingSlots { slot in
            let splices = Placeholder.all(in: slot.value).compactMap { placeholder in
                attempt { () throws(Setback) in try secret(placeholder.name, for: request.url, flow: flow) }
                    .map { Splice(placeholder.range, with: $0) }
            }
            return splices.isEmpty ? nil : slot.splice(slot.value.applying(splices))
        }
        if let setback { throw setback }
        var ready = filled ?? carried ?? request
        // People often put the scheme into the variable too.
        if let (scheme, rest) = filled?.headers["Authorization"]?.cut(at: .space), rest.hasPrefix(scheme + " ") {
            ready.headers["Authorization"] = rest
        }
        if let name = ready.placeholderNames.min() {
            throw .unverified("REDACTED_\(name) stands where no value can be filled in")
        }
        if let header = ready.headers.all.first(where: { Header(line: Bytes($0.line)) == nil }) {
            throw .unverified("the value for \(header.name.printable) holds a line break")
        }
        return ready
    }

    private func live(_ use: Candidate, for url: HTTPURL, flow: Flow) throws(Setback) -> Bytes? {
        guard let fate = flow.fate(of: use) else { return nil }
        let (value, issuer) = try Self.value(of: fate, described: "\(use.place.field)", advice: "")
        guard value == use.value || allows(nil, to: url, issuer: issuer) else {
            let advice = voice.bind("ANY", to: url)
            throw .unverified(
                "\(use.place.field) would take a live value from \(issuer.host) to \(url.host); to allow that, add \(advice)"
            )
        }
        return value
    }

    private func secret(_ name: String, for url: HTTPURL, flow: Flow?) throws(Setback) -> Bytes {
        let plainName =
            name.hasSuffix(Redactor.base64Suffix) ? String(name.dropLast(Redactor.base64Suffix.count)) : name
        if plainName != name, secrets.values[name] == nil {
            return try secret(plainName, for: url, flow: flow).base64Encoded
        }

        let (value, issuer): (Bytes, HTTPURL?)
        let variable = secrets.variable(for: name)
        switch (flow?.fate(ofPlaceholder: name), secrets.values[name]) {
        case (.live(let issued, let from)?, _): (value, issuer) = (issued, from)
        case (_, let named?): (value, issuer) = (named, nil)
        case (let fate?, nil):
            (value, issuer) = try Self.value(of: fate, described: "REDACTED_\(name)", advice: "; or set \(variable)")
        case (nil, nil): throw .unverified("the secret REDACTED_\(name) is missing: set \(variable)")
        }
        guard allows(name, to: url, issuer: issuer) else {
            throw .unverified(
                "only the cassette names \(url.host), so \(name) is not sent there; to allow that, add \(voice.bind(name, to: url))"
            )
        }
        return value
    }

    private static func value(of fate: Flow.Fate, described what: String, advice: String) throws(Setback) -> (
        Bytes, HTTPURL
    ) {
        switch fate {
        case .live(let value, let issuer): return (value, issuer)
        case .skipped(let title): throw .skipped("\(what) comes from \(title), which was skipped\(advice)")
        case .unverified(let title): throw .unverified("\(what) comes from \(title), which is unverified\(advice)")
        case .gone(let title): throw .skipped("\(what) came from \(title), which no longer gives it")
        }
    }
}
