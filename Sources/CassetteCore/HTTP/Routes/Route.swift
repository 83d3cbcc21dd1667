/// What a request asks for: its method and its path, and its operation where that is wanted.
///
/// Two routes are equal however their paths are escaped. A general route has `*` for the segments that vary.
package struct Route: Hashable, Sendable, CustomStringConvertible {
    /// Which segments of a path may vary. Each level includes those before it.
    package enum Generality: Comparable {
        /// Hidden values, and those that a program made up.
        case generated
        /// Plain numbers too, as in `/users/7`.
        case ids
        /// Anything with a digit, as in `/v2/users`.
        case versions
    }

    package let method: String
    /// The path without its escapes.
    package let path: Bytes
    package let operation: String?
    private let spelledPath: Bytes

    /// The exact route. It reads no body, so every request can afford it.
    package init(of request: HTTPRequest) {
        self.init(method: request.method, spelledPath: request.url.path, operation: nil)
    }

    /// The exact route with the operation, which tells apart the calls to one URL in GraphQL, JSON-RPC and SOAP.
    package init(withOperationOf request: HTTPRequest) {
        self.init(method: request.method, spelledPath: request.url.path, operation: Operation(request)?.name)
    }

    private init(method: String, spelledPath: Bytes, operation: String?) {
        self.method = method
        self.spelledPath = spelledPath
        self.operation = operation
        path = spelledPath.percentDecoded()
    }

    /// The route as a request pattern spells it, such as `POST /messages#tools/list`.
    package var description: String {
        guard let operation else { return "\(method) \(spelledPath)" }
        return "\(method) \(spelledPath)#\(operation)"
    }

    package var segments: [Bytes] { Self.segments(of: path) }

    /// The segments of a path that are not empty.
    package static func segments(of path: Bytes) -> [Bytes] {
        path.ranges(separatedBy: .slash).filter { !$0.isEmpty }.map(path.slice)
    }

    /// The route with every placeholder spelled the same.
    var anonymous: Route {
        Route(method: method, spelledPath: Placeholder.anonymous(spelledPath), operation: operation)
    }

    /// The route as a rule can name it. A rule ends at white space, so an operation that has some is left out.
    package var nameable: Route {
        guard operation?.contains(where: \.isWhitespace) == true else { return self }
        return Route(method: method, spelledPath: spelledPath, operation: nil)
    }

    /// - Parameter anySegments: The positions of further segments that may be anything.
    package func general(_ generality: Generality, anySegments: Set<Int> = []) -> Route {
        var pieces: [Bytes] = []
        for (position, range) in spelledPath.ranges(separatedBy: .slash).dropFirst().enumerated() {
            let segment = spelledPath.slice(range)
            let varies = anySegments.contains(position) || Self.varies(segment.percentDecoded(), at: generality)
            pieces += ["/", varies ? "*" : segment]
        }
        return Route(method: method, spelledPath: Bytes(joining: pieces), operation: operation)
    }

    /// Whether another route is this one with a value for each placeholder. No value spans several segments.
    package func isTemplate(of other: Route) -> Bool {
        guard method == other.method, let fillings = Placeholder.fillings(of: path, in: other.path) else {
            return false
        }
        return fillings.allSatisfy { $0.value.find(.slash) == nil }
    }

    /// Whether another route is this general one, with any value for each `*`.
    package func covers(_ other: Route) -> Bool {
        let hasSameDepth = path.count { $0 == .slash } == other.path.count { $0 == .slash }
        return method == other.method && operation == other.operation && hasSameDepth
            && RequestPattern.matches(path, other.path)
    }

    package static func == (left: Route, right: Route) -> Bool {
        left.path == right.path && left.method == right.method && left.operation == right.operation
    }

    /// A path has few methods, so hashing them too would only slow each request.
    package func hash(into hasher: inout Hasher) {
        hasher.combine(path)
        if let operation { hasher.combine(operation) }
    }

    private static func varies(_ segment: Bytes, at generality: Generality) -> Bool {
        if generality >= .versions, Words.hasDigit(segment) { return true }
        if generality >= .ids, Words.kind(of: segment) == .number { return true }
        return Placeholder.occurs(in: segment) || !GeneratedPart.values(in: segment).isEmpty
    }
}
