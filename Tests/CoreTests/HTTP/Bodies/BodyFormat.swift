import CassetteCore
import CassetteDrift
import TestSupport

/// Data that every format can hold. The tests write it with encoders of their own.
enum Document {
    case text(String)
    case fields([(number: Int, value: Document)])

    /// The numbers that lead to each text.
    var paths: [[Int]] {
        guard case .fields(let fields) = self else { return [[]] }
        return fields.flatMap { field in field.value.paths.map { [field.number] + $0 } }
    }

    /// The document with another value at a path, or with nil without that field.
    func setting(_ path: some Collection<Int>, to new: Document?) -> Document? {
        guard case .fields(let fields) = self, let first = path.first else { return new }
        return .fields(
            fields.compactMap { number, value in
                number == first ? value.setting(Array(path.dropFirst()), to: new).map { (number, $0) } : (number, value)
            })
    }

    var xml: String {
        switch self {
        case .text(let text): text.replacing("&", with: "&amp;").replacing("<", with: "&lt;")
        case .fields(let fields): fields.map { "<f\($0.number)>\($0.value.xml)</f\($0.number)>" }.joined()
        }
    }

    var json: String {
        switch self {
        case .text(let text): JSONOutput.string(text).rendered(.compact).string
        case .fields(let fields): "{" + fields.map { "\"f\($0.number)\":\($0.value.json)" }.joined(separator: ",") + "}"
        }
    }

    var protobuf: [UInt8] {
        func varint(_ number: Int) -> [UInt8] {
            number < 128 ? [UInt8(number)] : [UInt8(number % 128 + 128)] + varint(number / 128)
        }
        switch self {
        case .text(let text): return Array(text.utf8)
        case .fields(let fields):
            return fields.flatMap { number, value in
                varint(number * 8 + 2) + varint(value.protobuf.count) + value.protobuf
            }
        }
    }

    var cbor: [UInt8] {
        switch self {
        case .text(let text):
            let count = text.utf8.count
            let head = count < 24 ? [0x60 + count] : count < 256 ? [0x78, count] : [0x79, count / 256, count % 256]
            return head.map { UInt8($0) } + text.utf8
        case .fields(let fields):
            return [UInt8(0xA0 + fields.count)] + fields.flatMap { Document.text("f\($0.number)").cbor + $0.value.cbor }
        }
    }

    var plist: String {
        guard case .fields(let fields) = self else { return "<string>\(xml)</string>" }
        return "<dict>" + fields.map { "<key>f\($0.number)</key>\($0.value.plist)" }.joined() + "</dict>"
    }

    var messagePack: [UInt8] {
        switch self {
        case .text(let text):
            let count = text.utf8.count
            let head = count < 32 ? [0xA0 + count] : count < 256 ? [0xD9, count] : [0xDA, count / 256, count % 256]
            return head.map { UInt8($0) } + text.utf8
        case .fields(let fields):
            return [UInt8(0x80 + fields.count)]
                + fields.flatMap { Document.text("f\($0.number)").messagePack + $0.value.messagePack }
        }
    }
}

extension SeededRandom {
    mutating func document(depth: Int = 3) -> Document {
        guard depth == 3 || depth > 0 && oneIn(2) else { return .text(documentText()) }
        return .fields(
            [1, 2, 3, 17, 300].shuffled(using: &self).prefix(int(2...4)).map { ($0, document(depth: depth - 1)) })
    }

    /// The lengths lie on both sides of those at which a length prefix grows. No protobuf field starts with `w`.
    mutating func documentText() -> String {
        "w" + text(pick([0, 5, 30, 31, 126, 127, 254, 255, 400]), from: "abcXYZ019 &<é\"")
    }
}

/// One way to write a `Document` as a body.
struct BodyFormat: Sendable, CustomStringConvertible {
    let description: String
    let headers: Headers
    /// The field of the document's root, and what comes before each number in a field's name.
    var root = "response.body"
    var prefix = "f"
    let encode: @Sendable (Document) -> Bytes

    static func frame(_ payload: [UInt8], flags: UInt8 = 0) -> Bytes {
        Bytes([flags] + Bytes(bigEndian: UInt64(payload.count), count: 4) + payload)
    }

    static func awsEvent(_ payload: String) -> Bytes {
        let headers: Bytes = "\u{B}:event-type\u{7}\0\u{4}note"
        let sizes = Bytes(
            joining: [16 + headers.count + payload.utf8.count, headers.count].map {
                Bytes(bigEndian: UInt64($0), count: 4)
            })
        let checked = Bytes(joining: [sizes, Digest.crc32.of(sizes), headers, Bytes(payload)])
        return Bytes(joining: [checked, Digest.crc32.of(checked)])
    }

