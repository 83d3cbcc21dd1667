import CassetteCore
import CassetteEngine

/// Prepares a recorded request for sending. It puts real secrets in place of placeholders, and live values in place of
/// recorded ones.
///
/// A cassette may come from a stranger, so nothing in it decides where a secret or a live value goes.
struct LiveRequestBuilder {
    let options: RunOptions
    /// The origin of the client's first request. Secrets may go there, because no recording chose it.
    let clientOrigin: String?
    /// The ids that the request must carry, if it is a recording that is sent again.
    var addressing: Addressing?
    /// New values for the hidden ones that the recorded client made up, by the names of their placeholders.
    var madeUp: [String: Bytes] = [:]

    /// Whether a secret or a live value may be sent to `url`.
    /// - Parameter name: The secret's name, or nil for another live value. That may go to any host that a secret is
    ///   bound to.
    func allows(_ name: String?, to url: HTTPURL, issuer: HTTPURL? = nil) -> Bool {
        url.isLoopback || [options.target?.origin, clientOrigin, issuer?.origin].contains(url.origin)
            || options.secrets.isBound(name, to: url)
    }

    /// Returns the request to send for a recording. That is the client's own if there is one, and else the recorded
    /// one.
    func request(
        for recorded: HTTPRequest, keepsCoding: Bool, incoming: HTTPRequest?, policy: ResendPolicy,
        liveValues: LiveValues
    )
        throws(NotVerified) -> HTTPRequest
    {
        guard let incoming else {
            var request = policy.addressedToTarget(recorded.stored)
            // Some APIs require this header. A test's recording lacks it, because URLSession adds it after
            // interception.
            if request.headers["User-Agent"] == nil { request.headers["User-Agent"] = "cassette" }
            // A body that was stored in its coding must come in that coding again.
            if keepsCoding { request.headers["Accept-Encoding"] = "identity" }
            return try filling(request, liveValues: liveValues)
        }

        // A test that runs without credentials sends dummy values. The secrets that the user named replace them.
        var templates = FieldValueQueues(recorded) {
            Placeholder.whole($0.value).flatMap { options.secrets.values[$0.name] } != nil
        }
        let request = policy.addressedToTarget(
            incoming.rewritingFieldValues { leaf in
                templates.next(for: leaf.field).map { leaf.splice($0.value) }
            } ?? incoming)
        let unanswered = Interaction(request: request, response: nil)
        let sentSecrets = Redaction(of: [unanswered], rules: Rules(), named: options.secrets).placeholders
        if let name = sentSecrets.first(where: { !allows($0, to: request.url) }) {
            throw .unverified(.secretLedAway(name: name, to: request.url))
        }
        var stored = request.stored
        stored.messages = recorded.messages
        return try filling(stored, liveValues: liveValues)
    }

    func filling(_ request: HTTPRequest, liveValues: LiveValues) throws(NotVerified) -> HTTPRequest {
        for target in addressing?.targets ?? [] where target.live != target.recorded.value {
            let secretName = Placeholder.whole(target.recorded.value)?.name
            try checkHost(of: request.url, for: target.recorded.field, issuer: target.issuer, secretName: secretName)
        }
        var notVerified: NotVerified?
        func attempt(_ body: () throws(NotVerified) -> Bytes?) -> Bytes? {
            do { return try body() } catch { notVerified = notVerified?.isSkip == true ? notVerified : error }
            return nil
        }
        func current(_ use: LinkableValue) -> Bytes? {
            guard !Placeholder.occurs(in: use.value), addressing?.followsLatest(use) != false else { return nil }
            return attempt { () throws(NotVerified) in try live(use, for: request.url, liveValues: liveValues) }
        }
        var linked = request
        if !liveValues.isEmpty { linked = LinkableValue.rewriting(request, url: request.url, current) ?? request }
        if let addressing { linked = try addressing.applying(to: linked) }
        let filled = linked.fillingPlaceholders { name in
            attempt { () throws(NotVerified) in try secret(name, for: request.url, liveValues: liveValues) }
        }
        if let notVerified { throw notVerified }
        var ready = filled ?? linked
        // People often put the scheme into the variable too, which would give "Bearer Bearer …".
        if let (scheme, rest) = filled?.headers["Authorization"]?.cut(at: .space), rest.hasPrefix(scheme + " ") {
            ready.headers["Authorization"] = rest
        }
        if let name = ready.placeholderNames.min() {
            throw .unverified(.unfillablePlaceholder(name: name))
        }
        if let header = ready.headers.all.first(where: { Header(line: Bytes($0.line)) == nil }) {
            throw .unverified(.lineBreak(header: header.name))
        }
        return ready
    }

