import CassetteCore
import TestSupport

/// The records of an API that a test shares with strangers, and the conventions by which it names them.
struct SharedAPI {
    enum IDStyle: CaseIterable { case integer, slug, uuid, time, hexadecimal }
    /// How a create tells the new id. With `nothing`, the client finds it in the list.
    enum Receipt: CaseIterable { case created, ok, wrapped, location, link, nothing, key, message, bareList }
    /// Where an update or a delete carries the id.
    enum Address: CaseIterable {
        case path, pathWithExtension, query, body, header, pathInCapitals, prefixed, key, parameterName, measure,
            statement
    }
    /// How a list shows a record. A `page` is HTML.
    enum Listing: CaseIterable { case flat, nested, page }

    struct Conventions {
        let idStyle: IDStyle
        let idKey: String
        let receipt: Receipt
        let address: Address
        let prefix: String
        let listing: Listing
        let listsNewestFirst: Bool

        init(_ random: inout SeededRandom) {
            idStyle = random.pick(IDStyle.allCases + [.integer, .integer, .integer])
            switch idStyle {
            case .time: idKey = "ts"
            case .hexadecimal: idKey = random.pick(["sid", "version"])
            case .integer: idKey = random.pick(["id", "id", "pk", "number"])
            case .slug, .uuid: idKey = random.pick(["id", "id", "pk", "slug"])
            }
            // A slug is a word of the client's, which cannot be told from other words in a text or a key.
            let isPlain = idStyle == .slug || random.oneIn(2)
            receipt = random.pick(isPlain ? Self.plainReceipts : Receipt.allCases)
            address = random.pick(isPlain ? Self.plainAddresses : Address.allCases)
            prefix = random.pick(["", "/v1", "/teams/1"])
            listing = random.pick(isPlain ? [.flat, .nested] : Listing.allCases)
            listsNewestFirst = random.oneIn(2)
        }

        static let plainReceipts: [Receipt] = [.created, .ok, .wrapped, .location, .link, .nothing]
        static let plainAddresses: [Address] = [.path, .path, .pathWithExtension, .query, .body, .header]

        /// Whether every write to a record that this run made must be sent. Any other may be skipped.
        var isFollowed: Bool {
            let isPlainAddress = Self.plainAddresses.contains(address) || address == .pathInCapitals
            let isSplitByExtension = idStyle == .time && address == .pathWithExtension
            return receipt != .nothing && Self.plainReceipts.contains(receipt) && isPlainAddress && !isSplitByExtension
        }

        func json(_ id: String) -> String { idStyle == .integer ? id : "\"\(id)\"" }
    }

    struct Record: Equatable {
        let kind: String
        let id: String
        let name: String
        var isEdited = false
    }

    static let kinds = ["users", "orders"]

    let conventions: Conventions
    var random: SeededRandom
    var records: [Record] = []
    /// The names whose create is refused. The refusal names a stranger's record.
    var refusedNames: Set<String> = []
    /// The writes that were carried out, such as "DELETE alpha".
    private(set) var log: [String] = []
    private var lastNumbers: [String: Int] = [:]

    init(_ conventions: Conventions, seed: Int) {
        self.conventions = conventions
        random = SeededRandom(seed: seed)
    }

    var strangers: [Record] { records.filter { $0.name == "stranger" } }

    @discardableResult
    mutating func add(_ kind: String, name: String, id wanted: String? = nil) -> Record {
        var id = wanted ?? newID(kind, name: name)
        while records.contains(where: { $0.kind == kind && $0.id == id }) { id = newID(kind, name: id + "-x") }
        let record = Record(kind: kind, id: id, name: name)
        records.append(record)
        return record
    }