    /// Formats whose bytes or fields a test cannot foretell after an edit, so that only damage is tried on them.
    static let others: [BodyFormat] = [
        BodyFormat(description: "an AWS event stream", headers: type("application/vnd.amazon.eventstream")) {
            awsEvent($0.json)
        },
        BodyFormat(description: "a JSON sequence", headers: type("application/json-seq")) { "\u{1E}\($0.json)\n" },
        BodyFormat(description: "a binary property list", headers: type("application/x-plist")) { document in
            let encoder = PropertyListEncoder()
            encoder.outputFormat = .binary
            return (try? encoder.encode(["list": [document.json, "tk_91aa77bc", "é"]])).map { Bytes($0) } ?? ""
        },
    ]

    static let all: [BodyFormat] = [
        BodyFormat(description: "CBOR", headers: type("application/cbor")) { Bytes($0.cbor) },
        BodyFormat(description: "a property list", headers: type("application/x-plist")) {
            "<plist version=\"1.0\">\($0.plist)</plist>"
        },
        BodyFormat(description: "XML", headers: type("text/xml"), root: "response.body.r") {
            "\u{FEFF}<!-- a > b --><r a='>'>\($0.xml)</r>"
        },
        BodyFormat(description: "XML in UTF-16", headers: type("text/xml"), root: "response.body.r") {
            Bytes("\u{FEFF}<r>\($0.xml)</r>".utf16.flatMap { [UInt8($0 % 256), UInt8($0 / 256)] })
        },
        BodyFormat(description: "protobuf", headers: type("application/x-protobuf"), prefix: "") { Bytes($0.protobuf) },
        BodyFormat(description: "gRPC-web", headers: type("application/grpc-web+proto"), prefix: "") {
            Bytes(joining: [frame($0.protobuf), frame(Array("grpc-status: 0\r\n".utf8), flags: 128)])
        },
        BodyFormat(description: "gRPC-web text", headers: type("application/grpc-web-text"), prefix: "") {
            frame($0.protobuf).base64Encoded
        },
        BodyFormat(description: "Connect", headers: type("application/connect+json")) {
            Bytes(joining: [frame(Array($0.json.utf8)), frame(Array("{}".utf8), flags: 2)])
        },
        BodyFormat(description: "MessagePack", headers: type("application/msgpack")) { Bytes($0.messagePack) },
        BodyFormat(description: "prefixed JSON", headers: type("application/json")) { ")]}',\n\($0.json)" },
        BodyFormat(description: "JSON in a string", headers: type("application/json"), root: "response.body.f1") {
            Bytes(Document.fields([(1, .text($0.json))]).json)
        },
        BodyFormat(description: "XML in a string", headers: type("application/json"), root: "response.body.f1.r") {
            Bytes(Document.fields([(1, .text("<r>\($0.xml)</r>"))]).json)
        },
        BodyFormat(description: "aws-chunked", headers: ["Content-Encoding": "aws-chunked"]) {
            "\(String($0.json.utf8.count, radix: 16))\r\n\($0.json)\r\n0\r\n\r\n"
        },
        BodyFormat(description: "a batch", headers: type("multipart/mixed"), root: "response.body.0") {
            let message = "HTTP/1.1 200 OK\r\nContent-Length: \($0.json.utf8.count)\r\n\r\n\($0.json)"
            return "--b\r\nContent-Type: application/http\r\n\r\n\(message)\r\n--b--\r\n"
        },
    ]

    static func type(_ name: String) -> Headers { ["Content-Type": name] }

    func field(_ path: [Int]) -> String { root + path.map { ".\(prefix)\($0)" }.joined() }
    func response(_ document: Document) -> HTTPResponse {
        HTTPResponse(status: 200, headers: headers, body: Body(encode(document)))
    }
}

extension HTTPResponse {
    /// The body with one field set to a JSON text, or with nil removed.
    func editing(_ field: String, to json: String?) throws -> Bytes {
        let edit = try BodyEdit(FieldPath(parsing: field), value: json.map { try JSONValue(parsing: Bytes($0)) })
        return body.bytes.applying(edit.splices(for: self))
    }

    /// Each difference from this response to another, as its severity, its kind and its field.
    func drift(to new: HTTPResponse, rules: Rules = Rules()) throws -> [String] {
        try Comparison(old: exchange("GET /a", gives: self), new: exchange("GET /a", gives: new), rules: rules)
            .differences.map {
                "\($0.severity) \($0.kind) \($0.field)"
            }
    }
}
