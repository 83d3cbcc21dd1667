/// A value that must reach no file and no log.
package struct Secret: Sendable {
    /// The secret itself. Of a JWT, only the signature is secret.
    package let value: Bytes
    /// The name of the field or the pattern that first revealed the secret. It may be a key of a map, and so hold a
    /// secret itself.
    let spelledName: String
    /// The same as a placeholder spells it, without any secret.
    package internal(set) var name: String
    /// The field where it was first found. It is nil for a secret that the user named, or that was in a note.
    package internal(set) var field: FieldPath?
    /// What first showed it to be a secret.
    package var reason: SecretReason
    /// Whether it is the signature of a JWT.
    let isSignature: Bool
    /// Its name in the file, once it has one.
    package internal(set) var placeholder: String?

    /// How the placeholder starts of a value that the API gave, and that is hidden only on doubt.
    package static let doubtPrefix: String = "MAYBE_"

    /// Whether it is an e-mail address or a phone number, which gets a fake.
    var isPersonal: Bool {
        if case .personal = reason { return true }
        return false
    }

    /// Whether it is hidden on doubt or as personal data. Such a value stays in a script, an image and the like.
    var isGuess: Bool {
        switch reason {
        case .doubt, .personal: true
        case .recordedPlaceholder: placeholder?.hasPrefix(Self.doubtPrefix) == true
        default: false
        }
    }
}

/// Why a value is a secret.
package enum SecretReason: Hashable, Sendable {
    /// A `redact` rule names its field.
    case rule(Rule)
    /// The user gave the value under this name.
    case named(String)
    /// This name of its field, or of a field that holds it, is that of a secret.
    case fieldName(String)
    /// It is the value of a cookie, or the user's part of a URL, which need no telling name.
    case place(FieldPath.Part)
    /// It has the form of this vendor's keys, or a standard form such as that of a JWT.
    case pattern(String)
    /// A value beside it gives it this name, as in `{"name": "DB_PASSWORD", "value": …}`.
    case neighbour(label: String)
    /// An earlier recording has a placeholder in its place.
    case recordedPlaceholder
    /// It is the number of a card or a bank account, a card's code, or a national id.
    case identifying
    case personal(isPhone: Bool)
    case doubt(DoubtCause)
}

/// Why a value that no name and no pattern shows to be a secret is hidden all the same.
package enum DoubtCause: Hashable, Sendable {
    /// It is long and random, and nothing shows that it is public.
    case random
    /// A word of its name, or of the text before it, sounds like a credential.
    case name
    /// It comes from a route where credentials are handed out.
    case route
    /// Another value in its field is hidden.
    case field
    /// It is the content of a store of secrets.
    case stored
    /// It is sent to a login, in a field whose name does not say what it is.
    case login
}

extension SecretReason {
    var isUsersChoice: Bool {
        switch self {
        case .rule, .named: true
        default: false
        }
    }

    /// Whether it shows the value to be a secret, and is no guess.
    var isProof: Bool {
        switch self {
        case .doubt, .personal, .recordedPlaceholder: false
        default: true
        }
    }
}
