/// Why a request may not have a recording, although their match keys are equal.
package struct Objection {
    package enum Kind: Equatable {
        /// A recorded header is missing, or means something else.
        case otherHeader
        /// The recording lacks a header that is known to choose the answer.
        case addedHeader
        /// The API handed out the recorded value.
        case notReturned
        /// The request lacks a token that replay has handed out under this placeholder, or has other text around it.
        case tokenMissing(String), tokenAltered(String)
        /// The header does not describe the body, in the way that the text says.
        case wrongLabel(String)
        /// A claim of a signed payload differs.
        case otherClaim
        /// The request has nothing where the recording has the client's secret.
        case emptySecret
        case otherVerifier
        /// A message ends another subscription than the recorded one did.
        case otherSubscription
        /// The recording has the same value here as in that field, and the request has not.
        case notRepeated(FieldPath)
        /// The recording has different values in this field, and the client has sent one value for both.
        case repeated(isSecret: Bool)
        /// The client has sent a value of its own for the recorded one, and now sends the recorded one.
        case replaced
        /// The recorded answer followed this write, which the client has not sent.
        case beforeWrite(title: String)
    }

    package let field: FieldPath
    package var kind: Kind
    /// For a header or a cookie, its values. They may be secret.
    package var recorded: Bytes?
    package var live: Bytes?

    package init(field: FieldPath, kind: Kind, recorded: Bytes? = nil, live: Bytes? = nil) {
        self.field = field
        self.kind = kind
        self.recorded = recorded
        self.live = live
    }

    /// Whether it shows that the client holds a wrong token or id, and not that it asks for something else.
    package var isAboutHeldValue: Bool {
        switch kind {
        case .tokenMissing, .tokenAltered, .otherVerifier, .notRepeated, .repeated, .replaced: true
        case .otherHeader, .addedHeader, .notReturned, .wrongLabel, .otherClaim, .emptySecret, .otherSubscription,
            .beforeWrite:
            false
        }
    }

    /// The rule that excuses it, unless it is a fault that the live API would not let pass.
    package var excusingRule: Rule? {
        switch kind {
        case .otherHeader, .addedHeader, .otherClaim: Rule(.ignore, field)
        default: nil
        }
    }
}

/// What a request has beside a recording, in all that their match keys leave out.
package struct RequestCheck {
    package var objections: [Objection] = []
    package var values: [SentValue] = []
    /// The recorded headers that the request lacks or has otherwise, and need not have.
    package var excused: [(field: FieldPath, excuse: HeaderExcuse)] = []

    package init() {}
}
