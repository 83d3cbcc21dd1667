/// The plain values inside a decoded model, by their paths. They show a field that is read with `try?`.
struct ModelContents {
    /// Values deeper than this are not looked at, so that a long chain of objects cannot overflow the stack.
    private static let depthLimit: Int = 100
    /// A value that the model makes up, even a random Bool, hardly ever passes for a real difference this many times.
    private static let trials: Int = 10

    /// How often each case with a payload occurs, of any enum.
    private(set) var caseCounts: [String: Int] = [:]
    private var values: [String: String] = [:]
    private var visited: Set<ObjectIdentifier> = []

    /// Whether two bodies give the model other contents. It is true if either does not decode.
    ///
    /// A model may make up values, such as an id or the time. So a difference counts only if the original body gives
    /// the same value before and after it, several times over.
    static func differ(in model: Model, between original: Bytes, and changed: Bytes) -> Bool {
        var suspects: Set<String>?
        for _ in 0..<trials {
            guard let before = ModelContents(model, original), let other = ModelContents(model, changed) else {
                return true
            }
            guard before.values != other.values, let after = ModelContents(model, original) else { return false }
            let differing = (suspects ?? Set(before.values.keys)).filter {
                before.values[$0] == after.values[$0] && before.values[$0] != other.values[$0]
            }
            guard !differing.isEmpty else { return false }
            suspects = differing
        }
        return true
    }

    /// Returns nil if the body does not decode.
    init?(_ model: Model, _ body: Bytes) {
        guard let decoded = try? model.decode(body) else { return nil }
        add(decoded, at: "", depth: 0)
    }

    private mutating func add(_ value: Any, at path: String, depth: Int) {
        let mirror = Mirror(reflecting: value)
        let children = sequence(first: mirror, next: \.superclassMirror).flatMap(\.children)
        // The insides of a URL or of Data hold addresses and caches, and a Date's description has only whole seconds.
        if !children.isEmpty, String(reflecting: type(of: value)).hasPrefix("Foundation") {
            values[path] = "\((value as? AnyHashable)?.hashValue ?? 0)"
            return
        }
        values[path] = children.isEmpty ? "\(value)" : "\(children.count)"
        if mirror.displayStyle == .enum, let name = children.first?.label { caseCounts[name, default: 0] += 1 }
        guard depth < Self.depthLimit else { return }
        if mirror.displayStyle == .class, !visited.insert(ObjectIdentifier(value as AnyObject)).inserted { return }
        for (position, child) in children.enumerated() {
            let name: String =
                switch mirror.displayStyle {
                case .dictionary?: String(describing: Mirror(reflecting: child.value).descendant(0))
                case .set?: String(describing: child.value)
                default: child.label ?? String(position)
                }
            add(child.value, at: path + "/" + name, depth: depth + 1)
        }
    }
}
