import CassetteTesting

/// A way in which apps write their models, with a body that it decodes.
struct ModelSubject: CustomTestStringConvertible {
    let testDescription: String
    let reading: ModelFixture.Reading
    let body: String

    static let all: [ModelSubject] = [
        ModelSubject(
            testDescription: "snake case in a generic envelope", reading: ModelFixture.decoding(Page<Account>.self),
            body: #"""
                {"items":[{"id":7,"is_open":true,"owner":{"full_name":"Ann Lee","age":40,"city":"Oslo"},"tags":[],\#
                "partners":{"first_one":{"full_name":"Bo","age":null}},"payments":[{"via":"card","number":"1"}],\#
                "limits":[{"daily":{"amount":5,"unit":"eur"}}],"since":"2020-01-02T03:04:05Z","stats":{"days":[1,2]}}],"next":"2"}
                """#),
        ModelSubject(
            testDescription: "a custom key strategy and a class hierarchy",
            reading: { body in
                let decoder = JSONDecoder()
                decoder.dateDecodingStrategy = .secondsSince1970
                decoder.keyDecodingStrategy = .custom { path in
                    let key = path.last?.stringValue ?? ""
                    return FreeKey(stringValue: key.prefix(1).lowercased() + key.dropFirst())
                }
                _ = try decoder.decode(Listing.self, from: body)
            },
            body:
                #"{"Id":"7c9e6679-7425-40de-944b-e07fc1f90ae7","At":1700000000,"Size":12,"Point":[1.5,2],"Region":"eu","Trace":[1]}"#
        ),
        ModelSubject(
            testDescription: "wrappers", reading: ModelFixture.decoding(Wrapped.self),
            body:
                #"{"count":"12","flag":true,"kinds":["coin","nft"],"extra":{"a":[1,"b"]},"code":7,"memo":"a","link":"https://a.test"}"#
        ),
        ModelSubject(
            testDescription: "tagged enums", reading: ModelFixture.decoding([Block].self),
            body:
                #"[{"type":"text","text":"Hi","lang":"en"},{"type":"job","state":"done","result":3,"took":9},{"type":"text","text":"b"}]"#
        ),
        ModelSubject(
            testDescription: "recursion", reading: ModelFixture.decoding(Reply<Tree>.self),
            body: #"""
                {"ok":true,"took":2,"data":{"name":"a","kind":"coin","size":1,"children":[{"name":"b","kind":"token","children":[],\#
                "rule":{"all":[true,{"all":[]}]}}],"note":"x"}}
                """#),
    ]
}

private struct FreeKey: CodingKey {
    let stringValue: String
    var intValue: Int? { nil }

    init(stringValue: String) { self.stringValue = stringValue }
    init?(intValue: Int) { nil }
}

private struct Account: Decodable {
    struct Owner: Decodable { let fullName: String, age: UInt8?, nickName: String? }

    enum Limit: Decodable {
        case daily(amount: Int)
        case until(date: Date, note: String?)
    }

    let id: Int, isOpen: Bool, owner: Owner?, tags: [String], partners: [String: Owner]
    let payments: [Payment], limits: [Limit], since: Date
}

private class Entity: Decodable {
    let id: UUID, at: Date
}

private final class Listing: Entity {
    private enum Key: CodingKey { case size, point, nextPage }

    let size: Int16, point: CGPoint, nextPage: URL?

    required init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        size = try fields.decode(Int16.self, forKey: .size)
        guard size >= 0 else { throw CancellationError() }
        point = try fields.decode(CGPoint.self, forKey: .point)
        nextPage = try fields.decodeIfPresent(URL.self, forKey: .nextPage)
        try super.init(from: decoder)
    }
}

@propertyWrapper private struct FromText: Decodable {
    let wrappedValue: Int

    init(from decoder: any Decoder) throws {
        let value = try decoder.singleValueContainer()
        guard let number = try (try? value.decode(Int.self)) ?? Int(value.decode(String.self)) else {
            throw CancellationError()
        }
        wrappedValue = number
    }
}

@propertyWrapper private struct FalseIfAbsent: Decodable {
    var wrappedValue = false

    init() {}
    init(from decoder: any Decoder) throws { wrappedValue = try Bool(from: decoder) }
}

extension KeyedDecodingContainer {
    fileprivate func decode(_ type: FalseIfAbsent.Type, forKey key: Key) throws -> FalseIfAbsent {
        try decodeIfPresent(type, forKey: key) ?? FalseIfAbsent()
    }
}

private struct AnyValue: Decodable {
    init(from decoder: any Decoder) throws {
        let value = try decoder.singleValueContainer()
        if value.decodeNil() || (try? value.decode(Bool.self)) != nil || (try? value.decode(Double.self)) != nil {
            return
        }
        if (try? value.decode(String.self)) != nil || (try? value.decode([AnyValue].self)) != nil { return }
        _ = try value.decode([String: AnyValue].self)
    }
}

private struct Wrapped: Decodable {
    struct Code: RawRepresentable, Decodable { let rawValue: Int32 }

    @FromText var count: Int
    @FalseIfAbsent var flag: Bool
    let kinds: [Lenient<Coin.Kind>], extra: [String: AnyValue], code: Code, link: URL?
}

private enum Block: Decodable {
    struct Text: Decodable { let text: String }
    struct Image: Decodable { let url: URL }

    struct Job: Decodable {
        enum State: String, Decodable { case done, failed }
        private enum Key: CodingKey { case state, result, error }

        init(from decoder: any Decoder) throws {
            let fields = try decoder.container(keyedBy: Key.self)
            switch try fields.decode(State.self, forKey: .state) {
            case .done: _ = try fields.decode(Int.self, forKey: .result)
            case .failed: _ = try fields.decode(String.self, forKey: .error)
            }
        }
    }

    private enum Key: CodingKey { case type }

    case text(Text), image(Image), job(Job), other

    init(from decoder: any Decoder) throws {
        switch try decoder.container(keyedBy: Key.self).decode(String.self, forKey: .type) {
        case "text": self = .text(try Text(from: decoder))
        case "image": self = .image(try decoder.singleValueContainer().decode(Image.self))
        case "job": self = .job(try decoder.singleValueContainer().decode(Job.self))
        default: self = .other
        }
    }
}

private struct Reply<Content: Decodable>: Decodable {
    private enum Key: CodingKey { case ok, data, error }

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        if try fields.decode(Bool.self, forKey: .ok) {
            _ = try fields.decode(Content.self, forKey: .data)
        } else {
            _ = try fields.decode(String.self, forKey: .error)
        }
    }
}

private final class Tree: Decodable {
    enum Rule: Decodable {
        struct Group: Decodable { let all: [Rule] }

        case fixed(Bool), group(Group)

        init(from decoder: any Decoder) throws {
            if let flag = try? Bool(from: decoder) {
                self = .fixed(flag)
            } else {
                self = .group(try Group(from: decoder))
            }
        }
    }

    let name: String, kind: Coin.Kind, size: Int?, children: [Tree], parent: Tree?, rule: Rule?
}
