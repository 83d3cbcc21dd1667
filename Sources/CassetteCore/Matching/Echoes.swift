/// Binds what a request has in the fields that do not count to what its recording has there, so that the answer can
/// give it back and later requests can repeat it. Secrets are left out.
package struct Echoes {
    package private(set) var bindings: [Binding] = []
    private let recorded: HTTPRequest
    private var isJSONRPC: Bool = false
    /// The recorded request's values that may be ids. They are found when the first short value needs them.
    private lazy var recordedIDs: [Bytes: [LinkableValue]] = Dictionary(
        grouping: LinkableValue.all(in: recorded, url: recorded.url), by: \.value)

    /// - Parameters:
    ///   - run: The bindings so far. A value that is now sent as it was recorded ends its binding.
    ///   - isFromAPI: Whether the API handed out a recorded value. A header with another is wrong, and not new.
    ///   - madeUpHeaders: Says whether a header is bound even if its response does not repeat it.
    package init(
        of recording: Interaction, in request: HTTPRequest, rules: Rules, run: Bindings, now: Int = HTTPDate.now,
        isFromAPI: (Bytes) -> Bool = { _ in false },
        madeUpHeaders: (_ recorded: Header, _ live: String) -> Bool = { _, _ in false }
    ) {
        recorded = recording.request
        addOrigin(of: request, answeredBy: recording.response)
        addHeaders(of: request, answeredBy: recording.response, isFromAPI: isFromAPI)
        for header in recorded.headers.all {
            guard let live = request.headers[header.name], live != header.value, madeUpHeaders(header, live) else {
                continue
            }
            bind(Bytes(header.value), Bytes(live), .anywhere)
        }
        guard recorded.url.text != request.url.text || !request.body.isEmpty || !run.translatesNothing else { return }
        addJSONRPCIDs(of: request)
        let recordedKey = MatchKey(recorded, rules: rules)
        let liveKey = MatchKey(request, rules: rules)
        for (old, new) in recordedKey.freePairs(with: liveKey) { add(old.value, new, in: old.field) }
        for (terms, times) in recordedKey.clockPairs(with: liveKey, now: now) {
            add(times.recorded, times.live, in: terms.field)
        }
    }

    private mutating func add(_ old: Bytes, _ new: Bytes, in field: FieldPath) {
        guard !Placeholder.occurs(in: old), !old.isEmpty, !new.isEmpty else { return }
        for part in GeneratedPart.differing(old, new) ?? [] where part.old.range.count < old.count {
            bind(old.slice(part.old.range), new.slice(part.new.range), .anywhere)
        }
        if old.count >= Words.shortestDistinctive {
            let isOAuth = field.part == .query && ["state", "nonce"].contains(field.name)
            let isDistinctive = isOAuth || LinkCriteria.isIdentifier(old, name: field.name)
            return bind(old, new, isDistinctive ? .anywhere : .field(field))
        }
        if isJSONRPC, JSONRPC.madeUpPaths.contains(where: { $0.last == field.name }) { return }
        let asID = recordedIDs[old]?.first { $0.place.field.folded.keys == field.keys }
        // A short nonce has no kind of id, and is bound only so that it is found inside a token.
        if asID != nil || field.name == "nonce" { bind(old, new, .value(idKinds: asID?.idKinds ?? [])) }
        bind(old, new, .field(field))
    }

    private mutating func bind(_ old: Bytes, _ new: Bytes, _ scope: Binding.Scope) {
        let cause: Binding.Cause = Timestamp.whole(old) == nil ? .madeUp(on: Route(of: recorded)) : .clock
        bindings.append(Binding(recorded: old, live: new, scope: scope, cause: cause))
    }

    private mutating func addJSONRPCIDs(of request: HTTPRequest) {
        let recordedCalls = JSONRPC.calls(in: recorded)
        isJSONRPC = !recordedCalls.isEmpty
        for (oldCall, newCall) in zip(recordedCalls, JSONRPC.calls(in: request)) {
            for path in JSONRPC.madeUpPaths.reversed() {
                let old = path.reduce(oldCall as JSONValue?) { value, key in value?[key] }
                let new = path.reduce(newCall as JSONValue?) { value, key in value?[key] }
                if let old, let new { bind(old.raw, new.raw, .jsonRPCID) }
            }
        }
    }

    /// A CORS answer that allowed the origin of one request allows that of another.
    private mutating func addOrigin(of request: HTTPRequest, answeredBy response: HTTPResponse?) {
        let name = "Access-Control-Allow-Origin"
        guard let old = recorded.headers["Origin"], response?.headers[name] == old, let new = request.headers["Origin"]
        else { return }
        let field = FieldPath(.response, .header, [.key(name)])
        bindings.append(Binding(recorded: Bytes(old), live: Bytes(new), scope: .field(field), cause: .origin))
    }

    /// Most headers differ from run to run without meaning anything, so one is bound only if its own response has it.
    private mutating func addHeaders(
        of request: HTTPRequest, answeredBy response: HTTPResponse?, isFromAPI: (Bytes) -> Bool
    ) {
        guard let response else { return }
        for header in recorded.headers.all {
            // A validator comes from the API, and a date alone is a version or a day. The client makes up neither.
            guard let live = request.headers[header.name], live != header.value,
                !header.name.lowercased().hasPrefix("if-"), Timestamp.whole(Bytes(header.value))?.hasTimeOfDay != false
            else { continue }
            let liveValues = Header(header.name, live).fieldValues(side: .request)
            for old in header.fieldValues(side: .request) {
                guard LinkCriteria.isLinkable(old), !Placeholder.occurs(in: old.raw),
                    let new = liveValues.first(where: { $0.field == old.field })
                else { continue }
                let parts = (GeneratedPart.differing(old.raw, new.raw) ?? []).map { old.raw.slice($0.old.range) }
                let isEchoed = response.containsText { text in ([old.raw] + parts).contains { text.find($0) != nil } }
                if isEchoed, !isFromAPI(old.raw) { add(old.raw, new.raw, in: old.field.folded) }
            }
        }
    }
}
