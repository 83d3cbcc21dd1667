/// A few names, for a test that is made on every value of every body. It rules most names out without hashing them.
struct NameSet: ExpressibleByArrayLiteral {
    private let names: Set<String>
    private let filter: UInt64

    init(_ names: Set<String>) {
        self.names = names
        filter = names.reduce(0) { $0 | Self.bit(for: $1) }
    }

    init(arrayLiteral names: String...) {
        self.init(Set(names))
    }

    func contains(_ name: String) -> Bool {
        filter & Self.bit(for: name) != 0 && names.contains(name)
    }

    /// Chooses one of 64 bits by the name's length and its first byte.
    private static func bit(for name: String) -> UInt64 {
        1 << UInt64((name.utf8.count * 7 + Int(name.utf8.first ?? 0)) % 64)
    }
}
