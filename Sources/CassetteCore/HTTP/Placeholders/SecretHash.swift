/// A few bits of a salted hash, by which replay recognises a hidden value. They are too few to find the value by.
package struct SecretHash: Hashable, Sendable, CustomStringConvertible {
    /// The salt and the hash each have this many hexadecimal digits. Another value fits once in 65,536 times.
    private static let digitCount: Int = 4
    /// A shorter value could be guessed, and the hash would then confirm the guess.
    private static let shortestValue: Int = Words.shortestKey

    private let salt: String
    private let digits: String

    /// Fails for a value that is not long and random.
    /// - Parameter place: Any text that is public and differs between cassettes, from which the salt is made.
    init?(of value: Bytes, place: Bytes) {
        guard value.count >= Self.shortestValue, Words.hasRandomPart(value) else { return nil }
        salt = String(place.fingerprint.suffix(Self.digitCount))
        digits = Self.digits(of: value, salt: salt)
    }

    /// Reads `SALT-HASH`.
    init?(_ text: String) {
        guard let (salt, digits) = text.cut(at: .hyphen), salt.utf8.count == Self.digitCount,
            digits.utf8.count == Self.digitCount, (salt + digits).utf8.allSatisfy({ $0.hexValue != nil })
        else { return nil }
        self.salt = salt
        self.digits = digits
    }

    package var description: String { "\(salt)-\(digits)" }

    package func fits(_ value: Bytes) -> Bool {
        value.count >= Self.shortestValue && Self.digits(of: value, salt: salt) == digits
    }

    private static func digits(of value: Bytes, salt: String) -> String {
        String(Digest.sha256.of(Bytes(joining: [Bytes(salt), value])).fingerprint.suffix(digitCount))
    }
}