    mutating func answer(_ request: HTTPRequest) -> HTTPResponse {
        let segments = request.url.path.string.dropFirst(conventions.prefix.count).split(separator: "/")
        let kind = String(segments.first { Self.kinds.contains(String($0)) } ?? "")
        let body = JSONValue(container: request.body.bytes)
        if request.method == "GET" || segments.first == "search" {
            let listed = records.filter { $0.kind == kind }
            return list(conventions.listsNewestFirst ? listed.reversed() : listed)
        }
        if request.method == "POST" { return create(kind, name: body?["name"]?.string ?? "") }

        let id: String? =
            switch conventions.address {
            case .path, .pathInCapitals: segments.last?.lowercased()
            case .pathWithExtension: segments.last?.replacing(".json", with: "").description
            case .prefixed: segments.last?.replacing("OPS_", with: "").description
            case .key: request.body.bytes.string.split(separator: "\"").dropFirst().first.map(String.init)
            case .parameterName: request.url.query?.string.replacing("ids%5B", with: "").replacing("%5D=on", with: "")
            case .measure: body?["position"]?.content.string
            case .statement: body?["sql"]?.string?.split(separator: " ").last.map(String.init)
            case .query: request.url.query?.string.cut(at: .equals)?.after
            case .body: body?[conventions.idKey]?.content.string
            case .header: request.headers["X-\(kind.dropLast())-Id"]
            }
        guard let index = records.firstIndex(where: { $0.kind == kind && $0.id == id }) else {
            log.append("\(request.method) of nothing")
            return .json("{}", status: 404)
        }
        log.append("\(request.method) \(records[index].name)")
        records[index].isEdited = true
        return .json(json(request.method == "DELETE" ? records.remove(at: index) : records[index]))
    }

    private mutating func create(_ kind: String, name: String) -> HTTPResponse {
        if refusedNames.contains(name) {
            return .json(strangers.first { $0.kind == kind }.map(json) ?? "{}", status: 409)
        }
        log.append("POST \(name)")
        let record = add(kind, name: name)
        let path = "\(conventions.prefix)/\(kind)/\(record.id)"
        switch conventions.receipt {
        case .created: return .json(json(record), status: 201)
        case .ok: return .json(json(record))
        case .wrapped: return .json(#"{"data":\#(json(record))}"#, status: 201)
        case .location: return .json("{}", status: 201, headers: ["Location": path])
        case .link: return .json(#"{"url":"\#(path)"}"#, status: 201)
        case .nothing: return .json("{}", status: 201)
        case .key: return .json(#"{"made":{"\#(record.id)":{"ok":true}}}"#, status: 201)
        case .message: return .json(#"{"message":"Created \#(record.id)"}"#, status: 201)
        case .bareList: return .json(#"{"made":[\#(conventions.json(record.id))]}"#)
        }
    }

    private func list(_ records: [Record]) -> HTTPResponse {
        let rows = records.map { record in
            switch conventions.listing {
            case .flat: json(record)
            case .nested:
                #"{"\#(conventions.idKey)":\#(conventions.json(record.id)),"attributes":{"name":"\#(record.name)"}}"#
            case .page:
                #"<li>\#(record.name) <a href="\#(conventions.prefix)/\#(record.kind)/\#(record.id)">open</a></li>"#
            }
        }
        guard conventions.listing == .page else { return .json(#"{"results":[\#(rows.joined(separator: ","))]}"#) }
        return HTTPResponse(status: 200, headers: ["Content-Type": "text/html"], body: Body(Bytes(rows.joined())))
    }

    private func json(_ record: Record) -> String {
        #"{"\#(conventions.idKey)":\#(conventions.json(record.id)),"name":"\#(record.name)"}"#
    }

    private mutating func newID(_ kind: String, name: String) -> String {
        switch conventions.idStyle {
        case .integer:
            lastNumbers[kind, default: 0] += 1
            return String(lastNumbers[kind, default: 0])
        case .slug:
            return name
        case .time:
            return "17" + random.text(8, from: "0123456789") + ".000100"
        case .hexadecimal:
            return "c4" + random.text(9, from: "0123456789abcdef")
        case .uuid:
            return [8, 4, 4, 4, 12].map { random.text($0, from: "0123456789abcdef") }.joined(separator: "-")
        }
    }
}