    private func live(_ use: LinkableValue, for url: HTTPURL, liveValues: LiveValues) throws(NotVerified) -> Bytes? {
        guard let liveValue = liveValues.status(of: use) else { return nil }
        // A value in a header or a cookie proves a login, unless it is the ETag of something that was written.
        let field = use.place.field
        let isCredential = field.part == .cookie || field.part == .header && field.name?.hasPrefix("if-") != true
        let (value, issuer) = try Self.value(of: liveValue, for: .field(field), isCredential: isCredential)
        if value != use.value { try checkHost(of: url, for: field, issuer: issuer) }
        return value
    }

    private func checkHost(of url: HTTPURL, for field: FieldPath, issuer: HTTPURL, secretName: String? = nil)
        throws(NotVerified)
    {
        guard !allows(secretName, to: url, issuer: issuer) else { return }
        throw .unverified(.valueForOtherHost(field, name: secretName, from: issuer, to: url))
    }

    private func secret(_ name: String, for url: HTTPURL, liveValues: LiveValues) throws(NotVerified) -> Bytes {
        if let value = madeUp[name] { return value }
        let plainName =
            name.hasSuffix(SecretSet.base64Suffix) ? String(name.dropLast(SecretSet.base64Suffix.count)) : name
        if plainName != name, options.secrets.values[name] == nil {
            return try secret(plainName, for: url, liveValues: liveValues).base64Encoded
        }

        let (value, issuer) = try unencodedSecret(name, liveValues: liveValues)
        guard allows(name, to: url, issuer: issuer) else {
            throw .unverified(.secretForUnboundHost(name: name, url))
        }
        return value
    }

    /// A value that a live response has just issued wins over the one that the user named.
    private func unencodedSecret(_ name: String, liveValues: LiveValues) throws(NotVerified) -> (
        Bytes, issuer: HTTPURL?
    ) {
        let linked = liveValues.status(ofPlaceholder: name)
        if case .live(let value, let issuer)? = linked { return (value, issuer) }
        if let named = options.secrets.values[name] { return (named, nil) }
        let variable = options.secrets.variable(for: name)
        let canBeGiven = NamedSecrets.canBeGiven(name)
        guard let linked else {
            if canBeGiven { throw .unverified(.missingSecret(name: name, variable: variable)) }
            throw .skipped(.singleUseSecret(name: name))
        }
        let isWorthGiving = canBeGiven && !ObjectWords.formProofs.occurs(in: name)
        return try Self.value(
            of: linked, for: .secret(name: name, variable: isWorthGiving ? variable : nil), isCredential: true)
    }

    /// - Parameter isCredential: If so, a request that lacks the value is unverified. Only its login was meant to be
    ///   skipped.
    private static func value(of status: LiveValues.Status, for need: RefreshReason.Need, isCredential: Bool)
        throws(NotVerified) -> (Bytes, issuer: HTTPURL)
    {
        switch status {
        case .live(let value, let issuer):
            return (value, issuer)
        case .lacking(let lack, let source):
            let reason = RefreshReason.lacks(need, from: source, lack)
            if case .unverified = lack { throw .unverified(reason) }
            if case .skipped = lack, isCredential { throw .unverified(reason) }
            throw .skipped(reason)
        }
    }
}

extension NamedSecrets {
    /// Whether a user can have a value for a placeholder. Nobody has one for a secret that held for one use.
    static func canBeGiven(_ name: String) -> Bool {
        let words = Words.split(name).filter { !$0.utf8.allSatisfy(\.isDigit) }
        return !RefreshWords.singleUseSecrets.contains(words.joined(separator: " "))
    }
}
