import CassetteCore

/// A type that a model asks its decoder for.
struct DecodableType: Hashable {
    enum Form {
        /// A type of Swift or Foundation that is one JSON value, with a value that it reads.
        case plain(Shape, example: Bytes)
        /// `Date` and `Data`, which depend on the decoder's strategies.
        case date, data
        case optional(DecodableType)
        case list(DecodableType)
        case map(DecodableType, hasIntegerKeys: Bool)
        /// A type whose `init(from:)` has to be traced.
        case custom
    }

    let type: any Decodable.Type

    init(_ type: any Decodable.Type) {
        self.type = type
    }

    var form: Form {
        if let known = Self.builtIn[ObjectIdentifier(type)] { return known }
        return (type as? any DecodableWrapper.Type)?.form ?? .custom
    }

    /// Whether the decoder reads the type by itself, and not through its `init(from:)`.
    var isBuiltIn: Bool { Self.builtIn[ObjectIdentifier(type)] != nil }

    /// The type inside any optionals, lists and maps.
    var innermost: DecodableType {
        switch form {
        case .optional(let inner), .list(let inner), .map(let inner, _): inner.innermost
        default: self
        }
    }

    static func == (left: DecodableType, right: DecodableType) -> Bool { left.type == right.type }

    func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(type)) }

    nonisolated(unsafe) private static let builtIn: [ObjectIdentifier: Form] = {
        func text(_ format: ValueFormat?, _ example: String) -> Form {
            .plain(Shape(kinds: [.string], format: format), example: JSONString.quote(Bytes(example)))
        }
        func number(_ format: ValueFormat?) -> Form { .plain(Shape(kinds: [.number], format: format), example: "1") }
        var forms: [(Any.Type, Form)] = [
            (String.self, text(nil, MadeUp.word)), (UUID.self, text(.uuid, MadeUp.uuid)),
            (URL.self, text(.url, MadeUp.url)),
            (Bool.self, .plain(Shape(kinds: [.boolean]), example: "true")), (Double.self, number(nil)),
            (Decimal.self, number(nil)), (Float.self, number(.float)), (Date.self, .date), (Data.self, .data),
        ]
        let integers: [any FixedWidthInteger.Type] = [
            Int.self, Int8.self, Int16.self, Int32.self, Int64.self, UInt.self, UInt8.self, UInt16.self, UInt32.self,
            UInt64.self,
        ]
        for integer in integers {
            forms.append((integer, number(.integer(bits: integer.bitWidth, isSigned: integer.isSigned))))
        }
        return Dictionary(uniqueKeysWithValues: forms.map { (ObjectIdentifier($0), $1) })
    }()
}

/// The values that a model is tried on where no response has one.
enum MadeUp {
    static let word: String = "made up"
    static let uuid: String = "3e1f6a52-7b0c-4d89-a1f4-5c2d9e8b7a60"
    static let url: String = "https://made-up.invalid/a"
    /// Foundation repairs most texts that are no URL, but not this one.
    static let brokenURL: String = "http://[made up"
    /// One of these suits most strings that a model goes on to parse.
    static let texts: [String] = [word, "1", uuid, url] + DateLayout.examples
}

private protocol DecodableWrapper {
    static var form: DecodableType.Form { get }
}

extension Optional: DecodableWrapper where Wrapped: Decodable {
    fileprivate static var form: DecodableType.Form { .optional(DecodableType(Wrapped.self)) }
}

extension Array: DecodableWrapper where Element: Decodable {
    fileprivate static var form: DecodableType.Form { .list(DecodableType(Element.self)) }
}

extension Set: DecodableWrapper where Element: Decodable {
    fileprivate static var form: DecodableType.Form { .list(DecodableType(Element.self)) }
}

extension Dictionary: DecodableWrapper where Key: Decodable, Value: Decodable {
    fileprivate static var form: DecodableType.Form {
        guard Key.self == String.self || Key.self == Int.self else { return .custom }
        return .map(DecodableType(Value.self), hasIntegerKeys: Key.self == Int.self)
    }
}
