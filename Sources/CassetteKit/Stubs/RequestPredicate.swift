import CassetteCore
import CassetteEngine

/// Picks out requests, for stubs and for spying. Join predicates with `&&`, `||` and `!`.
///
/// One that could never match, such as a path with a query in it, fails the test that uses it.
public struct RequestPredicate: Sendable {
    typealias Test = @Sendable (HTTPRequest, Engine) -> Bool

    /// The predicate as it was written, for messages. It holds no value that may be secret.
    let text: String
    let test: Test
    /// The reason why it can never match, if there is one.
    var mistake: String?
    /// Whether it calls a closure of the test's.
    var hasClosure: Bool = false

    init(_ text: String, test: @escaping Test) {
        self.text = text
        self.test = test
    }

    /// Makes a predicate with a closure that can throw. The error is reported when the predicate is used.
    init(_ text: String, making: () throws -> @Sendable (HTTPRequest) -> Bool) {
        do {
            let test = try making()
            self.init(text) { request, _ in test(request) }
        } catch {
            self.init(text) { _, _ in false }
            mistake = "\(text): \(error)"
        }
    }

    /// Every request.
    public static let any: RequestPredicate = RequestPredicate(".any") { _, _ in true }

    /// Requests with this method, in any case.
    public static func method(_ name: String) -> RequestPredicate {
        RequestPredicate(".method(\"\(name)\")") { request, _ in request.method.equalsIgnoringCase(name) }
    }

    /// Requests with this scheme: `http` or `https`.
    public static func scheme(_ name: String) -> RequestPredicate {
        RequestPredicate(".scheme(\"\(name)\")") { request, _ in request.url.scheme.equalsIgnoringCase(name) }
    }

    /// Requests to this host, or `host:port`. `*` stands for any run of characters.
    public static func host(_ pattern: String) -> RequestPredicate {
        RequestPredicate(".host(\"\(pattern)\")") {
            guard !pattern.includes("/") else {
                throw CassetteError(.badInput, "give the host alone, with no scheme or path")
            }
            let wanted = Bytes(pattern.lowercased())
            return {
                RequestPattern.matches(wanted, Bytes($0.url.host))
                    || RequestPattern.matches(wanted, "\($0.url.host):\($0.url.port)")
            }
        }
    }

    /// Requests with this whole path, however it is percent-encoded. `*` stands for any run of characters.
    public static func path(_ pattern: String) -> RequestPredicate {
        RequestPredicate(".path(\"\(pattern.cut(at: .questionMark).map { $0.before + "?…" } ?? pattern)\")") {
            guard !pattern.includes("?") else {
                throw CassetteError(.badInput, "a path has no query; add && .query(name, value)")
            }
            guard pattern.hasPrefix("/") || pattern.hasPrefix("*") else {
                throw CassetteError(.badInput, "a path starts with /")
            }
            let wanted = Bytes(pattern).percentDecoded()
            return { RequestPattern.matches(wanted, $0.url.path.percentDecoded()) }
        }
    }

    /// Requests whose whole path, percent-decoded, matches a regular expression.
    public static func path(matching expression: some RegexComponent) -> RequestPredicate {
        let regex = Locked(expression.regex.eraseOutput)
        return RequestPredicate(".path(matching:)") { request, _ in
            regex.withLock { $0(request.url.path.percentDecoded().string) }
        }
    }

    /// Requests with this query item. With no value, any will do.
    public static func query(_ name: String, _ value: String? = nil) -> RequestPredicate {
        RequestPredicate(".query(\"\(name)\")") { request, _ in request.url.query?.hasItem(name, value) ?? false }
    }

    /// Requests with this header, whose name may be in any case. With no value, any will do.
    public static func header(_ name: String, _ value: String? = nil) -> RequestPredicate {
        RequestPredicate(".header(\"\(name)\")") { request, _ in
            request.headers.values(name).contains { value == nil || $0 == value }
        }
    }

    /// Requests with this field in a URL-encoded form body. With no value, any will do.
    public static func form(_ name: String, _ value: String? = nil) -> RequestPredicate {
        RequestPredicate(".form(\"\(name)\")") { request, _ in request.body.bytes.hasItem(name, value) }
    }

    /// Requests whose JSON body has this value in a field, such as `user.id` or `request.body.items[*].sku`.
    ///
    /// Key order, white space and the spelling of numbers do not count. `request.body` is the whole body.
    public static func json(_ field: String, equals value: some Encodable) -> RequestPredicate {
        RequestPredicate(".json(\"\(field)\")") {
            let place = try BodyField(field, of: .request)
            let wanted = try JSONValue(parsing: Bytes(encoding: value)).canonical
            return { request in
                guard let body = try? JSONValue(parsing: request.body.bytes) else { return false }
                return body.values(at: place.field).contains { $0.canonical == wanted }
            }
        }
    }

    /// Requests for which a closure returns true. It may be called on any thread, and more than once a request.
    public static func matching(_ test: @escaping @Sendable (SentRequest) -> Bool) -> RequestPredicate {
        var predicate = RequestPredicate(".matching { … }") { test(SentRequest($0, engine: $1)) }
        predicate.hasClosure = true
        return predicate
    }

    /// Requests that match both.
    public static func && (left: RequestPredicate, right: RequestPredicate) -> RequestPredicate {
        joining([left, right], "\(left.text) && \(right.text)") { left.test($0, $1) && right.test($0, $1) }
    }

    /// Requests that match either.
    public static func || (left: RequestPredicate, right: RequestPredicate) -> RequestPredicate {
        joining([left, right], "(\(left.text) || \(right.text))") { left.test($0, $1) || right.test($0, $1) }
    }

    /// Requests that do not match.
    public static prefix func ! (predicate: RequestPredicate) -> RequestPredicate {
        joining([predicate], "!(\(predicate.text))") { !predicate.test($0, $1) }
    }

    private static func joining(_ parts: [RequestPredicate], _ text: String, test: @escaping Test) -> RequestPredicate {
        var whole = RequestPredicate(text, test: test)
        whole.mistake = parts.compactMap(\.mistake).first
        whole.hasClosure = parts.contains(where: \.hasClosure)
        return whole
    }
}

extension Regex {
    fileprivate var eraseOutput: (String) -> Bool { { $0.wholeMatch(of: self) != nil } }
}

extension Bytes {
    /// A plus may stand for a space or, as `URLComponents` writes it, for itself.
    fileprivate func hasItem(_ name: String, _ value: String?) -> Bool {
        formItems.filter { $0.name == name }.map(\.encodedValue).contains { item in
            value.map { [item.percentDecoded(), item.percentDecoded(plusIsSpace: true)].contains(Bytes($0)) } ?? true
        }
    }
}
