import CassetteCore
import CassetteDrift
import CassetteEngine

/// Which recorded requests a refresh may send again, and where.
struct ResendPolicy {
    private let options: RunOptions
    private let rules: Rules
    /// The recorded origin that the target stands for.
    private let replacedOrigin: String?

    /// The target stands for the most used origin, unless it is one of the recorded ones itself.
    init(_ interactions: [Interaction], rules: Rules, options: RunOptions) {
        self.rules = rules
        self.options = options
        let origins = interactions.map(\.request.url.origin)
        let counts = Dictionary(origins.map { ($0, 1) }, uniquingKeysWith: +)
        let most = counts.values.max()
        replacedOrigin = options.target.flatMap {
            counts[$0.origin] == nil ? origins.first { counts[$0] == most } : nil
        }
    }

    /// - Parameter incoming: The request that a client has just made, and so signed afresh. It is the one to be sent.
    /// - Parameter obstacle: A reason against sending it that no flag lifts.
    func check(_ interaction: Interaction, incoming: HTTPRequest?, liveValues: LiveValues, obstacle: NotVerified?)
        throws(NotVerified)
    {
        let request = interaction.request
        guard !interaction.isPinned else { throw .excused(.pinned) }
        guard !rules.has(.skip, for: request) else { throw .excused(.skipRule) }
        guard interaction.isBaseline else {
            let isFailure = interaction.response == nil || interaction.error != nil
            if isFailure { throw .excused(.recordedAsFailure(outcome: interaction.outcome)) }
            throw .excused(.recordedWithStatus(outcome: interaction.outcome))
        }
        if let obstacle { throw obstacle }
        let unallowed = unallowedRoute(of: interaction, incoming: incoming)
        if incoming == nil, Self.isSigned(request, liveValues: liveValues) {
            throw .skipped(.signed(resend: unallowed))
        }
        if let unallowed { throw .skipped(.mayChangeData(unallowed)) }
    }

    /// The route that `--resend` would have to name for a request, or nil if it is allowed.
    func unallowedRoute(of interaction: Interaction, incoming: HTTPRequest?) -> Route? {
        // A rule may have let a mutation match the recording of a query.
        let judged = interaction.isRead ? incoming ?? interaction.request : interaction.request
        let isAllowed = (interaction.isRead && judged.looksLikeRead) || options.resend.match(judged)
        return isAllowed ? nil : Route(withOperationOf: judged)
    }

    /// Throws if a request that its client has signed would go out with another value, which breaks the signature.
    func checkSignature(
        of original: HTTPRequest, sentAs sent: HTTPRequest, for recorded: Interaction, liveValues: LiveValues
    )
        throws(NotVerified)
    {
        guard Self.isSigned(recorded.request, liveValues: liveValues) else { return }
        let signed = addressedToTarget(original).stored
        guard signed.url.text != sent.url.text || signed.headers != sent.headers || signed.body != sent.body else {
            return
        }
        throw .skipped(.signedOverNewValue)
    }

    func addressedToTarget(_ request: HTTPRequest) -> HTTPRequest {
        guard let target = options.target, request.url.origin == replacedOrigin else { return request }
        var copy = request
        let hasBasePath = (target.origin + request.url.path.string + "/").hasPrefix(target.base + "/")
        let user = request.url.userInfo.map { "\($0)@" } ?? ""
        let base = (hasBasePath ? target.origin : target.base).dropFirst(target.scheme.count + 3)
        copy.url = HTTPURL(Bytes(joining: ["\(target.scheme)://\(user)\(base)", request.url.target])) ?? request.url
        return copy
    }

    /// Returns the message with the recorded origin wherever it names the target.
    func withRecordedOrigin<Message: HTTPMessage>(_ message: Message) -> Message {
        guard let target = options.target, let replacedOrigin else { return message }
        let origins = Binding(recorded: Bytes(replacedOrigin), live: Bytes(target.origin), scope: .text, cause: .origin)
        return Bindings([origins]).translate(message, to: .recorded) ?? message
    }

    /// Whether only a client could sign the request again. A presigned URL that a live response has just issued can be
    /// sent as it is.
    static func isSigned(_ request: HTTPRequest, liveValues: LiveValues) -> Bool {
        if let signature = request.url.signatureParameter {
            return Placeholder.whole(signature).flatMap { liveValues.status(ofPlaceholder: $0.name) } == nil
        }
        let scheme = request.headers["Authorization"]?.lowercased() ?? ""
        return RequestHeaders.signingSchemes.contains(where: scheme.hasPrefix)
            || request.headers.all.contains { $0.name.lowercased().hasSuffix("signature") }
    }
}
