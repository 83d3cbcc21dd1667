/// A value that must reach no file and no log.
package struct Secret: Sendable {
    /// The secret itself. Of a JWT, only the signature is secret.
    package let value: Bytes
    /// The name comes from the field or the pattern that first revealed the secret.
    package let name: String
    /// The field where it was first found. It is nil for a secret that the user named, or that was in a note.
    package let field: FieldPath?
    /// What first showed it to be a secret.
    let reason: SecretReason
    /// Whether it is the signature of a JWT.
    let isSignature: Bool
    /// Its name in the file, once it has one.
    package internal(set) var placeholder: String?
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
}
