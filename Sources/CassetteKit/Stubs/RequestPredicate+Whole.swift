import CassetteCore

/// The predicates for a whole URL and for a whole JSON body.
extension RequestPredicate {
    /// Requests for exactly this URL. The order of the query items and their percent-encoding do not count.
    ///
    ///     replay.stub(.url("https://shop.test/search?q=tea"), with: .json("[]"))
    public static func url(_ address: String) -> RequestPredicate {
        let parsed = HTTPURL(allowingWebSocket: Bytes(address))
        let shown = parsed.map { $0.origin + $0.path.string + ($0.query == nil ? "" : "?…") } ?? "…"
        return RequestPredicate(".url(\"\(shown)\")") {
            guard let parsed else { throw CassetteError(.badInput, "give a whole URL, with its scheme and host") }
            let wanted = parsed.meaning(plusIsSpace: false)
            return { $0.url.meaning(plusIsSpace: false) == wanted || $0.url.meaning(plusIsSpace: true) == wanted }
        }
    }

    /// Requests for exactly this URL.
    ///
    ///     replay.stub(.url(client.baseURL.appendingPathComponent("cart")), with: .status(404))
    public static func url(_ address: URL) -> RequestPredicate {
        url(address.absoluteString)
    }

    /// Requests whose whole body is this JSON text. Key order, white space and the spelling of numbers do not count.
    ///
    ///     replay.requests(matching: .json(#"{"item": "tea", "count": 2}"#))
    public static func json(_ text: String) -> RequestPredicate {
        wholeBody { Bytes(text) }
    }

    /// Requests whose whole JSON body encodes this value. `Data` is taken to be JSON already.
    ///
    ///     replay.requests(matching: .json(Order(item: "tea", count: 2)))
    public static func json(_ value: some Encodable, encoder: JSONEncoder? = nil) -> RequestPredicate {
        wholeBody { try (value as? Data).map(Bytes.init) ?? Bytes(encoding: value, with: encoder) }
    }

    /// Requests whose whole JSON body is this literal.
    ///
    ///     replay.requests(matching: .json(["item": "tea", "count": 2]))
    @_disfavoredOverload
    public static func json(_ literal: JSONLiteral) -> RequestPredicate {
        wholeBody { try literal.bytes() }
    }

    private static func wholeBody(_ text: () throws -> Bytes) -> RequestPredicate {
        RequestPredicate(".json(…)") {
            let given = try text()
            guard let wanted = (try? JSONValue(parsing: given))?.canonical else {
                throw CassetteError(.badInput, "the text is not JSON; for one field, write .json(field, equals: value)")
            }
            return { (try? JSONValue(parsing: $0.body.bytes))?.canonical == wanted }
        }
    }
}

extension HTTPURL {
    /// The origin, the decoded path, and the decoded query items in the order of their names.
    fileprivate func meaning(plusIsSpace: Bool) -> [Bytes] {
        let items = (query?.formItems ?? []).sorted { $0.name < $1.name }
        return [Bytes(origin), path.percentDecoded()]
            + items.flatMap { [Bytes($0.name), $0.encodedValue.percentDecoded(plusIsSpace: plusIsSpace)] }
    }
}
