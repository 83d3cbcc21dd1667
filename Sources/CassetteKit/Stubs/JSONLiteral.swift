import CassetteCore

/// JSON that is written as a Swift literal, with values of mixed types. Its keys keep the order in which they stand.
///
///     replay.stub(.any, with: .json(["id": 1, "name": "ann", "tags": ["new", nil], "plan": JSONLiteral(plan)]))
public struct JSONLiteral: Sendable {
    private let text: Result<Bytes, any Error>

    /// Puts a variable, or any other `Encodable` value, into a literal.
    ///
    ///     let body: JSONLiteral = ["id": JSONLiteral(user.id), "name": "ann"]
    public init(_ value: some Encodable) {
        text = Result { try Bytes(encoding: value) }
    }

    private init(between opener: String, _ closer: String, items: () throws -> [Bytes]) {
        text = Result { Bytes(opener + (try items()).map(\.string).joined(separator: ",") + closer) }
    }

    func bytes() throws -> Bytes { try text.get() }
}

extension JSONLiteral: ExpressibleByDictionaryLiteral, ExpressibleByArrayLiteral, ExpressibleByStringInterpolation,
    ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral, ExpressibleByBooleanLiteral, ExpressibleByNilLiteral
{
    /// An object, as in `["id": 1, "name": "ann"]`.
    public init(dictionaryLiteral members: (String, JSONLiteral)...) {
        self.init(between: "{", "}") {
            try members.map { Bytes(joining: [try Bytes(encoding: $0.0), ":", try $0.1.bytes()]) }
        }
    }

    /// An array, as in `[1, "two", nil]`.
    public init(arrayLiteral elements: JSONLiteral...) {
        self.init(between: "[", "]") { try elements.map { try $0.bytes() } }
    }

    /// A string, as in `"ann"` or `"user \(id)"`.
    public init(stringLiteral value: String) {
        self.init(value)
    }

    /// A whole number, as in `7`.
    public init(integerLiteral value: Int) {
        self.init(value)
    }

    /// A number with a fraction, as in `6.5`.
    public init(floatLiteral value: Double) {
        self.init(value)
    }

    /// A boolean, as in `true`.
    public init(booleanLiteral value: Bool) {
        self.init(value)
    }

    /// JSON's null, which is written as `nil`.
    public init(nilLiteral: ()) {
        self.init(Int?.none)
    }
}

extension StubReply {
    /// An `application/json` response from a literal with values of mixed types, in the order written.
    ///
    ///     replay.stub(.path("/me"), with: .json(["id": 1, "name": "ann"]))
    ///
    /// A literal that Swift can read as an `Encodable` value, such as `["b": 1, "a": 2]`, has its keys sorted.
    @_disfavoredOverload
    public static func json(_ literal: JSONLiteral, status: Int = 200, headers: [String: String] = [:]) -> StubReply {
        StubReply(making: { .json(try literal.bytes().string, status: status, headers: headers) })
    }
}
