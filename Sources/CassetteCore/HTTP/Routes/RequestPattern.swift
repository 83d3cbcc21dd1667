/// `[METHOD] [host]/path[#Operation]`, where `*` stands for any run of characters. A method or a host may also stand alone.
package struct RequestPattern: Hashable, Sendable, CustomStringConvertible {
    package let description: String
    private let method: String?
    private let host: Bytes?
    private let path: Bytes?
    /// What follows `#`.
    let operation: Bytes?

    package init(parsing text: String) throws {
        func failure(_ reason: String) -> CassetteError {
            CassetteError(.badInput, "'\(text.printable.shortened(to: 200))' is not a request pattern: \(reason)")
        }
        var words = text.split(whereSeparator: \.isWhitespace).map(String.init)
        description = words.joined(separator: " ")
        let (lastWord, name) =
            words.last?.cut(at: UInt8(ascii: "#")).map { ($0.before, Optional($0.after)) } ?? (words.last ?? "", nil)
        guard name != "" else { throw failure("after '#' comes an operation, as in 'POST /graphql#Login'") }
        operation = name.map { Bytes($0) }
        words = words.dropLast() + (lastWord.isEmpty ? [] : [lastWord])
        let startsWithMethod = words.count == 2 || words.count == 1 && Self.methods.contains(words[0].uppercased())
        let method = startsWithMethod ? words.removeFirst().uppercased() : nil
        guard words.count <= 1, method?.isToken ?? (!words.isEmpty || name != nil) else {
            throw failure("write [METHOD] [host]/path, as in 'POST api.example.com/login' or '*.example.com'")
        }
        self.method = method == "*" ? nil : method

        var place = Bytes(words.first ?? "")
        if let scheme = place.find("://"), place.find(.slash) == scheme + 1 { place = place.slice(from: scheme + 3) }
        guard place.find(.questionMark) == nil else { throw failure("it cannot hold a query") }
        let slash = place.find(.slash) ?? place.count
        host = slash == 0 ? nil : Bytes(place.slice(0..<slash).string.lowercased())
        path = slash == place.count ? nil : place.slice(from: slash).percentDecoded()
    }

    package func matches(_ request: HTTPRequest) -> Bool {
        (method ?? request.method) == request.method && matchesHost(request.url.host, port: request.url.port)
            && (path.map { Self.matches($0, request.url.path.percentDecoded()) } ?? true)
            && matchesOperation(of: request)
    }

    /// Whether every request to that host matches, whatever its method and path.
    package func coversHost(_ name: String, port: Int) -> Bool {
        method == nil && operation == nil && (path == nil || path == "/*") && matchesHost(name, port: port)
    }

    /// The host and the port, if the pattern has both and no wildcard in them.
    package var server: (host: String, port: Int)? {
        guard let host, case let (name, port?)? = HTTPURL.hostAndPort(host) else { return nil }
        return (name, port)
    }

    private func matchesOperation(of request: HTTPRequest) -> Bool {
        guard let operation else { return true }
        return Operation(request).map {
            Self.matches(operation, Bytes($0.name)) || Self.matches(operation, Bytes($0.fullName))
        } ?? false
    }

    /// Whether some request to that host may match.
    func matchesHost(_ name: String, port: Int) -> Bool {
        host.map { Self.matches($0, Bytes(name)) || Self.matches($0, "\(name):\(port)") } ?? true
    }

    /// Whether `text` fits a pattern with `*` wildcards.
    package static func matches(_ pattern: Bytes, _ text: Bytes) -> Bool {
        let pieces = pattern.ranges(separatedBy: UInt8(ascii: "*")).map(pattern.slice)
        return text.gaps(between: pieces) != nil
    }

    static let methods: Set<String> = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "QUERY"]
}

extension [RequestPattern] {
    package func match(_ request: HTTPRequest) -> Bool { !isEmpty && contains { $0.matches(request) } }
}

extension Bytes {
    /// Returns the text between the pieces. It is nil unless the bytes start with the first piece, end with the last,
    /// and hold all of them in order.
    func gaps(between pieces: [Bytes]) -> [Bytes]? {
        guard let first = pieces.first, let last = pieces.last, hasPrefix(first) else { return nil }
        guard pieces.count > 1 else { return count == first.count ? [] : nil }
        var gaps: [Bytes] = []
        var at = first.count
        for piece in pieces.dropFirst().dropLast() {
            guard let found = find(piece, from: at) else { return nil }
            gaps.append(slice(at..<found))
            at = found + piece.count
        }
        return at <= count - last.count && hasSuffix(last) ? gaps + [slice(at..<count - last.count)] : nil
    }
}

extension RequestPattern {
    /// The pattern for a request's method, path and operation, with `*` for what is generated or secret in the path.
    /// - Parameter anySegments: The positions of further segments that may be anything.
    package init?(naming request: HTTPRequest, anySegments: Set<Int> = []) {
        let route = Route(withOperationOf: request).nameable.general(.generated, anySegments: anySegments)
        try? self.init(parsing: route.description)
    }
}
