import CassetteCore
import CassetteEngine

/// A request as the app sent it, with its real values. Only its description is redacted.
public struct SentRequest: Sendable {
    private let request: HTTPRequest
    private let engine: Engine

    init(_ request: HTTPRequest, engine: Engine) {
        self.request = request
        self.engine = engine
    }

    /// The request's method, such as `GET`.
    public var method: String { request.method }
    /// The real URL, also for a request that came through `serve(target:)`.
    public var url: URL { URL(string: request.url.description) ?? URL(fileURLWithPath: request.url.path.string) }
    /// The headers, the session's `httpAdditionalHeaders` and cookies among them. Repeats are joined with commas.
    public var headers: [String: String] { request.headers.folded }
    /// The body, whether it was given as data, a file or a stream. It is empty if there was none.
    public var body: Data { request.body.bytes.data }
    /// The body as UTF-8.
    public var text: String { request.body.bytes.string }

    /// The value of a header, whose name may be in any case.
    public func header(_ name: String) -> String? {
        request.headers.joined(name)
    }

    /// The first value of a query item, percent-decoded.
    public func query(_ name: String) -> String? {
        request.url.query?.formItems.first { $0.name == name }?.encodedValue.percentDecoded().string
    }

    /// The JSON body as a value.
    public func decode<Value: Decodable>(_ type: Value.Type = Value.self, decoder: JSONDecoder = JSONDecoder()) throws
        -> Value
    {
        try decoder.decode(type, from: body)
    }
}

extension SentRequest: CustomStringConvertible, CustomReflectable {
    /// The method and URL, with secrets redacted.
    public var description: String { engine.redacted(request).title }
    /// A mirror with no children, so that a failed assertion prints no secret.
    public var customMirror: Mirror { Mirror(self, children: [:]) }
}
